/* Samples at planted positions, through the real ROCr 6.3.3 and comgr, to the tables and reports.
 */
#include "planting.h"

#include <elf.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#define POWER "_Z5powerPf"
#define HOST_TRAP "gpu_method: host_trap"
#define EVERYTHING "offset, instruction, file, line"
#define TROUBLES "select * from losses; select * from notices"

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

static const struct instruction *find(const struct listing *listing, const char *start)
{
    for (size_t i = 0; i < listing->count; i++) {
        if (strncmp(listing->instructions[i].text, start, strlen(start)) == 0)
            return &listing->instructions[i];
    }
    test_abort(__FILE__, __LINE__, start, NULL);
}

/* Root first. */
static const char *stack_at(const struct instruction *instruction)
{
    return query(test_format("select group_concat(function, ' > ') from (select function"
                             " from stack_frames where stack_id = (select stack_id from found"
                             " where offset = %" PRIu64 ") order by depth desc)",
                             instruction->offset));
}

/* Some columns of the view pc. */
static const char *report(const char *order, const char *columns)
{
    test_write_file("view.csv", SUCCEED(SKOPA("report", "out", "--view", "pc", "--kernel", "0",
                                              "--sort", order, "--limit", "0", "--format", "csv"))
                                    .out);
    return SUCCEED(RUN("sqlite3", ":memory:", ".import --csv view.csv view",
                       test_format("select %s from view", columns)))
        .out;
}

TEST(each_sample_has_its_dispatch_offset_instruction_and_line_as_the_queue_wraps)
{
    planting_begin();
    const char *path = code_object("lines");
    const struct listing *kernels[] = {list(path, POWER), list(path, "series"),
                                       list(path, "caller")};
    const struct listing *halve = list(path, "halve");
    script("load %s", path);
    /* Far more than the hardware's queue holds, each with instructions of its own. */
    for (size_t i = 0; i < 700; i++) {
        const struct listing *kernel = kernels[i % 3];
        unsigned grid = launch(kernel);
        for (size_t j = 0; j <= i % 2; j++)
            plant(grid, kernel, &kernel->instructions[(i / 3 + j) % kernel->count],
                  (struct snapshot){0});
    }
    plant(launch(kernels[2]), kernels[2], find(halve, "v_mul_f32"), (struct snapshot){0});
    SUCCEED(record(NULL, HOST_TRAP));
    check_found(EVERYTHING);
    CHECK_TEXT(query(TROUBLES), "");
    CHECK_TEXT(
        query("select distinct kernel, code_object like 'file://%/sampled-lines-gfx90a.hsaco',"
              " issued, stall_reason, instruction_type, wave_count from found order by 1"),
        "caller|1||||\npower(float*)|1||||\nseries|1||||");

    const struct instruction *square = find(kernels[0], "v_mul_f32");
    CHECK_TEXT(query(test_format("select distinct source from found where offset = %" PRIu64,
                                 square->offset)),
               access(square->file, R_OK) == 0 ? "return value * value;" : "");
    CHECK_TEXT(stack_at(square), test_format("power(float*) > cube > square > kernels.cl:%u > %s",
                                             square->line, square->text));
    const struct instruction *half = find(halve, "v_mul_f32");
    CHECK_TEXT(stack_at(half),
               test_format("caller > halve > kernels.cl:%u > %s", half->line, half->text));
}

