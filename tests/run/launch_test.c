/* The program is unharmed: it starts as it would from a shell, and its status is skopa's. */
#include "ticker_run.h"

#include <sys/stat.h>

TEST(the_exit_status_is_the_programs)
{
    CHECK_EQUAL(RUN(TICKER_RUN, "--", "sh", "-c", "exit 43").status, 43);
    CHECK_CONTAINS(tally(), "exit_status=43\ncomplete=1\n");
    CHECK_EQUAL(RUN(TICKER_RUN, "--force", "--", "sh", "-c", "kill -KILL $$").status, 137);
    CHECK_CONTAINS(tally(), "exit_status=137\nsignal=SIGKILL\ncomplete=1\n");
}

TEST(arguments_input_and_output_pass_untouched)
{
    struct outcome run =
        RUN("sh", "-c", "echo typed | \"$@\"", "sh", TICKER_RUN, "-q", "sh", "-c",
            "cat; printf '[%s]' \"$@\"; echo warning >&2", "it's", "", "a b", "--force", "\xff");
    CHECK_TEXT(run.out, "typed\n[][a b][--force][\xff]");
    CHECK_TEXT(run.err, "warning\n");
    CHECK_CONTAINS(tally(), " 'it'\\''s' '' 'a b' --force ");
}

/* The shell sets things up as `setting` says, and then `inspection` runs with and without skopa. */
static void check_same_view(const char *setting, const char *inspection)
{
    const char *script = test_format("%s; exec \"$@\"", setting);
    struct outcome bare = SUCCEED(RUN("bash", "-c", script, "bash", "bash", "-c", inspection));
    struct outcome profiled =
        SUCCEED(RUN("bash", "-c", script, "bash", TICKER_RUN, "--force", "--set",
                    "exporters.tally.live=true", "bash", "-c", inspection));
    CHECK(*bare.out);
    CHECK_TEXT(profiled.out, bare.out);
}

TEST(the_program_has_the_descriptors_that_skopa_was_given)
{
    check_same_view("exec 7</dev/null", "exec ls /proc/self/fd");
    check_same_view("exec 0<&- 2>&-",
                    "for n in 0 1 2 3 4 5; do test -e /proc/$$/fd/$n; echo $?; done");
    CHECK_CONTAINS(tally(), "complete=1");
}

TEST(a_pipe_that_the_program_closes_is_closed_for_its_other_end)
{
    const char *pipelines[] = {"\"$@\" | { cat; touch go; }", "{ yes; touch go; } | \"$@\"",
                               "\"$@\" 7>&1 >/dev/null | { cat; touch go; }"};
    const char *script = "exec <&- >&- 7>&-; " UNTIL_GO;
    for (size_t i = 0; i < sizeof pipelines / sizeof pipelines[0]; i++) {
        CHECK_EQUAL(RUN("timeout", "20", "sh", "-c", pipelines[i], "sh", TICKER_RUN, "--force",
                        "--set", "exporters.tally.live=true", "sh", "-c", script)
                        .status,
                    0);
        (void)remove("go");
    }
}

TEST(the_program_has_the_limits_signals_and_environment_that_skopa_was_given)
{
    check_same_view("ulimit -S -n 100; umask 027", "umask; cat /proc/self/limits");
    check_same_view("trap '' HUP CHLD PIPE", "exec grep -E '^Sig(Blk|Ign)' /proc/self/status");
    check_same_view("export ODD='a=b'", "env | sort");
}

TEST(the_config_and_collectors_add_to_the_environment)
{
    REQUIRE(setenv("DOOMED", "1", 1) == 0);
    struct outcome run =
        RUN(TICKER_RUN, "--set", "env.TICKER_WISH=sesame", "--set", "env.DOOMED=null", "sh", "-c",
            "echo $TICKER_WISH $TICKER_GRANTED ${DOOMED-gone}");
    CHECK_TEXT(run.out, "sesame sesame gone\n");
    CHECK_LACKS(SUCCEED(RUN("zstd", "-dc", "out/capture.skopa")).out, "sesame");
}

static void check_not_run(const char *program, int status, const char *message)
{
    struct outcome run = RUN(TICKER_RUN, "--", program);
    CHECK_EQUAL(run.status, status);
    CHECK_CONTAINS(run.err, message);
    CHECK(!test_exists("out"));
}

