/* The timer leaves programs as they are, and samples them all the same. Each workload checks its
 * own expectations, which hold without skopa too. */
#include "locked.h"

static const char *run(const char *filter, const char *workload, const char *scenario)
{
    SUCCEED(RUN(workload, scenario));
    return SUCCEED(LOCKED_UNDER(filter, "pcsample: {}", workload, scenario)).err;
}

static void check_signal_user(const char *scenario)
{
    CHECK_LACKS(run("errno", WORKLOAD("signal_user"), scenario), "went unsampled");
    check_sampled("work", 0.3);
    CHECK_BETWEEN(complete_share_in("work"), 1, 1);
}

TEST(the_programs_own_profiling_timers_keep_their_rate)
{
    check_signal_user("profiler");
}

TEST(a_program_that_resets_and_ignores_every_signal_is_sampled)
{
    check_signal_user("reset");
}

TEST(a_program_that_handles_every_signal_gets_only_its_own)
{
    check_signal_user("take-over");
}

TEST(workers_that_block_every_signal_are_sampled)
{
    check_signal_user("workers");
}

TEST(sigwait_gets_the_programs_signals_and_none_of_the_timers)
{
    check_signal_user("sigwait");
}

TEST(a_signal_goes_to_the_thread_that_has_not_blocked_it)
{
    check_signal_user("another-thread");
}

TEST(errno_is_kept_and_no_sleep_is_interrupted)
{
    run("errno", WORKLOAD("signal_user"), "sleep");
    CHECK(NUMBER("SELECT count(*) FROM samples") > 0);
}

TEST(an_alternate_stack_with_no_room_for_a_sample_is_not_used_for_one)
{
    check_signal_user("tiny-stack");
}

TEST(a_raw_reset_of_every_signal_kills_nobody_and_is_reported)
{
    const char *summary = run("errno", WORKLOAD("signal_user"), "reset-raw");
    CHECK_CONTAINS(summary, "1 thread went unsampled, wholly or in part: signal_user (tid ");
    CHECK_CONTAINS(summary, "taken over");
    check_sampled("[unsampled]", 0.6);
}

TEST(a_thread_that_blocks_the_signal_by_name_is_reported)
{
    CHECK_CONTAINS(run("errno", WORKLOAD("signal_user"), "by-name"), "was blocked by name");
}

TEST(a_thread_that_libc_starts_for_itself_is_reported)
{
    const char *summary = run("errno", WORKLOAD("task_user"), "hidden");
    CHECK_CONTAINS(summary, "wholly or in part: notified (tid ");
    CHECK_CONTAINS(summary, "only threads from pthread_create");
}

TEST(a_pending_timer_signal_does_not_kill_the_next_program)
{
    run("errno", WORKLOAD("task_user"), "pending");
    CHECK_TEXT(QUERY("SELECT value FROM run WHERE key = 'exit_status'"), "0");
}

TEST(a_smallest_stack_that_is_nearly_full_is_sampled_whole)
{
    run("errno", WORKLOAD("stack_user"), "smallest");
    check_sampled("work", 0.3);
    CHECK_BETWEEN(complete_share_in("work"), 1, 1);
}

static void check_unknown_stacks(const char *filter)
{
    static const char *const scenarios[] = {"coroutine", "carved", "alternate"};
    for (size_t i = 0; i < 3; i++) {
        run(filter, WORKLOAD("stack_user"), scenarios[i]);
        check_sampled("work", 0.3);
    }
    CHECK_BETWEEN(complete_share_in("work"), 0, 0);
}

TEST(stacks_that_end_at_a_guard_page_do_not_fault)
{
    check_unknown_stacks("errno");
}

TEST(they_do_not_fault_where_a_filter_kills_for_process_vm_readv)
{
    check_unknown_stacks("strict");
}

/* A loader ends the program when a preloaded object asks for a version that its glibc lacks. */
TEST(the_module_asks_for_no_version_of_glibc)
{
    process_needs("readelf");
    const char *module = test_stage("lib/skopa/agents/pcsample.so");
    CHECK_LACKS(SUCCEED(RUN("readelf", "--version-info", module)).out, "GLIBC_2.3");
}
