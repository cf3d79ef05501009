/* The SQL that ships with skopa, on jobs whose answers are known. */
#include "engine.h"
#include "gpu_fixture.h"

static void export(const char *job)
{
    SUCCEED(SKOPA("export", job, "-e", "dataset"));
}

/* Several in one start of the engine, which takes Spark long. */
static const char *questions(const char *const *names)
{
    const char *sql = "";
    for (; *names; names++) {
        const char *path = test_stage(test_format("share/skopa/sql/%s.sql", *names));
        sql = test_format("%s%s", sql, test_read_file(path, NULL));
    }
    return sql;
}

TEST(the_questions_name_the_slow_rank_and_its_function)
{
    job_write("job", 4);
    export("job");
    const char *rows = engine_ask("job", questions(ARGUMENTS("imbalance", "ranks", "lines",
                                                             "stacks", "functions", "missing")));
    CHECK(strstr(rows, "refine|app|0|2000000|8000000|2|6000000\n") == rows);
    CHECK_CONTAINS(rows, "\nrelax|app|3000000|3000000|3000000|0|0\n");
    CHECK_CONTAINS(rows, "\n2|node|1|NULL|12000000|11000000|0\n"
                         "0|node|1|NULL|12000000|3000000|8000000\n");
    CHECK_CONTAINS(rows, "\nrelax|app|app.c|5|12000000|4\nrefine|app|app.c|6|8000000|1\n");
    CHECK_CONTAINS(rows, "|relax|5|main|12000000|4|3000000|0\n");
    CHECK_CONTAINS(rows, "\nrelax|app|12000000|12000000|12|4\nrefine|app|8000000|8000000|8|1\n");
    CHECK_LACKS(rows, "absent");
}

TEST(kernels_regions_and_losses_add_up_over_the_ranks_that_have_them)
{
    for (uint32_t rank = 0; rank < 3; rank++) {
        struct fixture *fixture = job_begin_rank("job", rank, 3);
        for (uint64_t i = 0; i < rank; i++) {
            FIXTURE_KERNEL(fixture, "gemm", .start = i * 1000, .duration = UINT64_C(100) * rank);
            fixture_region(fixture, "step", i * 1000, UINT64_C(300) * rank);
            fixture_loss(fixture, i, "markers", 5, "full", NULL);
        }
        fixture_finish(fixture);
    }
    export("job");
    CHECK_TEXT(engine_ask("job", questions(ARGUMENTS("kernels", "regions", "losses"))),
               "gemm|3|500|100|200|2|250|400|2\n"
               "step|roctx|3|0|1500|300|600|2|750|1200|2\n"
               "markers|full|15|2|1\n");
}

TEST(missing_and_killed_ranks_are_named_and_do_not_drag_the_minimum)
{
    fixture_finish(job_begin_rank("job", 2, 7));
    fixture_finish(job_begin_rank("job", 3, 7));
    struct fixture *killed = fixture_begin_rank("job", 4, 7, 0);
    fixture_sample(killed, fixture_thread(killed, 7, 8, "app"), 0, "main;relax", 1);
    fixture_abandon(killed);
    fixture_finish(job_begin_rank("job", 5, 7));
    test_write_file("job/rank-5/capture.skopa", "this is no capture at all");
    struct outcome outcome = SUCCEED(SKOPA("export", "job", "-e", "dataset"));
    CHECK_CONTAINS(outcome.err, "there is no capture to read for ranks 0-1,5-6\n");
    CHECK_CONTAINS(outcome.err, "there is only a part of rank 4\n");
    const char *rows = engine_ask("job", questions(ARGUMENTS("missing", "imbalance")));
    CHECK(strstr(rows, "0|1|absent\n4|4|incomplete\n5|6|absent\n") == rows);
    CHECK_CONTAINS(rows, "\nrelax|app|3000000|3000000|3000000|2|0\n");
}