TEST(a_program_that_cannot_run_gives_126_or_127_and_leaves_no_folder)
{
    test_write_file("job-script", "#!/bin/sh\r\necho hello\r\n");
    check_not_run("no-such-program", 127, "cannot run no-such-program: it is not on the PATH");
    check_not_run("ls -l", 127, "Give each argument by itself");
    check_not_run("./job-script", 126, "chmod +x");
    check_not_run("/tmp", 126, "is a directory");
    REQUIRE(chmod("job-script", 0755) == 0);
    check_not_run("job-script", 127, "write ./job-script");
    check_not_run("./job-script", 127, "no Windows line end");
}

TEST(force_keeps_the_earlier_run_when_the_programs_interpreter_is_missing)
{
    size_t size;
    const char *original = test_read_file("/bin/true", &size);
    char *binary = test_keep(malloc(size));
    memcpy(binary, original, size);
    char *loader = memmem(binary, size, "/ld-linux", strlen("/ld-linux"));
    REQUIRE(loader);
    loader[1] = 'X';
    test_write_bytes("binary", binary, size);
    test_write_file("script", "#! /no/such/python3 -u\nprint(1)\n");
    REQUIRE(chmod("binary", 0755) == 0 && chmod("script", 0755) == 0);

    SUCCEED(SKOPA("run", "-c", "hotspots", "-o", "out", "--", "true"));
    for (int i = 0; i < 2; i++) {
        struct outcome run = SKOPA("run", "-c", "hotspots", "-o", "out", "--force", "--",
                                   i ? "./script" : "./binary");
        CHECK_EQUAL(run.status, 127);
        CHECK_CONTAINS(run.err, "its interpreter or dynamic loader is not");
        CHECK(test_exists("out/capture.skopa") && test_exists("out/trace.pftrace"));
    }
}

TEST(a_mistake_stops_the_run_before_the_program_starts)
{
    struct outcome run = RUN(TICKER_RUN, "--set", "collectors.ticker.burts=2", "touch", "ran");
    CHECK_EQUAL(run.status, 125);
    CHECK_CONTAINS(run.err, "burst");
    CHECK_EQUAL(RUN(TICKER_RUN, "--set", "exporters.tally.fault=burn", "touch", "ran").status, 125);
    CHECK_EQUAL(RUN(TICKER_RUN, "-e", "talley", "touch", "ran").status, 125);
    CHECK_EQUAL(RUN(TICKER_RUN, "--forse", "touch", "ran").status, 125);
    CHECK_EQUAL(RUN(TICKER_RUN).status, 125);
    CHECK(!test_exists("ran") && !test_exists("out"));
}

TEST(an_orphans_cpu_time_is_counted_and_survivors_are_mentioned)
{
    const char *busy = "i=0; while [ $i -lt 300000 ]; do i=$((i+1)); done; times > spent";
    const char *script =
        "(sh -c \"$0\" & echo $! > orphan); (while [ ! -e go ]; do sleep 0.1; done &);"
        "while kill -0 $(cat orphan) 2>/dev/null; do sleep 0.05; done";
    struct outcome run = RUN(TICKER_RUN, "sh", "-c", script, busy);
    test_write_file("go", "");
    CHECK_CONTAINS(run.err, "left processes running");
    double spent = strtod(strchr(test_read_file("spent", NULL), 'm') + 1, NULL);
    CHECK(spent > 0.05);
    CHECK(strtod(strstr(tally(), "user_ns=") + 8, NULL) / 1e9 >= spent);
    /* The survivor needs a moment to see the file before the folder goes. */
    SUCCEED(RUN("sleep", "0.3"));
}

TEST(callbacks_come_in_the_documented_order)
{
    SUCCEED(RUN(TICKER_RUN, "--set", "collectors.ticker.log=log", "sh", "-c",
                "until grep -q poll log; do sleep 0.02; done"));
    CHECK_TEXT(SUCCEED(RUN("uniq", "log")).out,
               "probe\ncreate\nprepare\nattach\nstart\npoll\nstop\ndestroy\n");
    CHECK_CONTAINS(tally(),
                   test_format("ticker.count=%zu\n", count_of(tally(), "ticker_ticks at")));
}

TEST(the_example_collector_reaches_the_outputs)
{
    REQUIRE(setenv("SKOPA_PLUGIN_PATH", test_stage("examples"), 1) == 0);
    SUCCEED(RUN(TICKER_RUN, "--set", "collectors.load-average.interval=1ms", "sleep", "0.1"));
    CHECK(count_of(tally(), "load_average_readings at") > 1);
}
