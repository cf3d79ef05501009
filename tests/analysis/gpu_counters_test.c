/* The view `gpu-counters`. */
#include "gpu_counter_fixture.h"
#include "reports.h"

#include <skopa/util/random.h>

#define VIEW "--view", "gpu-counters"
#define SERIALISED "note: kernels were serialised to read GPU counters"

TEST(a_kernels_gpu_counters_are_scaled_up_and_a_metric_is_a_ratio_of_sums)
{
    fixture_finish(fixture_begin_gpu_counters());
    /* WAVES: 2000 + t(1) * sqrt(half uncounted * variance 2e6 / 2 counted) = 10984.5. hit_rate is
     * 160 of 200: neither the mean of the two rates, nor with the HIT that had no MISS. */
    CHECK_TEXT(
        REPORT_QUERY(
            "select name, round(mean, 1), round(high), total, counted, dispatches,"
            " coverage, status from t where kernel = 'gemm' and name in ('hit_rate', 'WAVES')",
            VIEW),
        "hit_rate|80.0|100.0||2|4|0.5|estimated\nWAVES|2000.0|10984.0|8000|2|4|0.5|estimated\n");
    CHECK_TEXT(
        REPORT_QUERY("select name, mean, total, status, reason from t where kernel = 'relu'", VIEW),
        "hit_rate|||missing|it divides by a term of HIT and MISS, which was zero\n"
        "stall_rate|||missing|it needs STALLS: gfx90a lacks it\n"
        "HIT|0|0|exact|\nMISS|0|0|exact|\n"
        "WAVES|||missing|the counters take more passes than this kernel had counted "
        "dispatches; ask for fewer counters, or launch it more often\n"
        "STALLS|||missing|gfx90a lacks it\n");
    const char *text = REPORT(VIEW).out;
    CHECK_CONTAINS(text, "Counters per dispatch of gemm (4 on GPU 0)\n  hit_rate  ~80.0%  ");
    CHECK_CONTAINS(text, "~2,000  0 to 10,985, total ~8,000, from 2 of 4 dispatches\n");
    CHECK_CONTAINS(text, "  missing WAVES: the counters take more passes");
    CHECK_CONTAINS(REPORT(VIEW, "--format", "json").out, "\"kernel\": \"relu\"");
    CHECK_TEXT(REPORT_QUERY("select distinct kernel from t", VIEW, "--limit", "1"), "gemm\n");
    CHECK_TEXT(REPORT_QUERY("select mean, total, status from t where name = 'MISS'", VIEW, "--to",
                            "160ns"),
               "30|30|exact\n");
}

TEST(after_a_lost_chunk_no_gpu_counter_is_exact_or_has_an_interval)
{
    struct fixture *fixture = fixture_begin_gpu_counters();
    encoder_fact(fixture->encoder, "lost_chunks", "1");
    fixture_finish(fixture);
    CHECK_TEXT(REPORT_QUERY("select distinct status, low, coverage from t where mean != ''", VIEW),
               "estimated||\n");
    CHECK_CONTAINS(REPORT(VIEW).out, "~2,000  total ~8,000; some dispatches may be lost\n");
}

TEST(gpu_times_come_with_the_note_that_kernels_were_serialised)
{
    fixture_finish(fixture_begin_gpu_counters());
    CHECK_CONTAINS(REPORT(VIEW).out, SERIALISED);
    CHECK_CONTAINS(REPORT("--view", "kernels").out, SERIALISED);
    const char *summary = SUMMARY();
    CHECK_CONTAINS(summary, SERIALISED);
    CHECK_LACKS(summary, "was idle");
    CHECK_CONTAINS(summary, "Counters per dispatch of gemm");
    CHECK_CONTAINS(summary, "and 1 more kernel; skopa report RUN --view gpu-counters shows all\n");
    CHECK_CONTAINS(REPORT("--format", "json").out, "\"kernel_counters\": [");
    CHECK_CONTAINS(REPORT("--format", "csv").out, "kernel_counters,1,gemm,name,hit_rate");
}