TEST(the_report_sorts_planted_samples_by_offset_and_by_count)
{
    planting_begin();
    const struct listing *kernel = list(code_object("lines"), POWER);
    const struct instruction *at[] = {find(kernel, "s_load"), find(kernel, "v_mul_f32"),
                                      find(kernel, "s_endpgm")};
    const unsigned counts[] = {3, 9, 5};
    const char *rows[3];
    script("load %s", code_object("lines"));
    unsigned grid = launch(kernel);
    for (size_t i = 0; i < 3; i++) {
        for (unsigned j = 0; j < counts[i]; j++)
            plant(grid, kernel, at[i], (struct snapshot){0});
        rows[i] = test_format("%" PRIu64 "|%s|%s|%u\n", at[i]->offset, at[i]->text,
                              at[i]->line ? test_format("%u", at[i]->line) : "", counts[i]);
    }
    SUCCEED(record(NULL, HOST_TRAP));
    const char *columns = "offset, instruction, line, samples";
    CHECK_TEXT(report("offset", columns), test_format("%s%s%s", rows[0], rows[1], rows[2]));
    CHECK_TEXT(report("count", columns), test_format("%s%s%s", rows[1], rows[2], rows[0]));
    struct outcome shown = SUCCEED(SKOPA("report", "out", "--view", "pc"));
    CHECK_CONTAINS(shown.out, test_format("kernels.cl:%u", at[1]->line));
    CHECK_LACKS(shown.out, "with -g");
}

TEST(without_debug_information_there_is_assembly_and_advice)
{
    planting_begin();
    const struct listing *kernel = list(code_object("bare"), POWER);
    script("load %s", code_object("bare"));
    launch_and_plant_all(kernel);
    SUCCEED(record(NULL, HOST_TRAP));
    check_found(EVERYTHING);
    CHECK_TEXT(query("select count(file), count(line), count(source) from found"), "0|0|0");
    CHECK_TEXT(query(TROUBLES), "");
    const struct instruction *sum = find(kernel, "v_add_f32");
    CHECK_TEXT(stack_at(sum), test_format("power(float*) > %s", sum->text));
    struct outcome shown = SUCCEED(SKOPA("report", "out", "--view", "pc"));
    CHECK_CONTAINS(shown.out, sum->text);
    CHECK_CONTAINS(shown.out, "with -g");
}

TEST(samples_outlast_an_object_whose_memory_file_and_address_are_gone)
{
    planting_begin();
    const struct listing *with_lines = list(code_object("lines"), POWER);
    const struct listing *bare = list(code_object("bare"), POWER);
    SUCCEED(RUN("cp", code_object("lines"), "jit.hsaco"));
    script("load-memory %s", code_object("lines"));
    launch_and_plant_all(with_lines);
    script("unload\nload-memory %s", code_object("bare"));
    launch_and_plant_all(bare);
    script("unload\nload jit.hsaco\nremove jit.hsaco");
    launch_and_plant_all(with_lines);
    script("unload\nkill");
    struct outcome outcome = record(NULL, HOST_TRAP);
    CHECK_EQUAL(outcome.status, 128 + SIGKILL);
    check_found(EVERYTHING);
    CHECK_TEXT(query("select distinct grid_x, substr(code_object, 1, 7) from found order by 1"),
               "100000|memory:\n100001|memory:\n100002|file://");
    /* The objects did take one another's place. */
    char *rest;
    uint64_t first = strtoull(outcome.out, &rest, 16);
    CHECK(first != 0 && first / 4096 == strtoull(rest, NULL, 16) / 4096);
}

TEST(a_large_object_is_read_from_its_file_and_a_notice_says_if_that_is_gone)
{
    planting_begin();
    const char *names[] = {"50% caf\xc3\xa9 #1?.hsaco", "gone.hsaco"};
    const struct listing *kernel = list(code_object("large"), POWER);
    for (size_t i = 0; i < 2; i++) {
        SUCCEED(RUN("cp", code_object("large"), names[i]));
        script(i ? "load %s\nremove gone.hsaco" : "load %s", names[i]);
        launch_and_plant_all(kernel);
        script("unload");
    }
    SUCCEED(record(NULL, HOST_TRAP));
    amend("update planted set file = null, line = null where grid_x = 100001");
    check_found(EVERYTHING);
    CHECK_TEXT(query("select count(*) from notices"), "1");
    CHECK_CONTAINS(query(TROUBLES), "gone.hsaco have no source lines: its file was removed");
}

