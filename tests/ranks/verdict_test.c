/* Which rank and function a job's imbalance is blamed on, and when none is. */
#include "job.h"

TEST(the_slow_rank_is_named_though_the_others_use_as_much_cpu)
{
    const char *verdict = "=> load imbalance of 56.2%: rank 2 on node worked 1.20 s, and the mean "
                          "is 525 ms; the excess is in refine (900 ms, mean 225 ms); even shares "
                          "would save up to 675 ms\n";
    job_write_slow_rank("main;refine");
    CHECK_CONTAINS(RANKS(), verdict);
    CHECK_CONTAINS(SUMMARY(), verdict);
    CHECK_CONTAINS(REPORT("--format", "json").out, "{\"kind\": \"rank_imbalance\"");
}

/* Rank 1 of 2 has 300 ms more in each of three stacks. */
static const char *judge_excess_in(const char *first, const char *second, const char *third)
{
    const char *stacks[] = {first, second, third};
    job_end_rank(job_begin_rank(0, 2, 300), 1200);
    struct fixture *slow = job_begin_rank(1, 2, 300);
    for (uint64_t i = 0; i < 3; i++)
        reports_add_samples(slow, stacks[i], 300 + 300 * i, 300);
    job_end_rank(slow, 1200);
    return RANKS();
}

TEST(an_excess_in_several_functions_is_blamed_on_their_innermost_caller)
{
    CHECK_CONTAINS(
        judge_excess_in("main;step;refine;cut", "main;step;refine;sort", "main;step;refine;link"),
        "the excess is under refine (900 ms, mean 450 ms)");
}

TEST(an_excess_is_never_blamed_on_main_for_what_it_calls)
{
    CHECK_CONTAINS(judge_excess_in("main;cut", "main;sort", "main;link"),
                   "the largest part of the excess is in cut (300 ms, mean 150 ms)");
}

TEST(a_difference_within_sampling_noise_is_blamed_on_nobody)
{
    for (uint32_t rank = 0; rank < 4; rank++)
        job_end_rank(job_begin_rank(rank, 4, rank == 2 ? 130 : 100), 130);
    CHECK_CONTAINS(RANKS(), "=> no rank stands out");
    CHECK_TEXT(
        REPORT_QUERY("SELECT beyond_noise FROM t WHERE kind = 'function'", "--view", "ranks"),
        "0\n");
}

/* In a minute of wall time rank 1 works 200 ms, and rank 0 works 50 ms and then spins so long. */
static const char *judge_slow_job(uint64_t spinning)
{
    for (uint32_t rank = 0; rank < 2; rank++) {
        struct fixture *fixture = job_begin_rank(rank, 2, rank ? 200 : 50);
        reports_add_samples(fixture, ALLREDUCE, 50, rank ? 0 : spinning);
        reports_set_times(fixture, 60000, rank ? 200 : 50 + spinning, 0);
        fixture_finish(fixture);
    }
    return RANKS();
}

TEST(a_crowded_host_does_not_hide_the_rank_that_the_others_spin_for)
{
    CHECK_CONTAINS(judge_slow_job(150), "rank 1 on node worked 200 ms");
    SUCCEED(RUN("rm", "-r", "run"));
    CHECK_CONTAINS(judge_slow_job(0), "=> no rank stands out\n");
}

TEST(the_threads_of_a_rank_share_the_time_to_be_saved)
{
    for (uint32_t rank = 0; rank < 2; rank++) {
        struct fixture *fixture = job_begin_rank(rank, 2, 0);
        for (uint64_t i = 0; i < (rank ? 2400 : 800); i++)
            fixture_sample(fixture, fixture_thread(fixture, 7, 7 + (int32_t)(i % 4), "app"),
                           i / 4 * MILLISECOND, "main;relax", MILLISECOND);
        job_end_rank(fixture, 600);
    }
    CHECK_CONTAINS(RANKS(), "would save up to 200 ms\n");
}

TEST(slow_ranks_that_share_a_host_point_at_it)
{
    for (uint32_t rank = 0; rank < 6; rank++) {
        struct fixture *fixture = job_begin_rank(rank, 6, rank < 4 ? 300 : 600);
        encoder_fact(fixture->encoder, "host", test_format("n%u", rank / 2));
        job_end_rank(fixture, 600);
    }
    const char *text = RANKS();
    CHECK_CONTAINS(text, "6 ranks on 3 hosts\n");
    CHECK_CONTAINS(text, "rank 4 on n2 worked 600 ms");
    CHECK_CONTAINS(text, "; 1 more rank is nearly as slow, on the same host;");
}

TEST(an_idle_rank_among_busy_ones_is_named)
{
    for (uint32_t rank = 0; rank < 4; rank++)
        job_end_rank(job_begin_rank(rank, 4, rank == 1 ? 40 : 800), 800);
    CHECK_CONTAINS(RANKS(), "; 2 more ranks are nearly as slow, while rank 1 has only 40.0 ms;");
}

TEST(a_rank_that_is_late_without_working_is_named)
{
    for (uint32_t rank = 0; rank < 4; rank++) {
        struct fixture *fixture = job_begin_rank(rank, 4, 300);
        reports_add_samples(fixture, ALLREDUCE, 300, rank == 3 ? 20 : 700);
        job_end_rank(fixture, 1000);
    }
    CHECK_CONTAINS(RANKS(), "=> the others seem to wait for rank 3 on node: it spent 20.0 ms in "
                            "MPI, and the mean is 530 ms");
}

TEST(ranks_that_take_turns_at_being_slow_are_told_apart_in_one_phase)
{
    for (uint32_t rank = 0; rank < 2; rank++) {
        struct fixture *fixture = job_begin_rank(rank, 2, 0);
        reports_add_samples(fixture, rank == 0 ? "main;relax" : ALLREDUCE, 0, 400);
        reports_add_samples(fixture, rank == 1 ? "main;relax" : ALLREDUCE, 400, 400);
        job_end_rank(fixture, 800);
    }
    CHECK_CONTAINS(RANKS(), "=> no rank stands out, but they spend 50.0% of their CPU time in MPI");
    CHECK_CONTAINS(REPORT("--view", "ranks", "--from", "400ms").out,
                   "rank 1 on node worked 400 ms");
}

TEST(ranks_that_yield_as_they_wait_are_not_taken_for_busy)
{
    for (uint32_t rank = 0; rank < 4; rank++) {
        struct fixture *fixture = job_begin_rank(rank, 4, rank == 2 ? 1000 : 100);
        if (rank != 2)
            reports_add_samples(fixture, ALLREDUCE ";libc.so.6!sched_yield", 100, 50);
        reports_set_times(fixture, 1000, rank == 2 ? 1000 : 150, rank == 2 ? 0 : 850);
        fixture_finish(fixture);
    }
    const char *text = SUMMARY();
    CHECK_CONTAINS(text, "rank 2 on node worked 1.00 s, and the mean is 325 ms");
    CHECK_CONTAINS(text, "may be waiting: the MPI or OpenMP runtime spins on sched_yield");
}
