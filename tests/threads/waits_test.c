/* Where and why threads wait. */
#include "recording.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

static const char *const builds[] = {"O0", "O2", "frames", "alloca"};

static const char *all_waiters(void)
{
    return test_format("for build in O0 O2 frames alloca; do %s$build $build & done; wait",
                       WORKLOAD("waiter_"));
}

static void check_wait(const char *build, const char *function, const char *kind, double tolerance)
{
    const char *waits =
        test_format("FROM waits, truth WHERE build = '%s' AND what = '%s' AND waits.tid = "
                    "truth.tid AND " STACK_HAS("what") " AND " STACK_HAS("'main'"),
                    build, function);
    CHECK_TEXT(QUERY("SELECT DISTINCT build, reason, call, stack_status %s", waits),
               test_format("%s|%s|complete", build, kind));
    CHECK_BETWEEN(NUMBER("SELECT total(weight_ns) / max(ns) %s", waits), 1 - tolerance,
                  1 + tolerance);
}

static void check_waiters(const char *truth, double tolerance)
{
    SUCCEED(RUN("sqlite3", "out/profile.sqlite",
                test_format("CREATE TABLE truth (build, tid, what, ns); %s", truth)));
    for (size_t i = 0; i < sizeof builds / sizeof builds[0]; i++) {
        check_wait(builds[i], "take_mutex", "lock|futex", tolerance);
        check_wait(builds[i], "read_pipe", "I/O|read", tolerance);
        CHECK_BETWEEN(
            NUMBER("SELECT total(duration_ns) / max(ns) FROM thread_states JOIN truth USING "
                   "(tid) WHERE build = '%s' AND what = 'life' AND state != 'unknown'",
                   builds[i]),
            1 - tolerance, 1 + tolerance);
    }
    recording_check_continuity();
    CHECK_EQUAL(NUMBER("SELECT count(*) FROM thread_states WHERE state = 'unknown'"), 0);
    CHECK_EQUAL(NUMBER("SELECT count(*) FROM threads"), 9);
    CHECK_EQUAL(NUMBER("SELECT count(*) FROM processes WHERE command LIKE '%%/waiter_O2 O2'"), 1);
}

TEST(a_mutex_and_a_read_get_their_times_and_stacks_however_built)
{
    struct outcome run = SUCCEED(PROFILE("threads: {}, pcsample: {}", "sh", "-c", all_waiters()));
    check_waiters(run.out, 0.05);
    CHECK_TEXT(recording_fact("threads.method"), "perf");
    CHECK_LACKS(run.err, "sampled from /proc");
}

/* A recorder that waits for a CPU visits late, and the ends of a wait are no finer than that. */
TEST(without_perf_events_waits_come_from_proc_and_that_is_said)
{
    profile_configure("threads: {}, pcsample: {}");
    struct outcome run =
        SUCCEED(RUN(WORKLOAD("deny_perf"), "errno", SKOPA_RUN, "sh", "-c", all_waiters()));
    check_waiters(run.out, 0.2);
    CHECK_TEXT(recording_fact("threads.method"), "proc");
    CHECK_CONTAINS(run.err, "times are sampled from /proc");
    CHECK_CONTAINS(run.err, "seccomp");
}

TEST(a_filter_that_kills_readers_of_memory_leaves_the_reason_of_a_wait)
{
    profile_configure("threads: {}");
    struct outcome run = SUCCEED(RUN(WORKLOAD("deny_perf"), "strict", SKOPA_RUN, "sleep", "0.3"));
    CHECK_CONTAINS(run.err, "blocks process_vm_readv");
    CHECK_TEXT(
        QUERY("SELECT DISTINCT reason, stack_status FROM waits WHERE call LIKE '%%nanosleep'"),
        "sleep|cut");
}

TEST(a_process_that_is_closed_to_us_keeps_its_states_and_gets_a_notice)
{
    struct outcome run = SUCCEED(PROFILE("threads: {}", WORKLOAD("crowd"), "closed"));
    CHECK_CONTAINS(run.err, "PR_SET_DUMPABLE");
    CHECK(NUMBER("SELECT total(duration_ns) FROM thread_states WHERE state = 'waiting'") > 0.25e9);
}

