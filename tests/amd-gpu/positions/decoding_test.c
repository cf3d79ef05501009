/* The parts on their own: ROCr's records, instructions, fingerprints, and source text. */
#include "planting.h"

#include "pcsample/gpu/disassembler.h"
#include "pcsample/gpu/image.h"
#include "pcsample/gpu/wave.h"

#include <skopa/util/source.h>

#include <sys/stat.h>

/* By the offsets of hsa_ven_amd_pc_sampling.h. Every bit that is not named is set. */
static bool decode(const char *architecture, bool is_stochastic, uint32_t first, uint32_t second,
                   struct wave *wave)
{
    unsigned char record[WAVE_RECORD_SIZE];
    memset(record, 0xff, sizeof record);
    memcpy(record, &(uint64_t){0x7f0000001010}, 8);
    memcpy(record + 8, &(uint64_t){0x80000000000000f1}, 8);
    memcpy(record + 36, &first, 4);
    memcpy(record + 40, &second, 4);
    memcpy(record + 48, &(uint64_t){123456789012}, 8);
    memcpy(record + 56, &(uint64_t){0xfffffe05ff000003}, 8);
    return wave_decode(record, wave_choose_format(is_stochastic, architecture), wave);
}

TEST(a_host_trap_record_has_no_snapshot)
{
    struct wave wave;
    REQUIRE(decode("gfx950", false, UINT32_MAX, UINT32_MAX, &wave));
    CHECK_EQUAL(wave.pc, 0x7f0000001010);
    CHECK_EQUAL(wave.exec_mask, 0x80000000000000f1);
    CHECK_EQUAL(wave.time, 123456789012);
    CHECK_EQUAL(wave.doorbell, 0x205);
    CHECK_EQUAL(wave.slot, 0x1000003);
    CHECK_EQUAL(wave.flags, 0);
    CHECK(!wave_instruction_type(&wave) && !wave_stall_reason(&wave));
}

TEST(only_gfx950_corrects_the_pc_of_a_macro_instruction)
{
    struct wave wave;
    REQUIRE(decode("gfx950", true, 1, 1U << 31, &wave));
    CHECK_EQUAL(wave.pc, 0x7f0000001008);
    REQUIRE(decode("gfx950", true, 1, INT32_MAX, &wave));
    CHECK_EQUAL(wave.pc, 0x7f0000001010);
    REQUIRE(decode("gfx942", true, 1, 1U << 31, &wave));
    CHECK_EQUAL(wave.pc, 0x7f0000001010);
}

TEST(a_snapshot_of_another_family_is_not_read_as_that_of_gfx9)
{
    struct wave wave;
    REQUIRE(decode("gfx1201", true, 3 | 1 << 26, 0, &wave));
    CHECK_EQUAL(wave.flags, 0);
}

static const char *no_variable(const skopa_host *host, const char *name)
{
    (void)host;
    (void)name;
    return NULL;
}

TEST(the_system_comgr_refuses_an_unknown_gpu_and_bytes_that_are_no_instruction)
{
    const skopa_host host = {.size = sizeof host, .variable = no_variable};
    skopa_error error;
    REQUIRE(!disassembler_create(&host, NULL, "gfx9999", &error));
    if (error.code == SKOPA_ERROR_NOT_FOUND)
        test_needs("libamd-comgr-dev");
    CHECK_CONTAINS(error.what, "does not know gfx9999");
    struct disassembler *disassembler = disassembler_create(&host, NULL, "gfx90a", &error);
    REQUIRE_OK(disassembler, &error);
    char text[INSTRUCTION_TEXT_SIZE];
    struct position position = {.offset = 0x1000, .code_size = 8, .code = {2, 0, 6, 0xc0}};
    REQUIRE(disassembler_read(disassembler, &position, text));
    CHECK_TEXT(text, "s_load_dwordx2 s[0:1], s[4:5], 0x0");
    position.code_size = 4;
    CHECK(!disassembler_read(disassembler, &position, text));
    position.code_size = UINT32_MAX;
    CHECK(!disassembler_read(disassembler, &position, text));
    position.code_size = sizeof position.code;
    memset(position.code, 0xff, sizeof position.code);
    CHECK(!disassembler_read(disassembler, &position, text));
    disassembler_destroy(disassembler);
}

TEST(the_fingerprint_of_a_cut_or_damaged_image_stays_within_it)
{
    size_t size;
    const char *bare = test_read_file(code_object("bare"), &size);
    CHECK_EQUAL(image_fingerprint(bare, size), 0);
    const char *whole = test_read_file(code_object("lines"), &size);
    CHECK(image_fingerprint(whole, size) != 0);
    uint64_t state = 1;
    for (size_t kept = 1; kept <= size; kept += kept + 1200 < size ? 61 : 1) {
        char *copy = malloc(kept);
        REQUIRE(copy);
        memcpy(copy, whole, kept);
        if (kept < size / 2)
            CHECK_EQUAL(image_fingerprint(copy, kept), 0);
        for (size_t i = 0; i < kept / 16; i++)
            copy[test_random(&state) % kept] = (char)test_random(&state);
        (void)image_fingerprint(copy, kept); /* for the sanitizer to judge */
        free(copy);
    }
}

static const char *line_of(const char *path, uint32_t line)
{
    skopa_sources texts = {0};
    size_t length;
    const char *text = skopa_sources_line(&texts, path, line, &length);
    text = text ? test_format("%.*s", (int)length, text) : "(none)";
    skopa_sources_free(&texts);
    return text;
}

TEST(source_lines_read_the_same_however_the_file_was_saved)
{
    const char *const saved[] = {"one\n\n\t three  \nfour\n", "one\r\r\t three\rfour",
                                 "\xef\xbb\xbfone\r\n\r\n\t three \r\nfour"};
    const char *const lines[] = {"(none)", "one", "(none)", "three", "four", "(none)"};
    for (size_t i = 0; i < sizeof saved / sizeof *saved; i++) {
        test_write_file("k.hip", saved[i]);
        for (uint32_t line = 0; line < sizeof lines / sizeof *lines; line++)
            CHECK_TEXT(line_of("k.hip", line), lines[line]);
    }
    REQUIRE(mkfifo("pipe.hip", 0600) == 0);
    CHECK_TEXT(line_of("pipe.hip", 1), "(none)");
    CHECK_TEXT(line_of("missing.hip", 1), "(none)");
}
