/* Running, runnable and waiting. */
#include "recording.h"

#include <stdlib.h>

static void check_delay(const char *collectors)
{
    struct outcome run = SUCCEED(PROFILE(collectors, WORKLOAD("crowd"), "queue"));
    char *rest;
    long tid = strtol(run.out, &rest, 10);
    double delay = strtod(rest, NULL);
    if (delay == 0)
        test_skip("this kernel keeps no schedstat");
    CHECK_BETWEEN(NUMBER("SELECT total(duration_ns) FROM thread_states WHERE tid = %ld AND state = "
                         "'runnable'",
                         tid),
                  0.7 * delay, 1.3 * delay + 0.2e9);
    recording_check_continuity();
    CHECK_BETWEEN(
        NUMBER("SELECT total(duration_ns) / 1e9 FROM thread_states WHERE state = 'running'"), 0.02,
        1.1 * run.cpu_seconds + 0.1);
}

TEST(the_time_from_a_wake_up_to_a_cpu_is_runnable)
{
    check_delay("threads: {}");
}

TEST(proc_tells_runnable_from_waiting_too)
{
    check_delay("threads: {method: proc}");
}

/* The program stops the recorder, which is its parent, for as long as the storm lasts. */
TEST(lost_switches_leave_unknown_time_and_then_states_return)
{
    const char *script = test_format("exec %s storm 5000 $PPID", WORKLOAD("crowd"));
    struct outcome run = SUCCEED(PROFILE("threads: {ring_size: 16KiB}", "sh", "-c", script));
    recording_check_continuity();
    double switches = strtod(run.out, NULL);
    CHECK_BETWEEN(NUMBER("SELECT total(count) FROM losses WHERE subject = 'threads'"),
                  2 * switches - 4000, 2 * switches + 100);
    CHECK_EQUAL(NUMBER("SELECT count(DISTINCT tid) FROM thread_states WHERE state = 'unknown'"), 3);
    CHECK_EQUAL(
        NUMBER("SELECT count(DISTINCT tid) FROM waits WHERE start_ns >= (SELECT max(start_ns) "
               "FROM thread_states WHERE state = 'unknown')"),
        3);
}

TEST(a_thread_that_calls_exec_goes_on_as_the_first_one_which_was_joining_it)
{
    static const char *const methods[] = {"threads: {method: perf}", "threads: {method: proc}"};
    for (size_t i = 0; i < 2; i++) {
        profile_configure(methods[i]);
        SUCCEED(SKOPA("run", "-c", "profile.yaml", "-o", "out", "--force", "--", WORKLOAD("crowd"),
                      "heir"));
        recording_check_continuity();
        CHECK(NUMBER("SELECT total(running_ns) FROM thread_totals WHERE tid = pid") > 0.3e9);
        CHECK_TEXT(QUERY("SELECT reason FROM wait_totals WHERE call = 'futex' LIMIT 1"), "child");
    }
}

TEST(a_thread_that_calls_exec_leaves_no_gap_after_a_first_one_that_had_ended)
{
    SUCCEED(PROFILE("threads: {method: proc}", WORKLOAD("crowd"), "orphan"));
    recording_check_continuity();
    CHECK(NUMBER("SELECT total(running_ns) FROM thread_totals WHERE tid = pid") > 0.3e9);
}

TEST(no_stretch_reaches_outside_the_selection)
{
    profile_configure("threads: {}");
    SUCCEED(SKOPA("run", "-c", "profile.yaml", "-o", "out", "--delay", "200ms", "--duration",
                  "200ms", "--", WORKLOAD("crowd"), "idle", "1", "700"));
    CHECK_BETWEEN(
        NUMBER("SELECT total(duration_ns) / (SELECT sum(duration_ns) FROM selection) FROM "
               "thread_states WHERE tid = pid"),
        0.9, 1.001);
}

TEST(beside_the_timer_each_thread_has_one_track)
{
    SUCCEED(
        PROFILE("threads: {}, pcsample: {method: timer}", WORKLOAD("crowd"), "idle", "3", "300"));
    CHECK_EQUAL(NUMBER("SELECT count(*) FROM threads"), 4);
    CHECK_EQUAL(NUMBER("SELECT count(DISTINCT tid) FROM waits WHERE stack_status = 'complete'"), 4);
}
