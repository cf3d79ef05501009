/* Files that are replaced, deleted, damaged or out of reach never give wrong names or a crash. */
#include "base/clock.h"
#include "bench.h"

#include <dirent.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

static uint64_t work_address(void)
{
    return symbol_address(test_stage("tests/workloads/specimen.so"), "before_hidden", NULL);
}

/* Does something to a library after it was mapped, and before skopa hears of that. */
static const char *name_after(const char *workload, const char *command)
{
    SHELL("rm -f lib.so");
    copy_workload(workload, "lib.so");
    copy_workload(strcmp(workload, "specimen.so") ? "specimen.so" : "specimen-other.so", "new.so");
    bench_open();
    skopa_mapping mapping = bench_mapping("lib.so");
    (void)usleep(30000); /* a file's times are as coarse as the kernel's tick */
    SHELL(command);
    STACKS->map(NULL, &mapping);
    uint64_t address = symbol_address(test_stage(test_format("tests/workloads/%s", workload)),
                                      "before_hidden", NULL);
    const char *name = bench_look_up(address, false);
    const char *result = test_format("%s: %s", name, bench_notices());
    bench_close();
    return result;
}

TEST(a_replaced_file_gives_a_notice_and_no_names)
{
    const char *expected = test_format("[unknown]: %s/lib.so was replaced", getenv("PWD"));
    const char *workloads[] = {"specimen.so", "specimen-other.so"}; /* with a build id, and not */
    for (size_t i = 0; i < 2; i++) {
        CHECK_TEXT(name_after(workloads[i], "true"), "before_hidden: ");
        CHECK_CONTAINS(name_after(workloads[i], "mv new.so lib.so"), expected);
        CHECK_CONTAINS(name_after(workloads[i], "cp -p new.so lib.so"), expected);
        CHECK_CONTAINS(name_after(workloads[i], "rm lib.so; cp new.so lib.so"), expected);
        CHECK_CONTAINS(name_after(workloads[i], "rm lib.so; mkfifo lib.so"), expected);
        CHECK_CONTAINS(name_after(workloads[i], ": > lib.so"), expected);
    }
}

TEST(a_file_that_is_gone_or_forbidden_is_reported_as_that)
{
    CHECK_CONTAINS(name_after("specimen.so", "rm lib.so"), "lib.so was gone before skopa");
    CHECK_CONTAINS(name_after("specimen-other.so", "rm lib.so"), "lib.so was gone before skopa");
    CHECK_CONTAINS(name_after("specimen.so", "chmod 111 lib.so"),
                   "lib.so to name its functions: permission denied\nAsk its owner");
}

TEST(two_builds_at_one_path_each_get_their_own_names)
{
    copy_workload("specimen-other.so", "lib.so");
    uint64_t address = symbol_address("lib.so", "before_hidden", NULL);
    bench_open();
    bench_map("lib.so");
    CHECK_TEXT(bench_look_up(address, false), "before_hidden");
    (void)usleep(30000);
    SHELL("objcopy --redefine-sym before_hidden=renamed lib.so new.so; cp new.so lib.so");
    bench_map("lib.so");
    CHECK_TEXT(bench_look_up(address, false), "renamed");
    bench_close();
}

TEST(a_file_is_still_named_if_deleted_after_its_first_sample)
{
    copy_workload("specimen.so", "lib.so");
    bench_open();
    bench_map("lib.so");
    const struct trace *trace = bench_unwind_pc(BENCH_BASE + work_address(), clock_now());
    REQUIRE(unlink("lib.so") == 0);
    CHECK_TEXT(bench_describe(bench_name(trace), false), "before_hidden");
    bench_close();
}