/* By their durations alone the brief naps would get far less than their half. */
TEST(waits_shorter_than_the_interval_get_their_fair_share)
{
    struct outcome run =
        SUCCEED(PROFILE("threads: {interval: 5ms}", WORKLOAD("crowd"), "uneven", "150"));
    double brief = NUMBER("SELECT total(weight_ns) FROM waits WHERE " STACK_HAS("'nap_briefly'"));
    double longer = NUMBER("SELECT total(weight_ns) FROM waits WHERE " STACK_HAS("'nap_longer'"));
    double share = strtod(run.out, NULL);
    CHECK_BETWEEN(brief / (brief + longer), share - 0.17, share + 0.17);
}

/* Whether a wait is seen in so short a time is chance, hence the rounds. */
TEST(no_wait_stands_for_those_before_the_selection)
{
    profile_configure("threads: {interval: 20ms}");
    for (int round = 0; round < 4; round++) {
        SUCCEED(SKOPA("run", "-c", "profile.yaml", "-o", "out", "--force", "--delay", "200ms",
                      "--duration", "25ms", "--", WORKLOAD("crowd"), "uneven", "30"));
        CHECK(NUMBER("SELECT total(weight_ns) FROM waits") <=
              NUMBER("SELECT total(duration_ns) FROM thread_states WHERE state = 'waiting'"));
    }
}

TEST(a_newborn_thread_can_be_joined_and_a_futex_that_holds_a_tid_is_no_join)
{
    struct outcome run =
        SUCCEED(PROFILE("threads: {}, pcsample: {frequency: 1}", WORKLOAD("crowd"), "decoy"));
    CHECK_TEXT(
        QUERY("SELECT DISTINCT tid = pid, reason FROM waits WHERE call = 'futex' ORDER BY 1"),
        "0|lock\n1|child");
    CHECK_LACKS(run.err, "-c threading");
}

static bool holds_an_idle_wait(const char *capture)
{
    return SKOPA("export", "-e", "sqlite", "-o", "seen", capture).status == 0 &&
           strtol(RUN("sqlite3", "seen/profile.sqlite",
                      "SELECT count(*) FROM waits WHERE " STACK_HAS("'idle'"))
                      .out,
                  NULL, 10) > 0;
}

TEST(a_wait_that_is_open_when_skopa_is_killed_is_in_the_capture)
{
    profile_configure("threads: {}");
    struct process skopa =
        process_start(ARGUMENTS(SKOPA_RUN, WORKLOAD("crowd"), "idle", "1", "60000"));
    (void)process_await_text(skopa.out_path, "ready");
    for (int i = 0; i < 100 && !holds_an_idle_wait("out/capture.skopa"); i++)
        (void)usleep(300000);
    REQUIRE(kill(-skopa.pid, SIGKILL) == 0);
    (void)process_wait(skopa);
    CHECK(holds_an_idle_wait("out/capture.skopa"));
}

TEST(threads_that_slept_before_an_attach_get_their_waits)
{
    struct process crowd = process_start(ARGUMENTS(WORKLOAD("crowd"), "idle", "20", "60000"));
    (void)process_await_text(crowd.out_path, "ready");
    static const char *const methods[] = {"threads: {method: perf}", "threads: {method: proc}"};
    for (size_t i = 0; i < 2; i++) {
        profile_configure(methods[i]);
        struct outcome run = SKOPA("run", "-c", "profile.yaml", "-o", "out", "--force", "--pid",
                                   test_format("%d", crowd.pid), "--duration", "500ms");
        if (!CHECK_EQUAL(run.status, 0))
            break;
        CHECK_EQUAL(NUMBER("SELECT count(*) FROM (SELECT tid FROM thread_states WHERE state = "
                           "'waiting' GROUP BY tid HAVING sum(duration_ns) > 0.25e9)"),
                    21);
        if (!strstr(run.err, "ptrace_scope"))
            CHECK_EQUAL(NUMBER("SELECT count(DISTINCT tid) FROM waits WHERE stack_status = "
                               "'complete' AND " STACK_HAS("'idle'")),
                        20);
    }
    REQUIRE(kill(crowd.pid, SIGKILL) == 0);
    (void)process_wait(crowd);
}
