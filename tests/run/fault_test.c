/* A broken plugin, a full disk or a kill ends the recording, never the job. */
#include "ticker_run.h"

#include <signal.h>
#include <time.h>
#include <unistd.h>

#define FAULT(plugin, callback, fault)                                                             \
    "--force", "--set", test_format("%s.in=%s", plugin, callback), "--set",                        \
        test_format("%s.fault=%s", plugin, fault)

static const char *until_go_then(const char *command)
{
    return test_format("%s; %s", UNTIL_GO, command);
}

/* The program outlives the fault: it ends only once skopa has spoken of the plugin. */
static void check_collector_fault(const char *fault, const char *message)
{
    (void)unlink("go");
    (void)unlink("pid");
    struct process skopa = process_start(ARGUMENTS(
        TICKER_RUN, FAULT("collectors.ticker", "poll", fault), "--set", "plugin_timeout=2s",
        "--set", "collectors.ticker.once=pid", "sh", "-c", until_go_then("exit 43")));
    process_await_text(skopa.err_path, message);
    CHECK(kill(await_pid(), 0) == 0);
    test_write_file("go", "");
    CHECK_EQUAL(process_wait(skopa).status, 43);
    CHECK_CONTAINS(tally(), "exit_status=43\ncomplete=0\n");
    CHECK_CONTAINS(tally(), message);
    CHECK_EQUAL(RUN("zstd", "-t", "out/capture.skopa").status, 0);
}

TEST(a_collector_that_crashes_is_named_and_the_program_runs_on)
{
    check_collector_fault("crash", "ticker: crashed in poll (SIG");
    check_collector_fault("abort", "ticker: crashed in poll (SIGABRT), which ended the recording");
    check_collector_fault("exit", "ticker: exited in poll with status 3");
    check_collector_fault("crash_a_thread", "ticker: crashed in ticker.so (SIG");
}

TEST(a_collector_that_hangs_is_named_and_the_program_runs_on)
{
    check_collector_fault("hang", "ticker: hung in poll for 2.");
}

TEST(a_collector_that_fails_is_stopped_and_its_records_are_kept)
{
    check_collector_fault("fail", "ticker: stopped early: the clockwork is jammed");
    CHECK_CONTAINS(tally(),
                   test_format("ticker.count=%zu\n", count_of(tally(), "ticker_ticks at")));
}

TEST(a_crash_in_any_callback_leaves_the_program_its_run_and_its_status)
{
    const char *callbacks[] = {"probe", "create", "prepare", "attach", "start", "stop"};
    for (size_t i = 0; i < sizeof callbacks / sizeof callbacks[0]; i++) {
        struct outcome run = RUN(TICKER_RUN, FAULT("collectors.ticker", callbacks[i], "crash"),
                                 "sh", "-c", "echo ran; exit 43");
        CHECK_EQUAL(run.status, 43);
        CHECK_TEXT(run.out, "ran\n");
        CHECK_CONTAINS(run.err, "skopa: ticker: ");
        CHECK_CONTAINS(tally(), test_format("crashed in %s", callbacks[i]));
    }
}

TEST(a_crash_after_the_capture_is_closed_is_named_too)
{
    struct outcome run =
        RUN(TICKER_RUN, "--strict", FAULT("collectors.ticker", "destroy", "crash"), "true");
    CHECK_EQUAL(run.status, 125);
    CHECK_CONTAINS(run.err, "skopa: ticker: crashed in destroy");
    CHECK_CONTAINS(tally(), "exit_status=0\ncomplete=1\n");
}

TEST(a_named_collector_that_cannot_work_stops_the_run_with_cause_and_remedy)
{
    const char *callbacks[] = {"probe", "create", "prepare", "attach", "start"};
    for (size_t i = 0; i < sizeof callbacks / sizeof callbacks[0]; i++) {
        struct outcome run =
            RUN(TICKER_RUN, FAULT("collectors.ticker", callbacks[i], "fail"), "touch", "ran");
        CHECK_EQUAL(run.status, 125);
        CHECK_TEXT(run.err, "skopa: ticker: the clockwork is jammed\n  Oil it.\n");
        CHECK(!test_exists("ran") && !test_exists("out"));
    }
}

TEST(an_exporter_that_crashes_costs_only_its_own_output)
{
    const char *callbacks[] = {"create", "consume", "finish"};
    for (size_t i = 0; i < 2 * sizeof callbacks / sizeof callbacks[0]; i++) {
        struct outcome run = RUN(
            TICKER_RUN, FAULT("exporters.other-tally", callbacks[i / 2], "crash"), "--set",
            i % 2 ? "exporters.other-tally.live=true" : "exporters.other-tally.live=false", "true");
        CHECK_EQUAL(run.status, 0);
        CHECK_CONTAINS(run.err, test_format("skopa: other-tally: crashed in %s", callbacks[i / 2]));
        CHECK_CONTAINS(tally(), "complete=1");
        CHECK_TEXT(RUN("ls", "-A", "out").out,
                   ".skopa-outputs\ncapture.skopa\nconfig.yaml\ntally.txt\n");
    }
}