TEST(a_file_truncated_while_in_use_does_no_harm)
{
    copy_workload("specimen.so", "lib.so");
    uint64_t other = symbol_address("lib.so", "after_hidden", NULL);
    bench_open();
    bench_map("lib.so");
    CHECK_TEXT(bench_look_up(work_address(), false), "before_hidden");
    REQUIRE(truncate("lib.so", 0) == 0);
    CHECK_CONTAINS(bench_look_up(other, true), "after_hidden specimen.c:");
    bench_close();

    /* Between the two threads. */
    copy_workload("specimen.so", "lib.so");
    bench_open();
    bench_map("lib.so");
    const struct trace *trace = bench_unwind_pc(BENCH_BASE + other, clock_now());
    REQUIRE(truncate("lib.so", 0) == 0);
    CHECK_CONTAINS(bench_describe(bench_name(trace), false), "lib.so+0x");
    CHECK_CONTAINS(bench_notices(), "was replaced");
    bench_close();
}

TEST(a_deleted_program_is_read_through_its_process)
{
    copy_workload("acrobat", "program");
    uint64_t address = symbol_address("program", "main", NULL);
    skopa_mapping mapping = bench_mapping("program");
    struct process process = process_start(ARGUMENTS("./program"));
    REQUIRE(unlink("program") == 0);
    mapping.pid = process.pid;
    mapping.path = test_format("%s (deleted)", mapping.path);
    bench_open();
    STACKS->map(NULL, &mapping);
    skopa_snapshot snapshot = {.size = sizeof snapshot, .pid = process.pid, .time = clock_now()};
    snapshot.pc = BENCH_BASE + address;
    const skopa_frame *frame = bench_leaf(bench_name(bench_unwind(&snapshot)));
    CHECK_TEXT(bench_string(frame->function), "main");
    CHECK_TEXT(bench_string(frame->module), "program");
    REQUIRE(kill(process.pid, SIGKILL) == 0);
    (void)process_wait(process);
    bench_close();
}

TEST(memory_with_no_file_is_named_for_what_it_is)
{
    bench_open();
    skopa_mapping mapping = {.size = sizeof mapping, .pid = BENCH_PID, .length = 4096};
    const char *paths[] = {"//anon", "/memfd:jit (deleted)", NULL, "[heap]"};
    const char *modules[] = {"[anonymous]", "[anonymous]", "[anonymous]", "[heap]", "[unknown]"};
    for (size_t i = 0; i < 5; i++) {
        mapping.start = BENCH_BASE + i * mapping.length;
        mapping.path = paths[i % 4];
        if (i < 4)
            STACKS->map(NULL, &mapping);
        const struct trace *trace = bench_unwind_pc(mapping.start, 1);
        CHECK_EQUAL(trace->status, SKOPA_STACK_CUT);
        const skopa_frame *frame = bench_leaf(bench_name(trace));
        CHECK_TEXT(bench_string(frame->function), "[unknown]");
        CHECK_TEXT(bench_string(frame->module), modules[i]);
    }
    CHECK_TEXT(bench_notices(), "");
    bench_close();
}

static int count_descriptors(void)
{
    DIR *folder = opendir("/proc/self/fd");
    REQUIRE(folder);
    int count = 0;
    while (readdir(folder))
        count++;
    closedir(folder);
    return count;
}

TEST(descriptors_do_not_grow_with_modules_and_notices_are_few)
{
    enum { MODULES = 300, MISSING = 20 };
    copy_workload("specimen.so", "lib.so");
    bench_open();
    const int before = count_descriptors();
    const uint64_t address = work_address();
    skopa_mapping mapping = bench_mapping("lib.so");
    struct trace *all = test_keep(calloc(1, sizeof *all + MODULES * sizeof(struct site *)));
    /* Each takes the address of the one before, long after. The store thread is far behind. */
    for (int i = 0; i < MODULES; i++, mapping.time += 60 * SKOPA_SECOND) {
        mapping.path = test_format("%s/lib%d.so", getenv("PWD"), i);
        REQUIRE(i < MISSING || link("lib.so", mapping.path) == 0);
        STACKS->map(NULL, &mapping);
        all->sites[all->count++] = bench_unwind_pc(BENCH_BASE + address, mapping.time)->sites[0];
    }
    CHECK_BETWEEN(count_descriptors(), before, before + 16);
    int named = 0;
    for (const char *at = bench_describe(bench_name(all), false); (at = strstr(at, "before_"));
         at++)
        named++;
    CHECK_EQUAL(named, MODULES - MISSING);
    CHECK_EQUAL(count_descriptors(), before);
    CHECK_EQUAL(bench_catalog()->count(bench_catalog(), SKOPA_CATALOG_NOTICES), 9);
    CHECK_CONTAINS(bench_notices(), "more files lack names");

    /* What was read of an early one has been let go, and is read again. */
    mapping.path = test_format("%s/lib%d.so", getenv("PWD"), MODULES / 2);
    STACKS->map(NULL, &mapping);
    const struct trace *again = bench_unwind_pc(BENCH_BASE + address + 1, mapping.time);
    CHECK_TEXT(bench_describe(bench_name(again), false), "before_hidden");
    bench_close();
}