TEST(the_interval_of_a_gpu_counter_or_metric_holds_the_truth_95_times_in_100)
{
    enum { KERNELS = 300, DISPATCHES = 30 };
    struct fixture *fixture = fixture_begin("run");
    fixture_gpu_event(fixture, 0, "ratio", NULL, "A / B", NULL);
    uint64_t draws = 0;
    for (unsigned i = 0; i < KERNELS; i++) {
        uint64_t values[DISPATCHES][2];
        unsigned sums[2] = {0};
        for (unsigned j = 0; j < DISPATCHES; j++) {
            values[j][1] = 1000 + skopa_random_at(1, draws++) % 1000;
            values[j][0] = values[j][1] / 2 + skopa_random_at(1, draws++) % 100;
            sums[0] += (unsigned)values[j][0];
            sums[1] += (unsigned)values[j][1];
        }
        /* The name carries the true mean of A, and the true ratio. */
        const char *name = test_format("%12f%12.9f %u", (double)sums[0] / DISPATCHES,
                                       (double)sums[0] / sums[1], i);
        for (unsigned j = 0; j < DISPATCHES; j++) {
            const struct fixture_work work = {
                .name = name, .start = draws++, .duration = 1, .call = j + 1};
            fixture_kernel(fixture, work);
            if (j % 2 == 0) {
                fixture_gpu_reading(fixture, work, "A", values[j][0]);
                fixture_gpu_reading(fixture, work, "B", values[j][1]);
            }
        }
    }
    fixture_finish(fixture);
    CHECK_TEXT(
        REPORT_QUERY("select name, count(*), avg(substr(kernel, iif(name = 'A', 1, 13), 12) + 0"
                     " between low + 0 and high + 0) between 0.91 and 0.985"
                     " from t where name != 'B' group by name",
                     VIEW),
        "A|300|1\nratio|300|1\n");
}

TEST(passes_in_step_with_the_program_are_told_by_the_durations)
{
    struct fixture *fixture = fixture_begin("run");
    for (uint64_t i = 1; i <= 10; i++) {
        const struct fixture_work work = {
            .name = "step", .start = 100 * i, .duration = i % 2 ? 90 : 10, .call = i};
        fixture_kernel(fixture, work);
        fixture_gpu_reading(fixture, work, i % 2 ? "A" : "B", 5);
    }
    fixture_finish(fixture);
    CHECK_CONTAINS(REPORT_QUERY("select reason from t where name = 'A'", VIEW),
                   "they lasted 1.8 times the mean");
    CHECK_CONTAINS(REPORT(VIEW).out, "from 5 of 10 dispatches; not typical ones");
}

TEST(lost_gpu_readings_are_given_as_a_cause_and_leave_gpu_work_undoubted)
{
    struct fixture *fixture = fixture_begin_gpu_counters();
    FIXTURE_KERNEL(fixture, "norm", 600, 50);
    fixture_loss(fixture, 600, "acme", 1, "kernels overlapped", "GPU counters");
    fixture_finish(fixture);
    CHECK_TEXT(
        REPORT_QUERY("select mean, coverage, reason from t where kernel = 'norm' and name = 'HIT'",
                     VIEW),
        "|0|no dispatch of this kernel was counted; its readings may be among the records that "
        "were lost\n");
    const char *summary = SUMMARY();
    CHECK_CONTAINS(summary,
                   "kernels overlapped\n  A kernel's counters are estimated from its other");
    CHECK_LACKS(summary, "lower bounds");
}

TEST(with_no_gpu_counters_the_view_says_why)
{
    struct fixture *fixture = fixture_begin("run");
    FIXTURE_KERNEL(fixture, "gemm", 100, 50);
    fixture_flush(fixture);
    CHECK_CONTAINS(REPORT(VIEW).out, "no GPU counters: none was asked for\n  Name some in");
    encoder_notice_about(fixture->encoder, "acme", "GPU counters",
                         &(skopa_error){.what = "there is no library", .remedy = "Install it."});
    fixture_finish(fixture);
    const char *reason =
        "No GPU counters were read\n  acme: there is no library\n    Install it.\n";
    CHECK_TEXT(REPORT(VIEW).out, reason);
    CHECK_CONTAINS(SUMMARY(), reason);
    CHECK_LACKS(SUMMARY(), "serialised");
    CHECK_CONTAINS(REPORT(VIEW, "--format", "csv").err, "there is no library");
}
