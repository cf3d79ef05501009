/* Each exporter on a disk that fails, and with too little memory. */
#include "sweep.h"

#include "gpu_fixture.h"

#define EXPORT(...) ARGUMENTS(test_stage("bin/skopa"), "export", "-q", "-o", FOLDER, __VA_ARGS__)

static const char *const exporters[] = {"perfetto", "html",      "csv",    "dataset", "pprof",
                                        "folded",   "callgraph", "sqlite", NULL};

static void write_capture(unsigned samples)
{
    struct fixture *fixture = fixture_begin("run");
    skopa_track_id thread = fixture_thread(fixture, 7, 8, "solver");
    for (uint64_t i = 0; i < samples; i++)
        fixture_sample(fixture, thread, 1000 * i, i % 3 ? "main;solve" : "main;libm.so.6!exp", 999);
    fixture_region(fixture, "step", 1000, 5000);
    fixture_event(fixture, "cycles", "", NULL, NULL);
    fixture_reading(fixture, "cycles", 0, 9000, 12345, 9000, 9000);
    (void)fixture_gpu(fixture, 0);
    fixture_launch(fixture, "hipLaunchKernel", 1500, 1);
    FIXTURE_KERNEL(fixture, "scale", .start = 2000, .duration = 1000, .call = 1);
    fixture_finish(fixture);
}

static void sweep_exporters(enum fault fault, unsigned points)
{
    sweep_needs(fault);
    write_capture(sweep_is_wide() && fault <= BAD_BLOCK ? 50000 : 10);
    for (const char *const *exporter = exporters; *exporter; exporter++)
        sweep(fault, points, EXPORT("run", "-e", *exporter), judge_export);
}

TEST(an_export_on_a_disk_that_fills_says_so_and_leaves_no_part)
{
    sweep_exporters(FULL_DISK, 2);
}

TEST(no_failed_write_close_or_rename_of_an_export_goes_unnoticed)
{
    sweep_exporters(BAD_BLOCK, 5);
}

TEST(an_export_that_runs_out_of_memory_says_so)
{
    sweep_exporters(NO_MEMORY, 2);
}

TEST(no_failed_allocation_changes_an_output)
{
    sweep_exporters(ONE_ALLOCATION, 4);
}

TEST(the_export_of_a_job_rank_by_rank_is_whole_or_absent)
{
    for (uint32_t rank = 0; rank < 2; rank++) {
        struct fixture *fixture = fixture_begin_rank("job", rank, 2, 0);
        fixture_sample(fixture, fixture_thread(fixture, 7, 8, "solver"), 1000, "main", 999);
        fixture_finish(fixture);
    }
    sweep(BAD_BLOCK, 4, EXPORT("job", "-e", "dataset"), judge_export);
    if (sweep_is_wide())
        sweep(ONE_ALLOCATION, 1, EXPORT("job", "-e", "dataset"), judge_export);
}

TEST(an_export_does_without_threads_and_names_the_limit_on_processes)
{
    sweep_needs(NO_TASKS);
    write_capture(50000);
    for (const char *const *exporter = ARGUMENTS("perfetto", "csv", "sqlite"); *exporter;
         exporter++)
        sweep(NO_TASKS, 10, EXPORT("run", "-e", *exporter), judge_export);
}

TEST(an_export_under_a_low_limit_is_whole_or_names_the_limit)
{
    write_capture(sweep_is_wide() ? 50000 : 10);
    for (const char *const *exporter = exporters; *exporter; exporter++) {
        sweep_limit(ADDRESS_SPACE(sweep_is_wide() ? 32u : 12u, 2), EXPORT("run", "-e", *exporter),
                    judge_export);
        sweep_limit(DESCRIPTORS(8, 1), EXPORT("run", "-e", *exporter), judge_export);
    }
}

static struct outcome export_database(uint64_t failing_call)
{
    return RUN(FAILING_CALLS, "profile.sqlite",
               test_format("%llu", (unsigned long long)failing_call), test_format("%d", EDQUOT),
               test_stage("bin/skopa"), "export", "run", "-e", "sqlite", "-o", FOLDER);
}

/* A network file system reports a failed write at the next close. The last three calls are that
 * one, SQLite's own, and the rename. */
TEST(a_database_whose_close_fails_is_not_put_in_place)
{
    sweep_needs(BAD_BLOCK);
    write_capture(10);
    SUCCEED(export_database(0));
    REQUIRE(remove(FOLDER "/profile.sqlite") == 0);
    struct outcome export = export_database(sweep_count_calls() - 2);
    CHECK_CONTAINS(test_read_file("failed", NULL), "close ");
    CHECK_EQUAL(export.status, 1);
    CHECK_CONTAINS(export.err, "cannot write " FOLDER "/profile.sqlite: disk quota exceeded");
    CHECK(!test_exists(FOLDER "/profile.sqlite"));
}