TEST(strict_turns_only_a_zero_into_125)
{
    CHECK_EQUAL(RUN(TICKER_RUN, "--strict", "true").status, 0);
    CHECK_EQUAL(
        RUN(TICKER_RUN, "--strict", FAULT("exporters.tally", "finish", "fail"), "true").status,
        125);
    CHECK_EQUAL(
        RUN(TICKER_RUN, "--strict", FAULT("collectors.ticker", "stop", "fail"), "true").status,
        125);
    CHECK_EQUAL(
        RUN(TICKER_RUN, "--strict", FAULT("exporters.tally", "finish", "fail"), "false").status, 1);
}

TEST(a_write_that_fails_ends_the_recording_and_not_the_job)
{
    struct process skopa = process_start(
        ARGUMENTS("sh", "-c", "ulimit -f 400; exec \"$@\"", "sh", TICKER_RUN, "--set",
                  "collectors.ticker.burst=200", "-e", "", "sh", "-c", until_go_then("exit 43")));
    process_await_text(skopa.err_path,
                       "the recording stopped: cannot write out/capture.skopa: file too large");
    test_write_file("go", "");
    struct outcome run = process_wait(skopa);
    CHECK_EQUAL(run.status, 43);
    CHECK_CONTAINS(run.err, "ulimit -f");
    SUCCEED(SKOPA("export", "out", "-c", ticker_config()));
    CHECK_CONTAINS(tally(), "complete=0");
    CHECK_CONTAINS(tally(), "ticker_ticks at");
}

static double seconds_now(void)
{
    struct timespec time;
    REQUIRE(clock_gettime(CLOCK_REALTIME, &time) == 0);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

TEST(after_sigkill_of_all_of_skopa_the_capture_lacks_only_its_last_second)
{
    struct process skopa =
        process_start(ARGUMENTS(TICKER_RUN, "sh", "-c", until_go_then("echo finished > end")));
    await_pid();
    usleep(2300000);
    pid_t recorder = first_child(skopa.pid);
    double killed = seconds_now();
    REQUIRE(kill(skopa.pid, SIGKILL) == 0 && kill(recorder, SIGKILL) == 0);
    CHECK_EQUAL(process_wait(skopa).status, 128 + SIGKILL);
    test_write_file("go", "");
    process_await_text("end", "finished");

    CHECK_CONTAINS(SUCCEED(SKOPA("export", "out", "-c", ticker_config())).err, "incomplete");
    CHECK_CONTAINS(tally(), "complete=0");
    CHECK_LACKS(tally(), "exit_status");
    double start = strtod(strstr(tally(), "start_unix_ns=") + 14, NULL) / 1e9;
    double length = strtod(strstr(tally(), "duration_ns=") + 12, NULL) / 1e9;
    CHECK_BETWEEN(killed - (start + length), -0.1, 1);
}

TEST(after_sigkill_of_the_supervisor_the_recorder_finishes_the_capture)
{
    struct process skopa =
        process_start(ARGUMENTS(TICKER_RUN, "sh", "-c", until_go_then("exit 43")));
    await_pid();
    REQUIRE(kill(skopa.pid, SIGKILL) == 0);
    (void)process_wait(skopa);
    test_write_file("go", "");
    SUCCEED(RUN("timeout", "60", "sh", "-c",
                "until zstd -dc out/capture.skopa | grep -q exit_status; do sleep 0.02; done"));
    SUCCEED(SKOPA("export", "out", "-c", ticker_config()));
    CHECK_CONTAINS(tally(), "exit_status=43\ncomplete=1\n");
}

TEST(after_sigkill_of_the_recorder_the_supervisor_takes_the_program_over)
{
    struct process skopa = process_start(ARGUMENTS(TICKER_RUN, "sh", "-c", UNTIL_GO));
    await_pid();
    REQUIRE(kill(first_child(skopa.pid), SIGKILL) == 0);
    process_await_text(skopa.err_path, "skopa: the recorder was killed (SIGKILL)");
    REQUIRE(kill(skopa.pid, SIGTERM) == 0);
    CHECK_EQUAL(process_wait(skopa).status, 128 + SIGTERM);
    CHECK_CONTAINS(tally(), "signal=SIGTERM\ncomplete=0\n");
}
