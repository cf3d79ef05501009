/* The figures of the view `ranks`. */
#include "gpu_fixture.h"
#include "job.h"

TEST(a_rank_that_lacks_a_function_has_none_of_its_time)
{
    job_write_slow_rank("main;refine;libm.so.6!exp");
    CHECK_TEXT(SPREAD("kind = 'function'", "ranks"), "exp|0|225|900|2\nrelax|300|300|300|0\n");
    CHECK_TEXT(SPREAD("kind = 'function_total'", "ranks"),
               "exp|0|225|900|2\nrefine|0|225|900|2\nrelax|300|300|300|0\nmain|300|525|1200|2\n");
    CHECK_TEXT(SPREAD("kind = 'mpi_call'", "ranks"), "MPI_Allreduce|0|675|900|0\n");
    CHECK_TEXT(SPREAD("kind = 'load'", "ranks"), "work|300|525|1200|2\nMPI|0|675|900|0\n");
    CHECK_CONTAINS(REPORT("--view", "ranks", "--format", "json").out,
                   "{\"rank\": 2, \"host\": \"node\", \"state\": \"complete\", \"problem\": null, "
                   "\"wall_ns\": 1200000000, \"cpu_ns\": 1200000000, \"work_ns\": 1200000000, "
                   "\"mpi_ns\": 0, \"other_ns\": 0, \"gpu_ns\": null, \"samples\": 1200,");
}

TEST(a_stray_sample_does_not_come_before_an_even_function)
{
    job_end_rank(job_begin_rank(0, 2, 300), 301);
    struct fixture *fixture = job_begin_rank(1, 2, 300);
    reports_add_samples(fixture, "main;stray", 300, 2);
    job_end_rank(fixture, 302);
    CHECK_TEXT(SPREAD("kind = 'function'", "ranks"), "relax|300|300|300|0\nstray|0|1|2|1\n");
}

TEST(a_window_and_a_choice_of_ranks_narrow_the_comparison)
{
    job_write_slow_rank("main;refine");
    CHECK_TEXT(
        SPREAD("kind = 'function'", "ranks", "--ranks", "2-3", "--from", "200ms", "--to", "500ms"),
        "refine|0|100|200|2\nrelax|100|100|100|2\n");
    CHECK_LACKS(REPORT("--view", "ranks", "--ranks", "2").out, "=>");
}

TEST(recursion_counts_once_in_a_total)
{
    job_write_slow_rank("main;split;join;split;join;split");
    CHECK_TEXT(SPREAD("kind = 'function_total' AND name IN ('split', 'join')", "ranks"),
               "join|0|225|900|2\nsplit|0|225|900|2\n");
}

TEST(all_that_mpi_calls_is_its_own_but_for_a_callback)
{
    for (uint32_t rank = 0; rank < 2; rank++) {
        struct fixture *fixture = job_begin_rank(rank, 2, 0);
        reports_add_samples(fixture, "main;libmpi.so.40!MPI_Init;libhwloc.so.15!scan", 0, 40);
        reports_add_samples(fixture, "main;libmpi.so.40!MPI_Send;libc.so.6!memcpy", 40, 30);
        reports_add_samples(fixture, "main;libmpi.so.40!MPI_Reduce;combine", 70, 20);
        reports_add_samples(fixture, "main;libgomp.so.1!GOMP_barrier", 90, 10);
        job_end_rank(fixture, 100);
    }
    CHECK_TEXT(SPREAD("kind != 'function_total'", "ranks"),
               "work|20|20|20|0\nMPI|70|70|70|0\nother|10|10|10|0\ncombine|20|20|20|0\n"
               "MPI_Init|40|40|40|0\nMPI_Send|30|30|30|0\n");
}

TEST(kernels_and_regions_are_summed_within_each_rank)
{
    for (uint32_t rank = 0; rank < 3; rank++) {
        struct fixture *fixture = job_begin_rank(rank, 3, 0);
        fixture_gpu(fixture, 0);
        for (uint64_t i = 0; i <= rank; i++) {
            FIXTURE_KERNEL(fixture, "gemm", i * 100 * MILLISECOND, 100 * MILLISECOND);
            fixture_region(fixture, "step", i * 100 * MILLISECOND, 10 * MILLISECOND);
        }
        if (rank == 1)
            fixture_region(fixture, "checkpoint", 0, 90 * MILLISECOND);
        job_end_rank(fixture, 300);
    }
    CHECK_TEXT(SPREAD("1", "ranks"), "kernels|100|200|300|2\ngemm|100|200|300|2\n"
                                     "checkpoint|0|30|90|1\nstep|10|20|30|2\n");
    CHECK_CONTAINS(RANKS(),
                   "=> load imbalance of 33.3%: rank 2 on node ran kernels for 300 ms, and "
                   "the mean is 200 ms; the excess is in gemm (300 ms, mean 200 ms); even "
                   "shares would save up to 100 ms\n");
}

