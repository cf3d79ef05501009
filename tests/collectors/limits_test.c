/* What the collectors say and count when the machine is against them. */
#include "profile.h"

#include "common/system.h"

#include <linux/capability.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#define ON_THE_CLOCK "pcsample: {event: cpu-clock}"

static double lost(void)
{
    return NUMBER("SELECT total(count) FROM losses WHERE source = 'pcsample'");
}

static void check_all_are_accounted_for(double seconds)
{
    CHECK(lost() > 800);
    CHECK_BETWEEN(lost() + NUMBER("SELECT count(*) FROM samples"), 900 * seconds, 1100 * seconds);
    CHECK_BETWEEN(NUMBER("SELECT value + (SELECT total(weight_ns) FROM samples) FROM run "
                         "WHERE key = 'pcsample.lost_ns'"),
                  0.9e9 * seconds, 1.1e9 * seconds);
    CHECK_CONTAINS(QUERY("SELECT reason FROM losses"), "ring was full");
}

TEST(samples_lost_while_the_recorder_is_stopped_are_counted)
{
    struct outcome outcome = SUCCEED(PROFILE(ON_THE_CLOCK, WORKLOAD("stall"), "middle"));
    check_all_are_accounted_for(1.5);
    CHECK_CONTAINS(outcome.err, "ring was full");
}

TEST(samples_lost_at_the_very_end_are_counted)
{
    profile_configure(ON_THE_CLOCK);
    profile_stand_in("old-kernel");
    struct process skopa = process_start(ARGUMENTS(SKOPA_RUN, WORKLOAD("stall"), "end"));
    long recorder = strtol(process_await_text(skopa.out_path, "stopped"), NULL, 10);
    REQUIRE(recorder > 1 && kill((pid_t)recorder, SIGCONT) == 0);
    SUCCEED(process_wait(skopa));
    check_all_are_accounted_for(1);
    CHECK_EQUAL(NUMBER("SELECT count(*) FROM processes"), 1);
}

TEST(a_library_and_a_thread_whose_records_were_lost_are_found_again)
{
    SUCCEED(PROFILE(ON_THE_CLOCK, WORKLOAD("stall"), "load", WORKLOAD("burner_alpha.so")));
    CHECK(lost() > 2000);
    CHECK(profile_seconds_in("in_alpha") > 0.25);
    CHECK_TEXT(QUERY("SELECT DISTINCT name, stack_status FROM samples JOIN threads USING (tid) "
                     "JOIN stack_frames USING (stack_id) WHERE function = 'in_alpha'"),
               "latecomer|complete");
}

static void check_seccomp_is_named(const char *action, const char *collector)
{
    profile_configure(collector);
    struct outcome outcome = RUN(WORKLOAD("deny_perf"), action, SKOPA_RUN, "touch", "started");
    CHECK_EQUAL(outcome.status, 125);
    CHECK_CONTAINS(outcome.err, "a seccomp filter denies perf_event_open");
    CHECK_LACKS(outcome.err, "ulimit");
    CHECK(!test_exists("started"));
}

TEST(a_seccomp_filter_is_named_as_the_cause)
{
    check_seccomp_is_named("errno", "pcsample: {method: perf}");
    check_seccomp_is_named("errno", "cpu-perf: {events: [alignment-faults]}");
}

TEST(a_seccomp_filter_that_kills_is_named_too)
{
    check_seccomp_is_named("kill", "pcsample: {method: perf}");
}

TEST(a_seccomp_filter_that_allows_perf_events_is_not_blamed)
{
    profile_configure("pcsample: {}");
    struct outcome outcome =
        SUCCEED(RUN(WORKLOAD("deny_perf"), "allow", SKOPA_RUN, WORKLOAD("seventy_thirty"), "0.1"));
    CHECK_LACKS(outcome.err, "seccomp");
    CHECK(profile_seconds_in("seventy") > 0);
}

static long read_setting(const char *name)
{
    return strtol(test_read_file(test_format("/proc/sys/kernel/%s", name), NULL), NULL, 10);
}

TEST(a_low_limit_on_locked_memory_is_named_as_the_cause)
{
    if (read_setting("perf_event_paranoid") < 0 || read_setting("perf_event_mlock_kb") > 516)
        test_skip("this machine gives perf events more locked memory than Linux does by default");
    /* With skopa on every CPU, none of the allowance is spare. */
    profile_configure("pcsample: {frequency: 4000}");
    struct outcome outcome = RUN("sh", "-c", "ulimit -l 0 && exec \"$@\"", "sh", "taskset", "-c",
                                 "0-1023", SKOPA_RUN, WORKLOAD("seventy_thirty"), "0.2");
    CHECK_CONTAINS(outcome.err, "ulimit -l unlimited");
    CHECK_LACKS(outcome.err, "seccomp");
    /* Tests that run beside this one may hold all of this user's allowance. */
    if (outcome.status == 0) {
        CHECK_CONTAINS(outcome.err, "locked memory (ulimit -l) allows rings of only");
        CHECK(profile_seconds_in("seventy") > 0);
    } else {
        CHECK_EQUAL(outcome.status, 125);
        CHECK_CONTAINS(outcome.err, "out of locked memory");
    }
}

TEST(the_root_of_a_user_namespace_is_held_to_the_limit_on_locked_memory)
{
    REQUIRE(setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){0, 0}) == 0);
    CHECK(!system_has_capability(CAP_IPC_LOCK));
    uint64_t outside = system_ring_allowance();
    if (unshare(CLONE_NEWUSER) != 0)
        test_skip("this process may not make a user namespace");
    CHECK(system_has_capability(CAP_IPC_LOCK));
    CHECK(system_ring_allowance() == outside);
}

TEST(soft_limits_are_raised_for_skopa_and_not_for_the_program)
{
    profile_configure("pcsample: {}, cpu-perf: {}");
    struct outcome outcome =
        SUCCEED(RUN("sh", "-c", "ulimit -S -l 0 && ulimit -S -n 100 && exec \"$@\"", "sh",
                    SKOPA_RUN, "sh", "-c", "ulimit -S -l; ulimit -S -n"));
    CHECK_TEXT(outcome.out, "0\n100\n");
}

TEST(a_frequency_above_the_kernels_limit_is_refused)
{
    long limit = read_setting("perf_event_max_sample_rate");
    struct outcome outcome =
        PROFILE(test_format("pcsample: {frequency: %ld}", limit + 1), "touch", "started");
    CHECK_EQUAL(outcome.status, 125);
    CHECK_CONTAINS(outcome.err, limit < 100000 ? "perf_event_max_sample_rate" : "100000");
    CHECK(!test_exists("started"));
}

TEST(a_small_stack_size_gives_stacks_that_say_they_are_cut)
{
    SUCCEED(PROFILE("pcsample: {stack_size: 20, join_stacks: false}", WORKLOAD("seventy_thirty"),
                    "0.2"));
    CHECK_BETWEEN(profile_complete_share(), 0, 0.05);
    CHECK(profile_seconds_in("seventy") > 0.1);
}