/* The report's function, module, self_ns, total_ns and samples. */
static const char *report_totals(const char *job)
{
    test_write_file("report.csv", SUCCEED(SKOPA("report", job, "--view", "functions", "--format",
                                                "csv", "--limit", "0"))
                                      .out);
    const char *query = "SELECT function, nullif(module, ''), self_ns, total_ns, "
                        "nullif(samples, '') FROM r ORDER BY 1, 2";
    return SUCCEED(RUN("sqlite3", "-nullvalue", "NULL", ":memory:", ".import --csv report.csv r",
                       query))
        .out;
}

#define TOTALS                                                                                     \
    "SELECT function, module, sum(self_ns), sum(total_ns), sum(samples) FROM functions "           \
    "GROUP BY 1, 2 ORDER BY 1, 2 NULLS FIRST;"

/* Rank 0's samples leave nothing of its CPU time for the kernel, and rank 1's leave 7 ms. */
TEST(a_jobs_kernel_and_unsampled_time_are_the_sums_of_its_ranks)
{
    process_needs("sqlite3");
    for (uint32_t rank = 0; rank < 2; rank++) {
        struct fixture *fixture = fixture_begin_rank("job", rank, 2, 0);
        fixture_sample(fixture, fixture_thread(fixture, 7, 8, "app"), 0, "main",
                       (rank ? 5 : 13) * MILLISECOND);
        encoder_number_fact(fixture->encoder, "user_ns", 10 * MILLISECOND);
        encoder_number_fact(fixture->encoder, "kernel_ns", 2 * MILLISECOND);
        fixture_finish(fixture);
    }
    export("job");
    const char *expected = "[kernel]|NULL|2000000|2000000|NULL\n"
                           "[unsampled]|NULL|5000000|5000000|NULL\n"
                           "main|app|18000000|18000000|2\n";
    CHECK_TEXT(report_totals("job"), expected);
    CHECK_TEXT(engine_ask("job", TOTALS), expected);
}

TEST(a_recorded_job_and_its_parquet_copy_have_the_totals_of_the_report)
{
    process_needs("sqlite3");
    struct process ranks[3];
    for (int i = 0; i < 3; i++)
        ranks[i] = process_start(ARGUMENTS("env", test_format("PMI_RANK=%d", i), "PMI_SIZE=3",
                                           test_stage("bin/skopa"), "run", "-c", "hotspots", "-o",
                                           "job", "-e", "dataset", "--", "sh", "-c",
                                           "i=0; while [ $i -lt 20000 ]; do i=$((i + 1)); done"));
    for (int i = 0; i < 3; i++)
        SUCCEED(process_wait(ranks[i]));
    CHECK(!test_exists("job/rank-1/dataset"));
    const char *expected = report_totals("job");
    CHECK_CONTAINS(expected, "|dash|");
    CHECK_TEXT(engine_ask("job", TOTALS), expected);
    SUCCEED(ENGINE("job", "--to-parquet", "copy"));
    CHECK(test_exists("copy/samples/rank=2") && !test_exists("spark-warehouse"));
    CHECK_TEXT(engine_ask("copy", TOTALS "SELECT count(*) FROM losses WHERE rank > 2; "
                                         "SELECT count(DISTINCT rank) FROM samples;"),
               test_format("%s0\n3\n", expected));
}

TEST(a_question_that_cannot_be_asked_says_why)
{
    job_write("job", 1);
    CHECK_CONTAINS(ENGINE("job", "ranks").err, "job holds no dataset\n  Make one: skopa export");
    export("job");
    CHECK_CONTAINS(ENGINE("job", "kernels").err, "the dataset has no table kernel_totals");
    CHECK_EQUAL(ENGINE("job", "kernel").status, 2);
    CHECK_CONTAINS(ENGINE("job", "--to-parquet", "job").err, "job exists");
    test_write_file("job/dataset/run/_columns", "key'}); text\n");
    CHECK_CONTAINS(ENGINE("job", "missing").err, "run/_columns is damaged");
}