TEST(ranks_that_are_missing_cut_short_or_not_sampled_do_not_lower_the_least)
{
    job_end_rank(job_begin_rank(0, 7, 100), 200);
    job_end_rank(job_begin_rank(1, 7, 120), 200);
    fixture_abandon(job_begin_rank(2, 7, 10));
    job_end_rank(job_begin_rank(4, 7, 0), 200);
    struct fixture *killed = job_begin_rank(5, 7, 130);
    encoder_fact(killed->encoder, "signal", "SIGKILL");
    job_end_rank(killed, 130);
    CHECK_TEXT(SPREAD("name IN ('work', 'relax') AND kind != 'function_total'", "ranks"),
               "work|100|110|130|5\nrelax|100|110|130|5\n");
    const char *text = RANKS();
    CHECK_CONTAINS(text, "note: 2 of 5 ranks were cut short, and min and mean are of the others\n");
    CHECK_CONTAINS(text, "killed: SIGKILL\n");
    CHECK_CONTAINS(SUMMARY(), "\n  5 of 7 ranks on node; rank 5 killed by SIGKILL; rank 2 "
                              "incomplete; ranks 3,6 missing\n");
}

TEST(the_rank_whose_exit_status_ended_the_job_is_named)
{
    for (uint32_t rank = 0; rank < 3; rank++) {
        struct fixture *fixture = job_begin_rank(rank, 3, 100);
        reports_set_times(fixture, 100, 100, 0);
        encoder_number_fact(fixture->encoder, "exit_status", rank == 1 ? 7 : 143);
        if (rank != 1)
            encoder_fact(fixture->encoder, "signal", "SIGTERM");
        fixture_finish(fixture);
    }
    CHECK_CONTAINS(SUMMARY(), "; rank 1 failed with exit status 7; ranks 0,2 killed by SIGTERM\n");
    CHECK_CONTAINS(RANKS(), "failed: exit status 7\n");
}

TEST(ranks_that_were_all_killed_are_compared_with_a_warning)
{
    for (uint32_t rank = 0; rank < 3; rank++)
        fixture_abandon(job_begin_rank(rank, 3, rank == 1 ? 700 : 100));
    const char *text = RANKS();
    CHECK_CONTAINS(text, "rank 1 on node worked 700 ms, and the mean is 300 ms");
    CHECK_CONTAINS(text, "3 of 3 ranks were cut short, and min and mean include them");
}

TEST(of_many_ranks_the_extreme_ones_are_listed)
{
    for (uint32_t rank = 0; rank < 40; rank++)
        job_end_rank(job_begin_rank(rank, 40, rank == 17 ? 90 : rank == 30 ? 10 : 50), 100);
    const char *text = REPORT("--view", "ranks", "--limit", "4").out;
    CHECK_CONTAINS(text, "    17  100 ms  100 ms  90.0 ms  0 ns  10.0 ms  node  complete\n"
                         "     0  100 ms  100 ms  50.0 ms  0 ns  50.0 ms  node  complete\n"
                         "     1  100 ms  100 ms  50.0 ms  0 ns  50.0 ms  node  complete\n"
                         "    30  100 ms  100 ms  10.0 ms  0 ns  90.0 ms  node  complete\n"
                         "  and 36 more;");
    CHECK_CONTAINS(text, "  50.0 ms  60.0 ms     38  #############################\n");
    CHECK_CONTAINS(text, "  80.0 ms  90.0 ms      1  #\n");
}

TEST(the_view_says_how_to_get_a_job)
{
    fixture_finish(reports_begin_solver());
    struct outcome plain = SKOPA("report", "run", "--view", "ranks");
    CHECK_EQUAL(plain.status, 1);
    CHECK_CONTAINS(plain.err, "mpirun skopa run -o DIR -- PROGRAM");
    fixture_finish(fixture_begin_rank("job", 0, 2, 0));
    CHECK_CONTAINS(SKOPA("report", "job/rank-0", "--view", "ranks").err, "Give the job's folder");
}

/* The rusage of each is 100 ms. */
TEST(a_ranks_cpu_time_holds_the_children_that_nobody_waited_for)
{
    for (uint32_t rank = 0; rank < 2; rank++) {
        struct fixture *fixture = job_begin_rank(rank, 2, rank ? 400 : 100);
        fixture_cpu_time(fixture, 0, 400 * MILLISECOND, (rank ? 450 : 102) * MILLISECOND);
        job_end_rank(fixture, 100);
    }
    const char *json = REPORT("--view", "ranks", "--format", "json").out;
    CHECK_CONTAINS(
        json, "\"cpu_ns\": 100000000, \"work_ns\": 100000000, \"mpi_ns\": 0, \"other_ns\": 0,");
    CHECK_CONTAINS(
        json,
        "\"cpu_ns\": 450000000, \"work_ns\": 400000000, \"mpi_ns\": 0, \"other_ns\": 50000000,");
}

TEST(a_mean_over_the_ranks_is_whole_nanoseconds)
{
    for (uint32_t rank = 0; rank < 3; rank++)
        job_end_rank(job_begin_rank(rank, 3, rank ? 100 : 300), 300);
    CHECK_TEXT(REPORT_QUERY("select mean_ns from t where name = 'work'", "--view", "ranks"),
               "166666667\n");
}