TEST(a_sample_outside_all_code_keeps_its_kernel_and_gets_no_position)
{
    planting_begin();
    const struct listing *kernel = list(code_object("lines"), POWER);
    script("load %s", code_object("lines"));
    plant(launch(kernel), kernel, &(struct instruction){UINT64_C(1) << 50, "", "", 0},
          (struct snapshot){0});
    SUCCEED(record(NULL, HOST_TRAP));
    CHECK_TEXT(query("select grid_x, kernel, code_object, offset, instruction, line from found"),
               "100000|power(float*)||||");
}

TEST(past_the_limit_for_code_from_memory_there_are_instructions_and_a_notice)
{
    planting_begin();
    const struct listing *kernel = list(code_object("large"), POWER);
    size_t size;
    const char *bytes = test_read_file(code_object("large"), &size);
    char *image = memcpy(test_keep(malloc(size)), bytes, size);
    /* Each has a little over 2 MiB, and the same one counts once. */
    const char variants[] = "aabcad";
    for (size_t i = 0; variants[i]; i++) {
        const char *path = test_format("%c.hsaco", variants[i]);
        image[size / 2] = variants[i];
        test_write_bytes(path, image, size);
        script("load-memory %s", path);
        launch_and_plant_all(kernel);
    }
    SUCCEED(record(NULL, HOST_TRAP));
    amend("update planted set file = null, line = null where grid_x = 100005");
    check_found(EVERYTHING);
    CHECK_CONTAINS(query(TROUBLES), "no source lines: it has no file, and skopa keeps only 8 MiB");
}

TEST(without_comgr_there_are_offsets_and_lines_and_a_notice)
{
    if (test_exists("/opt/rocm"))
        test_skip("this machine has a comgr in /opt/rocm, where skopa always looks");
    planting_begin();
    const char *libraries = getenv("LD_LIBRARY_PATH");
    SUCCEED(RUN("cp", test_format("%s/libhsa-runtime64.so.1", libraries), "."));
    test_write_file("libamd_comgr.so.2", "cut short");
    test_write_file("libamd_comgr.so.3", "cut short");
    REQUIRE(setenv("LD_LIBRARY_PATH", test_format("%s:%s", getenv("HOME"), libraries), 1) == 0);
    REQUIRE(unsetenv("ROCM_PATH") == 0);
    script("load %s", code_object("lines"));
    launch_and_plant_all(list(code_object("lines"), POWER));
    SUCCEED(record(NULL, HOST_TRAP));
    check_found("offset, file, line");
    CHECK_TEXT(query("select count(instruction) from found; select count(*) from notices"), "0\n1");
    CHECK_CONTAINS(query(TROUBLES), "no instructions: cannot load libamd_comgr");
    CHECK_CONTAINS(query(TROUBLES), "file too short");
    CHECK_CONTAINS(query(TROUBLES), "ROCM_PATH");
}

static const char *const types[] = {
    "VALU",    "matrix",  "scalar",           "texture",      "LDS",  "flat",  "export",
    "message", "barrier", "branch not taken", "branch taken", "jump", "other", "none"};
static const char *const reasons[] = {"no instruction",       "ALU dependency", "waitcnt",
                                      "internal instruction", "barrier",        "lost arbitration",
                                      "execution stall",      "other"};

enum {
    VALID = 1,
    ISSUED = 1 << 1,
    TYPE_AT = 3,
    REASON_AT = 7,
    ERROR = 1 << 26,
    UNREAD = 1 << 2 | 0xffff << 10 /* dual issue, and the arbiter's state */
};

