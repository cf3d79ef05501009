/* What a lost chunk takes is neither passed off as exact nor blamed on the program. */
#include "gpu_counter_fixture.h"
#include "reports.h"
#include "slice_fixture.h"

#define ESTIMATES "select name, value, low, status, flags from t"

/* Writes two chunks with 500 samples and 100 faults each, and then garbles the first of them
 * and the copies. The definitions before them stay. */
static void finish_with_damage(struct fixture *fixture, const char *path)
{
    fixture_event(fixture, "faults", NULL, NULL, NULL);
    fixture_metric(fixture, NULL,
                   (struct fixture_metric){.name = "twice", .formula = "2 * faults"});
    fixture_flush(fixture);
    size_t start;
    (void)test_read_file(path, &start);
    for (uint64_t half = 0; half < 2; half++) {
        reports_add_samples(fixture, "main;solve", half * 500, 500);
        fixture_reading(fixture, "faults", half * 500 * MILLISECOND, 500 * MILLISECOND, 100, 1, 1);
        fixture_flush(fixture);
    }
    size_t copies;
    (void)test_read_file(path, &copies);
    reports_set_times(fixture, 1000, 1000, 0);
    fixture_finish(fixture);
    size_t size;
    const char *original = test_read_file(path, &size);
    char *bytes = memcpy(test_keep(malloc(size)), original, size);
    bytes[start] = bytes[copies] = 0;
    test_write_bytes(path, bytes, size);
}

TEST(a_lost_chunk_leaves_no_exact_count_and_no_advice_on_sampling)
{
    finish_with_damage(fixture_begin("run"), "run/capture.skopa");
    CHECK_TEXT(REPORT_QUERY(ESTIMATES, "--view", "counters"), "faults|100||estimated|partial\n");
    CHECK_TEXT(REPORT_QUERY(ESTIMATES, "--view", "metrics"), "twice|200||estimated|partial\n");
    const char *text = SUMMARY();
    CHECK_CONTAINS(text, "~100  the capture is damaged, so counts may be missing\n");
    CHECK_CONTAINS(text, "50.0% of the CPU time is in no sample\n  That includes any samples in");
    CHECK_CONTAINS(text, "outer functions are too low\n  That includes any whose outer frames");
}

TEST(a_lost_chunk_in_one_rank_makes_the_count_of_the_job_partial)
{
    finish_with_damage(fixture_begin_rank("run", 0, 2, 0), "run/rank-0/capture.skopa");
    struct fixture *whole = fixture_begin_rank("run", 1, 2, 0);
    fixture_reading(whole, "faults", 0, MILLISECOND, 30, 1, 1);
    fixture_finish(whole);
    CHECK_TEXT(REPORT_QUERY(ESTIMATES, "--view", "counters"), "faults|130||estimated|partial\n");
}

TEST(a_lost_chunk_leaves_no_exact_gpu_counter)
{
    struct fixture *fixture = fixture_begin_gpu_counters();
    finish_with_damage(fixture, "run/capture.skopa");
    CHECK_TEXT(REPORT_QUERY("select name, mean, low, status, reason like '%damaged%' from t"
                            " where kernel = 'relu' and name in ('HIT', 'WAVES')",
                            "--view", "gpu-counters"),
               "HIT|0||estimated|1\nWAVES|||missing|1\n");
}
