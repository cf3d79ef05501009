/* Code, the runtime and the process come to an end, and no record suffers. */
#include "recording.h"

#include <signal.h>

TEST(a_kernel_that_is_loaded_where_another_was_has_its_own_name)
{
    while (next_runtime()) {
        SUCCEED(record("reload", ""));
        check_all_kernels(24);
        if (!amd_rig_is_real())
            CHECK_TEXT(query("select max(names) from (select count(distinct name) as names"
                             " from kernels join ran_kernels " SAME_DISPATCH
                             " group by kernel_object)"),
                       "2");
    }
}

TEST(recording_goes_on_when_the_runtime_is_shut_down_and_started_again)
{
    while (next_runtime()) {
        SUCCEED(record("restart", ""));
        check_all_kernels(120);
    }
}

TEST(a_forked_child_that_exits_neither_repeats_nor_loses_its_parents_kernels)
{
    while (next_runtime()) {
        SUCCEED(record("fork", ""));
        check_all_kernels(205);
    }
}

TEST(an_exit_with_no_shutdown_records_the_kernels_that_were_still_running)
{
    while (next_runtime()) {
        SUCCEED(record("exit", ""));
        check_all_kernels(105);
    }
}

static void check_death(const char *scene, int status)
{
    while (next_runtime()) {
        CHECK_EQUAL(record(scene, "").status, status);
        check_kernels(100);
        CHECK_TEXT(query("select source, subject, sum(count) from losses group by 1, 2"),
                   "amd-gpu|GPU work|5");
        CHECK_TEXT(query("select value from run where key = 'complete'"), "1");
    }
}

TEST(an_exit_does_not_hang_on_kernels_that_can_never_run_and_counts_them)
{
    check_death("stuck-exit", 0);
}

TEST(an_abort_keeps_the_finished_kernels_and_counts_the_others)
{
    check_death("stuck-abort", 128 + SIGABRT);
}

TEST(a_kill_keeps_the_finished_kernels_and_counts_the_others)
{
    check_death("stuck-kill", 128 + SIGKILL);
}

TEST(an_exit_from_a_signal_handler_does_not_hang_on_the_lock_that_it_interrupted)
{
    while (next_runtime()) {
        for (int attempt = 0; attempt < 3; attempt++) {
            SUCCEED(record("interrupted", ""));
            CHECK_TEXT(query("select count(*) + (select total(count) from losses) from kernels"),
                       "120.0");
        }
    }
}

TEST(kernels_survive_a_kill_just_after_any_kind_of_wait_for_them)
{
    while (next_runtime()) {
        CHECK_EQUAL(record("any-kill", "").status, 128 + SIGKILL);
        check_kernels(10);
        CHECK_EQUAL(record("group-kill", "").status, 128 + SIGKILL);
        check_kernels(10);
    }
}

TEST(the_cooperative_queue_is_recorded_and_outlives_each_of_its_holders)
{
    while (next_runtime()) {
        SUCCEED(record("cooperative", ""));
        check_all_kernels(400);
    }
}