TEST(stochastic_samples_reach_the_report_field_by_field)
{
    planting_begin();
    const char *shim = test_stage("tests/rigs/amd/stochastic.so");
    REQUIRE(setenv("LD_PRELOAD", test_format("%s:%s", getenv("LD_PRELOAD"), shim), 1) == 0);
    const struct listing *kernel = list(code_object("lines"), POWER);
    const struct instruction *busy = find(kernel, "v_mul_f32");
    const struct instruction *waiting = find(kernel, "s_waitcnt");
    script("load %s", code_object("lines"));
    unsigned grid = launch(kernel);
    const char *rows = "";
    for (uint32_t i = 0; i < COUNT_OF(types); i++) {
        uint32_t word = VALID | ISSUED | i << TYPE_AT | 5 << REASON_AT | UNREAD;
        plant(grid, kernel, busy, (struct snapshot){UINT64_C(1) << 4 * i, {word, ~63U | (i + 1)}});
        rows = test_format("%s1|%s||%" PRIu64 "|%u\n", rows, types[i], UINT64_C(1) << 4 * i, i + 1);
    }
    /* Each reason once, and waitcnt thrice. */
    for (uint32_t i = 0; i < COUNT_OF(reasons) + 2; i++) {
        uint32_t reason = i < COUNT_OF(reasons) ? i : 2;
        uint32_t word = VALID | 4 << TYPE_AT | reason << REASON_AT | UNREAD;
        plant(grid, kernel, waiting, (struct snapshot){i + 1, {word, 32}});
        rows = test_format("%s0||%s|%u|32\n", rows, reasons[reason], i + 1);
    }
    plant_invalid(grid, ISSUED);
    plant_invalid(grid, VALID | ISSUED | ERROR);
    SUCCEED(record(NULL, "gpu_method: auto"));

    check_found(EVERYTHING);
    CHECK_TEXT(test_format("%s\n", query("select issued, instruction_type, stall_reason, exec_mask,"
                                         " wave_count from found order by time_ns")),
               rows);
    CHECK_TEXT(query("select method, interval, interval_unit from gpu_sampling where device = 0"),
               "stochastic|1048576|cycles");
    CHECK_TEXT(query("select sum(count), min(reason like '%invalid%') from losses"), "2|1");
    CHECK_TEXT(report("count", "instruction, samples, issued_share + 0.0, stall_reason"),
               test_format("%s|14|1.0|\n%s|10|0.0|waitcnt\n", busy->text, waiting->text));
    struct outcome shown = SUCCEED(SKOPA("report", "out", "--view", "pc"));
    CHECK_CONTAINS(shown.out, "2 lost or invalid");
    CHECK_CONTAINS(shown.out, "waitcnt 30");
    for (size_t i = 0; i < COUNT_OF(reasons); i++)
        CHECK_CONTAINS(shown.out, test_format("stalled: %s", reasons[i]));
}

/* The compiler leaves it uncompressed in the program, whose rest does it no harm. */
static void extract_code_object(const char *program, const char *path)
{
    size_t size;
    const char *bytes = test_read_file(program, &size);
    for (size_t at = 0; at + sizeof(Elf64_Ehdr) <= size; at++) {
        Elf64_Ehdr header;
        memcpy(&header, bytes + at, sizeof header);
        if (memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 && header.e_machine == EM_AMDGPU &&
            (header.e_flags & 0xff) == 0x3f /* gfx90a */)
            test_write_bytes(path, bytes + at, size - at);
    }
}

TEST(a_hip_program_has_the_lines_of_the_code_that_it_embeds)
{
    planting_begin();
    const char *program = amd_rig_hip_workload("sampled_hip");
    extract_code_object(program, "embedded.hsaco");
    const struct listing *kernel = list("embedded.hsaco", "_ZN7physics4dampIfEEvPT_S1_");
    for (size_t i = 0; i < kernel->count; i++)
        plant(65536, kernel, &kernel->instructions[i], (struct snapshot){0});
    SUCCEED(record(program, HOST_TRAP));
    check_found(EVERYTHING);
    CHECK_TEXT(query(TROUBLES), "");
    CHECK_TEXT(query("select distinct corr_id = (select corr_id from kernels where grid_x = 65536)"
                     " from found"),
               "1");
    CHECK_CONTAINS(query("select distinct code_object from found"), "sampled_hip-rocm6#offset=");
    const struct instruction *product = find(kernel, "v_mul_f32");
    CHECK_TEXT(stack_at(product),
               test_format("void physics::damp<float>(float*, float) > sampled.hip:%u > %s",
                           product->line, product->text));
}
