/* What a run measures, against programs that know their own cost; and runs that go wrong. */
#include "overhead.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>

/* rusage is in whole microseconds. */
#define ROUNDING_NS 1e4

static void use_hog(void)
{
    REQUIRE(setenv("HOG", test_stage("tests/workloads/hog"), 1) == 0);
}

/* The sum of what the hogs of a kept run said under that name. What a process uses after its last
 * look at its clock has no bound on a busy machine, so upper limits come from the hog above. */
static double said(const char *mode, const char *name)
{
    const char *log = test_read_file(test_format("k/p/%s/1/log", mode), NULL);
    CHECK_CONTAINS(log, name);
    double sum = 0;
    for (const char *at = log; (at = strstr(at, name)); at++)
        sum += strtod(at + strlen(name), NULL);
    return sum;
}

static struct outcome measure_and_keep(const char *yaml)
{
    test_write_file("o.yaml", yaml);
    return OVERHEAD("--repeats", "1", "--warmups", "0", "-q", "--keep", "k");
}

TEST(the_programs_cost_is_told_from_the_tools)
{
    use_hog();
    SUCCEED(measure_and_keep("programs: {p: $HOG program 16}\n"
                             "x-tool: &tool {command: $HOG tool 32}\n"
                             "modes:\n"
                             "  large: {<<: *tool}\n"
                             "  small: {command: $HOG tool 6, after: $HOG after 24}\n"));
    for (const char *const *mode = ARGUMENTS("large", "small"); *mode; mode++) {
        CHECK_BETWEEN(ask_of_mode(*mode, "program_cpu_ns"),
                      said(*mode, "program-own") - ROUNDING_NS, said(*mode, "tool-below"));
        CHECK(ask_of_mode(*mode, "profiler_cpu_ns") > said(*mode, "tool-own") - ROUNDING_NS);
        CHECK_EQUAL(ask_of_mode(*mode, "cpu_ns - program_cpu_ns - profiler_cpu_ns"), 0);
        CHECK_BETWEEN(ask_of_mode(*mode, "program_peak_bytes >> 20"), 15, 20);
        CHECK(ask_of_mode(*mode, "wall_ns - program_wall_ns") > 7e7);
    }
    CHECK_BETWEEN(ask_of_mode("large", "profiler_peak_bytes >> 20"), 31, 36);
    CHECK_BETWEEN(ask_of_mode("small", "profiler_peak_bytes >> 20"), 5, 10);
    CHECK_BETWEEN(ask_of_mode("small", "after_peak_bytes >> 20"), 23, 28);
    CHECK(ask_of_mode("small", "after_cpu_ns") >= 8e7);
    CHECK_TEXT(ask("SELECT mode, profiler_peak_is_floor, profiler_cpu_ns IS NULL FROM runs "
                   "ORDER BY mode"),
               "bare||1\nlarge|0|0\nsmall|1|0");
    CHECK_TEXT(ask("SELECT mode, profiler_peak_is_floor FROM overhead ORDER BY mode"),
               "large|0\nsmall|1");
}

TEST(ranks_add_up_and_the_launcher_is_in_neither_share)
{
    use_hog();
    SUCCEED(measure_and_keep(
        "programs:\n"
        "  p: {command: $HOG program 1,\n"
        "      launcher: [$HOG, launcher, 32, sh, -c, '\"$@\" & \"$@\"; wait', sh]}\n"
        "modes: {m: {command: env}}\n"));
    CHECK(said("m", "program-own") >= 16e7);
    CHECK_BETWEEN(ask_of_mode("m", "cpu_ns"), said("m", "program-own") - ROUNDING_NS,
                  said("m", "launcher-below"));
    CHECK_BETWEEN(ask_of_mode("m", "peak_bytes >> 20"), 1, 8);
    CHECK(ask_of_mode("m", "wall_ns - program_wall_ns") > 7e7);
}

TEST(a_skopa_mode_has_the_counts_of_its_capture)
{
    use_hog();
    REQUIRE(mkdir("configs", 0777) == 0 && mkdir("5%t", 0777) == 0);
    test_write_file("configs/mine.yaml", "collectors: {pcsample: {}}");
    test_write_file("configs/o.yaml", "programs: {p: $HOG program 1}\nwarmups: 0\nrepeats: 1\n"
                                      "modes: {m: {skopa: mine.yaml, options: -e csv}}");
    SUCCEED(SKOPA("overhead", "-c", "configs/o.yaml", "--against", "m", "--mode", "m", "--keep",
                  "5%t"));
    CHECK(ask_of_mode("m", "samples") > 0);
    CHECK_EQUAL(ask_of_mode("m", "samples + 1"),
                strtol(SUCCEED(RUN("wc", "-l", "5%t/p/m/1/output/csv/samples.csv")).out, NULL, 10));
    CHECK_EQUAL(
        ask_of_mode("m", "output_bytes"),
        strtol(SUCCEED(RUN("sh", "-c", "find 5%t/p/m/1/output -type f | xargs cat | wc -c")).out,
               NULL, 10));
    CHECK_TEXT(ask("SELECT mode, lost IS NULL FROM runs"), "m|0");
    CHECK_CONTAINS(SKOPA("overhead", "-c", "configs/o.yaml", "--keep", "5%t").err,
                   "exists already");
}