/* Unwinds from random places in the code, over a stack of return addresses and frame pointers. */
static long probe(uint64_t *seed, uint64_t time, uint64_t code, uint64_t code_size)
{
    const uint64_t stack_start = 0x7ffc00000000;
    uint64_t stack[64];
    skopa_snapshot snapshot = {.size = sizeof snapshot, .pid = BENCH_PID, .time = time};
    snapshot.known_registers = UINT32_MAX;
    snapshot.stack[0] = stack;
    snapshot.stack_size[0] = sizeof stack;
    for (size_t i = 0; i < SKOPA_REGISTER_COUNT; i++)
        snapshot.registers[i] = stack_start;
    long frames = 0;
    for (int round = 0; round < 8; round++) {
        for (size_t i = 0; i < 64; i++)
            stack[i] = test_random(seed) % 4 ? code + test_random(seed) % code_size
                                             : stack_start + test_random(seed) % 64 * 8;
        snapshot.pc = code + test_random(seed) % code_size;
        const struct trace *trace = bench_unwind(&snapshot);
        REQUIRE(trace->count <= sizeof stack && bench_name(trace) != 0);
        frames += trace->count;
    }
    return frames;
}

TEST(damaged_elf_and_dwarf_cause_no_crash_and_no_hang)
{
    const char *more = getenv("SKOPA_TEST_MUTANTS");
    const long mutants = more ? strtol(more, NULL, 10) : 1500;
    size_t size;
    copy_workload("acrobat", "program");
    SHELL("objcopy -R .debug_loclists -R .debug_loc program");
    const char *original = test_read_file("program", &size);
    uint64_t code = symbol_address("program", "_init", NULL);
    uint64_t code_size = symbol_address("program", "_fini", NULL) - code;
    skopa_mapping mapping = bench_mapping("program");
    mapping.build_id_size = 0;
    unsigned char *bytes = test_keep(malloc(size));
    uint64_t seed = 1;
    long frames = 0;
    bench_open();
    for (long i = 0; i < mutants; i++, mapping.time += 60 * SKOPA_SECOND) {
        memcpy(bytes, original, size);
        for (uint64_t left = 1 + test_random(&seed) % 64; left > 0;) {
            size_t at = test_random(&seed) % size; /* most of the file is padding */
            if (bytes[at] != 0 || bytes[at / 8 * 8] != 0) {
                bytes[at] = test_random(&seed) % 4 ? (unsigned char)test_random(&seed) : 0xff;
                left--;
            }
        }
        mapping.path = test_format("%s/mutant%ld", getenv("PWD"), i);
        test_write_bytes(mapping.path, bytes, i % 16 ? size : test_random(&seed) % size);
        mapping.time = mapping.time > clock_now() ? mapping.time : clock_now();
        STACKS->map(NULL, &mapping);
        frames += probe(&seed, mapping.time, BENCH_BASE + code, code_size);
        REQUIRE(unlink(mapping.path) == 0);
    }
    CHECK(frames > mutants * 10); /* more than the leaves: most mutants could still be unwound */
    bench_close();
}
