/* The reading of machine code, against objdump and against the compiler's own unwind tables. */
#include "bench.h"
#include "unwind/cfi.h"
#include "unwind/inference.h"

#include <inttypes.h>

struct library {
    const char *path;
    struct elf_file file;
    struct blob text;
    struct code code;
};

static struct library open_c_library(void)
{
    struct library library = {.path = c_library_path()};
    elf_file_initialize();
    REQUIRE(elf_file_open(&library.file, library.path) == 0);
    const Elf64_Shdr *text = elf_file_section(&library.file, ".text");
    REQUIRE(text);
    library.text = elf_file_copy_section(&library.file, text);
    library.code = (struct code){test_keep(library.text.data), library.text.size, text->sh_addr};
    return library;
}

TEST(instructions_of_the_c_library_end_where_objdump_says)
{
    struct library library = open_c_library();
    const char *script =
        "objdump -dz -j .text --no-show-raw-insn \"$0\" | sed -n 's/^ *\\([0-9a-f]*\\):\t.*/\\1/p'";
    const char *text = SUCCEED(RUN("sh", "-c", script, library.path)).out;
    long count = 0;
    long different = 0;
    char *end;
    for (uint64_t address = strtoull(text, &end, 16), next; (next = strtoull(end, &end, 16));
         address = next, count++) {
        struct instruction instruction;
        architecture_of_host()->decode(&library.code, address, &instruction);
        /* objdump takes fwait for a prefix of the x87 instruction after it. */
        if (instruction.size != next - address &&
            !code_matches(&library.code, address, "\x9b", 1) && different++ < 5)
            printf("%zu bytes at 0x%" PRIx64 "\n", instruction.size, address);
    }
    CHECK(count > 100000);
    CHECK_EQUAL(different, 0);
    elf_file_close(&library.file);
}

struct tally {
    long calls;
    long inferred;
    long different;
};

static const struct recovery *return_recovery(const struct rule *rule)
{
    static const struct recovery same = {0};
    for (size_t i = 0; i < rule->count; i++) {
        if (rule->recoveries[i].target == rule->return_register)
            return &rule->recoveries[i];
    }
    return &same;
}

/* The code that inference sees runs on past the function's end, as it does in a stripped file. */
static void compare_calls(const struct library *library, const struct cfi *cfi,
                          const struct cfi_entry *entry, struct tally *tally)
{
    const struct architecture *architecture = architecture_of_host();
    struct instruction instruction = {.size = 1};
    for (uint64_t at = entry->start; at < entry->end && instruction.size; at += instruction.size) {
        struct rule known = {0};
        struct rule found = {0};
        architecture->decode(&library->code, at, &instruction);
        if (instruction.flow != FLOW_CALL || !cfi_find_rule(cfi, entry, at, &known) ||
            known.cfa.kind != RECOVER_SUM || known.cfa.base != architecture->stack_pointer)
            continue;
        tally->calls++;
        if (!inference_find_rule(architecture, &library->code, at + instruction.size, true,
                                 &found) ||
            found.cfa.base != known.cfa.base)
            continue;
        tally->inferred++;
        if (found.cfa.offset != known.cfa.offset ||
            memcmp(return_recovery(&found), return_recovery(&known), sizeof(struct recovery)) != 0)
            tally->different++;
    }
}

TEST(inferred_rules_agree_with_the_c_librarys_unwind_tables)
{
    struct library library = open_c_library();
    struct cfi cfi;
    struct tally tally = {0};
    cfi_load_eh_frame(&cfi, &library.file);
    for (size_t i = 0; i < cfi.index.count; i++) {
        struct cfi_entry entry;
        uint64_t gap[2] = {0};
        if (cfi_find(&cfi, cfi.index.items[i].start, &entry, &gap[0], &gap[1]))
            compare_calls(&library, &cfi, &entry, &tally);
    }
    printf("%ld calls: %ld inferred, %ld of them wrongly\n", tally.calls, tally.inferred,
           tally.different);
    CHECK(tally.calls > 5000);
    CHECK_BETWEEN(tally.inferred, 0.7 * (double)tally.calls, tally.calls);
    CHECK_BETWEEN(tally.different, 0, 0.001 * (double)tally.inferred);
    cfi_free(&cfi);
    elf_file_close(&library.file);
}
