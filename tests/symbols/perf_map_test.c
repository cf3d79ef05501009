/* Perf maps as files, with the test's own process as their writer. */
#include "bench.h"

#include "base/clock.h"
#include "jit/map_file.h"
#include "jit/python.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *begin(void)
{
    bench_open();
    skopa_mapping memory = {.size = sizeof memory,
                            .pid = getpid(),
                            .time = clock_now(),
                            .start = 0x10000,
                            .length = 0x10000,
                            .path = "//anon"};
    STACKS->map(NULL, &memory);
    const char *path = test_format("/tmp/perf-%d.map", getpid());
    if (unlink(path) != 0 && errno != ENOENT)
        test_skip("another user has left a perf map with this process's number");
    return path;
}

static void end(const char *path)
{
    CHECK(unlink(path) == 0);
    bench_close();
}

static void append(const char *path, const char *text)
{
    FILE *file = fopen(path, "ae");
    REQUIRE(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

static const char *name_at(uint64_t pc)
{
    skopa_snapshot snapshot = {
        .size = sizeof snapshot, .pid = getpid(), .tid = getpid(), .time = clock_now(), .pc = pc};
    const skopa_frame *leaf = bench_leaf(bench_name(bench_unwind(&snapshot)));
    return test_format("%s|%s|%u", bench_string(leaf->function), bench_string(leaf->file),
                       leaf->line);
}

TEST(a_growing_map_is_followed_by_whole_lines_and_the_later_one_holds)
{
    const char *path = begin();
    CHECK_TEXT(name_at(0x10000), "[unknown]||0");
    append(path, "10000 1000 first\nnonsense\n\nffffffffffffffff 10 wraps\n11000 10 sec");
    CHECK_TEXT(name_at(0x10800), "first||0");
    CHECK_TEXT(name_at(0x11000), "[unknown]||0");
    append(path, "ond\r\n0x0000000000010800 0x0000000000000010 int Solver.step(int, long)\n");
    CHECK_TEXT(name_at(0x1100f), "second||0");
    CHECK_TEXT(name_at(0x11010), "[unknown]||0");
    CHECK_TEXT(name_at(0x10800), "int Solver.step(int, long)||0");
    append(path, test_format("12000 10 %9000s 10800 10 rest\n13000 10 after\n", "x"));
    CHECK_TEXT(name_at(0x13000), "after||0");
    CHECK_TEXT(name_at(0x10800), "int Solver.step(int, long)||0");
    test_write_file(path, test_format("13000 10 anew\n%20000s\n", ""));
    CHECK_TEXT(name_at(0x13000), "anew||0");
    CHECK_TEXT(name_at(0x10800), "[unknown]||0");
    end(path);
}

TEST(names_read_as_their_languages_write_them)
{
    const char *path = begin();
    append(path, "10000 b py::Solver.step:/my app/a:b.py\n"
                 "10010 10 JS:*get size /my app/a.js:12:7\n"
                 "10020 10 LazyCompile:~ node:internal/timers:3:1\n"
                 "10030 10 JS:^run file:///app/b.mjs:4:2\n"
                 "10040 10 RegExp:a b:1\n"
                 "10050 10 Function:^outer /app/c.js:9\n");
    CHECK_TEXT(name_at(0x10000), "Solver.step|/my app/a:b.py|0");
    CHECK_TEXT(name_at(0x10010), "get size|/my app/a.js|12");
    CHECK_TEXT(name_at(0x10020), "(anonymous)|node:internal/timers|3");
    CHECK_TEXT(name_at(0x10030), "run|/app/b.mjs|4");
    CHECK_TEXT(name_at(0x10040), "RegExp:a b:1||0");
    CHECK_TEXT(name_at(0x10050), "outer|/app/c.js|9");
    end(path);
}

TEST(a_file_older_than_the_process_and_a_link_are_not_believed)
{
    const char *path = begin();
    append(path, "10000 10 stale\n");
    const struct timespec earlier = {time(NULL) - 3600, 1};
    REQUIRE(utimensat(AT_FDCWD, path, (struct timespec[]){earlier, earlier}, 0) == 0);
    CHECK_TEXT(name_at(0x10000), "[unknown]||0");
    CHECK_TEXT(bench_notices(), "");
    test_write_file("planted", "10000 10 planted\n");
    REQUIRE(unlink(path) == 0 && symlink(test_keep(realpath("planted", NULL)), path) == 0);
    CHECK_TEXT(name_at(0x10000), "[unknown]||0");
    CHECK_CONTAINS(bench_notices(), "is a link or another user's file");
    end(path);
}

/* The sizes and the places of the calls are those of CPython's asm_trampoline.S. */
TEST(a_process_with_pids_of_its_own_never_costs_its_namesake_the_map)
{
    const char *path = begin();
    struct map_owner ended = map_owner_assume(INT32_MAX, 0, clock_now() - SKOPA_SECOND);
    ended.inner_pid = getpid();
    append(path, "10000 b py::main:/app.py\n");
    CHECK(map_file_remove(&ended, "py::"));
    CHECK(access(path, F_OK) == 0);
    end(path);
}

TEST(every_known_trampoline_has_a_frame_of_two_words_at_its_call)
{
    const struct {
        const struct architecture *architecture;
        uint64_t size;
        uint64_t after_call;
    } kinds[] = {{&architecture_x86_64, 11, 6},   {&architecture_x86_64, 15, 10},
                 {&architecture_x86_64, 8, 6},    {&architecture_x86_64, 12, 10},
                 {&architecture_aarch64, 20, 12}, {&architecture_aarch64, 28, 16}};
    for (size_t i = 0; i < SKOPA_COUNT_OF(kinds); i++) {
        struct rule rule = {0};
        REQUIRE(python_find_rule(kinds[i].architecture, kinds[i].size, kinds[i].after_call, true,
                                 &rule));
        CHECK_EQUAL(rule.cfa.base, kinds[i].architecture->stack_pointer);
        CHECK_EQUAL(rule.cfa.offset, 16);
        CHECK_EQUAL(rule.kind, RULE_GENERAL);
    }
}