TEST(each_run_has_a_fresh_folder_and_a_missing_count_is_not_zero)
{
    test_write_file("o.yaml", "programs: {p: [sh, -c, 'printf 12345 >> $SKOPA_OUTPUT/f']}\n"
                              "scratch: runs\n"
                              "modes:\n"
                              "  m:\n"
                              "    command: env\n"
                              "    split: false\n"
                              "    after: echo more > $SKOPA_OUTPUT/report\n"
                              "    samples: echo 3K\n"
                              "    lost: grep -c lost $SKOPA_LOG\n"
                              "  piped: {samples: cat absent | wc -l, lost: echo 0}\n");
    struct outcome outcome = SUCCEED(OVERHEAD("--repeats", "2"));
    CHECK_CONTAINS(outcome.err, "round 2 of 2");
    CHECK_CONTAINS(outcome.err, "p, m: `samples` did not print one whole number");
    CHECK_TEXT(ask("SELECT round, output_bytes, samples, lost, program_cpu_ns, cpu_ns >= 0 "
                   "FROM runs WHERE mode = 'm'"),
               "1|5||0||1\n2|5||0||1");
    CHECK_CONTAINS(outcome.err, "p, piped: `samples` printed 0 and an error");
    CHECK_TEXT(ask("SELECT DISTINCT samples, lost FROM runs WHERE mode = 'piped'"), "|0");
    CHECK_TEXT(SUCCEED(RUN("ls", "-A", "runs")).out, "");
}

TEST(a_failure_is_told_and_recorded_and_the_rest_goes_on)
{
    test_write_file("o.yaml", "programs: {p: [sh, -c, 'echo why >&2; exit $$CODE'], q: 'false'}\n"
                              "modes:\n"
                              "  good: {command: env}\n"
                              "  hides: {command: [sh, -c, '\"$@\"; true', sh], env: {CODE: 3}}\n"
                              "  idle: {command: 'true'}\n"
                              "  late: {after: exit 4}\n");
    struct outcome outcome = OVERHEAD("--repeats", "2");
    CHECK_EQUAL(outcome.status, 1);
    CHECK_CONTAINS(outcome.err, "skopa: p, hides: the program exited with 3\n  | why\n");
    CHECK_CONTAINS(outcome.out, "p, good: 2 runs, against bare\n");
    CHECK_TEXT(ask("SELECT mode, round, reason, wall_ns FROM runs "
                   "WHERE program = 'p' AND status <> 'ok' ORDER BY mode"),
               "hides|0|the program exited with 3|\n"
               "idle|0|the tool ended without running the program to its end|\n"
               "late|0|the script `after` exited with 4|");
    CHECK_TEXT(ask("SELECT max(round) FROM runs WHERE program = 'q'"), "0");
}

TEST(a_hanging_run_is_stopped)
{
    struct outcome outcome =
        measure_once("timeout: 20ms\nprograms: {p: sleep 600}\nmodes: {bare: }");
    CHECK_EQUAL(outcome.status, 1);
    CHECK_CONTAINS(outcome.err, "p, bare: the run was stopped at the timeout of 20ms");
    CHECK_TEXT(ask("SELECT status, wall_ns FROM runs"), "timeout|");
}

/* The signal is what the kernel sends to a group that reads the terminal from the background. */
TEST(a_run_that_wants_the_terminal_fails_at_once)
{
    (void)signal(SIGTTIN, SIG_DFL);
    struct outcome outcome =
        measure_once("programs: {p: [sh, -c, 'kill -TTIN 0']}\nmodes: {bare: }");
    CHECK_EQUAL(outcome.status, 1);
    CHECK_TEXT(ask("SELECT status, reason FROM runs"), "failed|the run tried to use the terminal");
}

TEST(what_a_run_leaves_is_ended_and_what_skopa_inherited_is_not)
{
    test_write_file("program", "sleep 600 & echo $! > stray");
    test_write_file("o.yaml", "warmups: 0\nrepeats: 1\nprograms: {p: sh program}\nmodes: {bare: }");
    struct outcome outcome =
        SUCCEED(RUN("sh", "-c", "mkfifo pipe; cat pipe > copy & exec \"$@\" > pipe", "sh",
                    OVERHEAD_LINE("-q")));
    CHECK_CONTAINS(outcome.err, "p, bare: the run left processes behind");
    CHECK(!test_exists(test_format("/proc/%ld", strtol(test_read_file("stray", NULL), NULL, 10))));
    (void)process_await_text("copy", "p, bare: 1 run");
}

TEST(ctrl_c_ends_the_run_with_its_daemon_and_keeps_the_finished_ones)
{
    test_write_file("program", "echo >> runs\n"
                               "[ $(wc -l < runs) -lt 3 ] && exit\n"
                               "setsid sh -c 'echo $$ > pid; exec sleep 600' &\n"
                               "sleep 600\n");
    test_write_file("o.yaml", "warmups: 0\nprograms: {p: sh program}\nmodes: {bare: }");
    (void)signal(SIGINT, SIG_DFL);
    struct process process = process_start(ARGUMENTS(OVERHEAD_LINE("-q")));
    pid_t daemon = (pid_t)strtol(process_await_text("pid", "\n"), NULL, 10);
    REQUIRE(kill(-process.pid, SIGINT) == 0);
    struct outcome outcome = process_wait(process);
    CHECK_EQUAL(outcome.status, 128 + SIGINT);
    CHECK_CONTAINS(outcome.out, "p, bare: 2 runs\n");
    CHECK_TEXT(ask("SELECT round, status FROM runs"), "1|ok\n2|ok");
    CHECK(!test_exists(test_format("/proc/%d", daemon)));
}
