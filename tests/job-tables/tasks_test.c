/* A job's processes, threads and records, where every rank has the same pid. */
#include "gpu_fixture.h"
#include "job.h"
#include "states.h"

/* Ranks 0 and 2 of three. Each works 100 ms for each of its number plus 1, in a region. */
static void write_job(bool kills_last)
{
    for (uint32_t rank = 0; rank < 3; rank += 2) {
        struct fixture *fixture = job_begin_rank(rank, 3, rank ? "b" : "a", 10 * (uint64_t)rank);
        uint64_t work = 100 * (uint64_t)(rank + 1);
        fixture_process(fixture, 7, 1, "app", "./app");
        skopa_track_id thread = fixture_thread(fixture, 7, 8, "worker");
        encoder_fact(fixture->encoder, "threads.method", "perf");
        states_add(fixture, thread, 0, test_format("0:%u w50", (unsigned)work));
        states_add_sample(fixture, thread, 5, "main;solve", work - 10);
        fixture_region(fixture, "step", 0, MS(work));
        fixture_cpu_time(fixture, 0, MS(1000), MS(work));
        fixture_loss(fixture, 0, "pcsample", 1 + rank, "full", NULL);
        if (rank == 2 && kills_last) {
            fixture_flush(fixture);
            fixture_abandon(fixture);
            return;
        }
        reports_set_times(fixture, 1000, work - 4, 4);
        fixture_finish(fixture);
    }
}

TEST(whatever_names_a_process_names_its_rank)
{
    write_job(false);
    job_export();
    CHECK_TEXT(QUERY("select m.name from sqlite_master m, pragma_table_info(m.name) c group by 1 "
                     "having sum(c.name = 'pid') > sum(c.name = 'rank')"),
               "");
    CHECK_TEXT(
        QUERY("select rank, host, time_ns / 1000000, weight_ns / 1000000 from samples join threads "
              "using (rank, pid, tid) join ranks using (rank)"),
        "0|a|5|90\n2|b|25|290");
    CHECK_TEXT(QUERY("select rank, track, count from losses"), "0||1\n2||3");
    CHECK_TEXT(
        job_query_csv(test_read_file("out/csv/processes.csv", NULL), "select rank, pid from t"),
        "0|7\n2|7");
    CHECK_TEXT(QUERY("select rank, work_ns / 1000000 from rank_totals"), "0|90\n1|\n2|290");
    CHECK_TEXT(QUERY("select slowest_rank from rank_spread where name = 'step'"), "2");
}

TEST(threads_and_regions_of_equal_pids_stay_apart)
{
    write_job(false);
    CHECK_TEXT(VIEW_QUERY("select rank, tid, running_ns / 1000000 from t", "--view", "threads"),
               "2|8|300\n0|8|100");
    CHECK_CONTAINS(THREADS_VIEW(), "rank  pid  tid  thread");
    CHECK_TEXT(VIEW_QUERY("select count, total_ns / 1000000, self_ns / 1000000 from t", "--view",
                          "regions"),
               "2|400|400");
    CHECK_TEXT(VIEW_QUERY("select self_ns / 1000000, samples from t", "--view", "region-functions"),
               "380|2");
}

TEST(the_table_of_ranks_tells_who_is_missing_or_cut_short)
{
    write_job(true);
    job_export();
    CHECK_TEXT(
        QUERY(
            "select rank, state, problem is null, start_ns, host, exit_status, user_ns from ranks"),
        "0|complete|1|0|a|0|96000000\n1|missing|0||||\n2|incomplete|0|20000000|b||");
}

TEST(a_killed_ranks_cpu_time_still_counts)
{
    write_job(true);
    CHECK_TEXT(
        VIEW_QUERY("select cast(sum(self_ns) as int) / 1000000 from t", "--view", "functions"),
        "400");
}

TEST(a_loss_says_whose_it_is)
{
    write_job(false);
    CHECK_CONTAINS(SUMMARY(), "4 records of 2 ranks were lost: full");
    CHECK_CONTAINS(REPORT("--ranks", "2").out, "3 records of rank 2 were lost: full");
}

TEST(a_vendors_field_called_rank_has_one_name_in_a_run_and_in_a_job)
{
    static const skopa_field fields[] = {{"rank", NULL, SKOPA_TYPE_UNSIGNED, SKOPA_ROLE_NONE, 0}};
    static const skopa_schema schema = SKOPA_SCHEMA("ranks", SKOPA_SHAPE_INSTANT, fields);
    struct fixture *fixture = job_begin_rank(0, 1, "a", 0);
    fixture_record(fixture, &schema, 0, 0, FIXTURE_VALUES({42}));
    fixture_finish(fixture);
    job_export();
    CHECK_TEXT(QUERY("select plugin_rank, rank from plugin_ranks"), "42|0");
    SUCCEED(SKOPA("export", "run/rank-0", "-e", "sqlite"));
    CHECK_TEXT(process_query("run/rank-0/profile.sqlite", "select * from plugin_ranks"), "0||||42");
}
