/* Counters and metrics from slices whose answers can be worked out by hand. */
#include "reports.h"
#include "slice_fixture.h"

#define METRICS(sql) REPORT_QUERY(sql, "--view", "metrics")
#define COUNTERS(sql) REPORT_QUERY(sql, "--view", "counters")

static void add_formula(struct fixture *fixture, const char *name, const char *formula)
{
    fixture_metric(fixture, "v1", (struct fixture_metric){name, .formula = formula});
}

/* Each slice has 1,000,000 cycles. Group 0 counts 2,000,000 of a and 500,000 of b; group 1 counts
 * 100,000 of c and none of d. */
static struct fixture *begin_two_groups(uint64_t turns)
{
    struct fixture *fixture = fixture_begin("run");
    fixture_group(fixture, "v1", 0, "cycles a b");
    fixture_group(fixture, "v1", 1, "cycles c d");
    for (uint64_t turn = 0; turn < turns; turn++)
        fixture_slice(fixture,
                      (struct fixture_slice){
                          turn, turn % 2, turn / 2,
                          .counts = {1000000, turn % 2 ? 100000 : 2000000, turn % 2 ? 0 : 500000}});
    reports_set_times(fixture, turns * 10, 1, 1);
    return fixture;
}

TEST(an_event_is_exact_only_if_every_group_counts_it)
{
    fixture_finish(begin_two_groups(200));
    CHECK_TEXT(COUNTERS("select name, value, coverage, status, core from t"),
               "cycles|200000000|1|exact|v1\na|400000000|0.5|estimated|v1\n"
               "b|100000000|0.5|estimated|v1\nc|20000000|0.5|estimated|v1\nd|0|0.5|estimated|v1\n");
    CHECK_TEXT(COUNTERS("select low, high + 0 between 3 and 8 from t where name = 'd'"), "0|1\n");
    CHECK_CONTAINS(REPORT("--view", "counters").out, ", from 50.0% of the time\n");
}

TEST(a_metric_wider_than_a_group_says_that_it_is_combined)
{
    struct fixture *fixture = begin_two_groups(200);
    add_formula(fixture, "narrow", "B / A");
    add_formula(fixture, "wide", "b / a * c / cycles");
    add_formula(fixture, "whole", "cycles / 1000");
    fixture_finish(fixture);
    CHECK_TEXT(
        METRICS("select name, round(value, 9), low + 0 < value + 0, status, flags from t"),
        "narrow|0.25|1|estimated|\nwide|0.025|1|estimated|combined\nwhole|200000.0|0|exact|\n");
    CHECK_CONTAINS(METRICS("select reason from t"), "put together from 2 groups");
}

TEST(a_ratio_comes_from_the_groups_that_hold_both_its_events)
{
    struct fixture *fixture = fixture_begin("run");
    fixture_group(fixture, "v1", 0, "cycles x retired");
    fixture_group(fixture, "v1", 1, "cycles retired issued");
    add_formula(fixture, "alone", "retired / issued");
    add_formula(fixture, "inside", "x / cycles * (retired / issued)");
    for (uint64_t turn = 0; turn < 20; turn++)
        fixture_slice(fixture, (struct fixture_slice){
                                   turn, turn % 2, turn / 2,
                                   .counts = {1000, turn % 2 ? 300 : 2000, turn % 2 ? 400 : 9000}});
    fixture_finish(fixture);
    CHECK_TEXT(METRICS("select round(value, 9) from t"), "0.75\n1.5\n");
}

TEST(a_group_whose_turns_had_no_cycles_gives_missing_and_not_zeros)
{
    struct fixture *fixture = begin_two_groups(1);
    fixture_slice(fixture, (struct fixture_slice){.turn = 1, .group = 1});
    fixture_finish(fixture);
    CHECK_TEXT(COUNTERS("select name, value, status from t where name in ('cycles', 'c')"),
               "cycles|1000000|exact\nc||missing\n");
    CHECK_CONTAINS(COUNTERS("select reason from t"), "none of the program's cycles");
}

TEST(a_short_run_has_no_zeros_and_no_sure_values)
{
    struct fixture *fixture = begin_two_groups(1);
    add_formula(fixture, "unseen", "c / cycles");
    fixture_finish(fixture);
    CHECK_TEXT(
        METRICS("select value, coverage, status, reason from t"),
        "|0|missing|its group had no turn in the 10.0 ms that were counted; a run of 60.0 ms "
        "would have covered it\n");
    SUCCEED(RUN("rm", "-r", "run"));
    fixture = begin_two_groups(4);
    add_formula(fixture, "thin", "c / cycles");
    fixture_abandon(fixture);
    CHECK_TEXT(METRICS("select value, low, high, status, flags from t"),
               "0.1|||estimated|few_slices\n");
    CHECK_CONTAINS(REPORT("--view", "metrics").out, "~0.100  too few slices for an interval");
}

TEST(a_missing_metric_names_its_cause)
{
    struct fixture *fixture = begin_two_groups(20);
    fixture_refusal(fixture, "v1", "b", "it does not count here");
    fixture_group(fixture, "v1", 2, "cycles e");
    fixture_slice(fixture, (struct fixture_slice){20, 2, 10, .is_off = true});
    add_formula(fixture, "refused", "e / b");
    add_formula(fixture, "zero", "a / (2 * d)");
    add_formula(fixture, "unknown", "a / nonesuch");
    add_formula(fixture, "broken", "a +");
    add_formula(fixture, "starved", "e");
    fixture_metric(fixture, "v1",
                   (struct fixture_metric){"absent", .reason = "it does not count here"});
    fixture_finish(fixture);
    CHECK_TEXT(METRICS("select distinct value, low, status from t"), "||missing\n");
    const char *text = REPORT("--view", "metrics").out;
    CHECK_TEXT(METRICS("select reason from t limit 1"), "b: it does not count here\n");
    CHECK_CONTAINS(text, "missing refused (needs b), absent: it does not count here\n");
    CHECK_CONTAINS(text, "missing zero: it divides by d, which was zero\n");
    CHECK_CONTAINS(text, "missing unknown: nonesuch was not counted\n");
    CHECK_CONTAINS(text, "missing broken: its formula cannot be read");
    CHECK_CONTAINS(text, "missing starved: its group never counted");
}

TEST(an_impossible_value_is_flagged_and_kept)
{
    struct fixture *fixture = begin_two_groups(20);
    fixture_metric(fixture, "v1", (struct fixture_metric){"over", "100 * a / cycles", .unit = "%"});
    fixture_metric(fixture, "v1", (struct fixture_metric){"under", "-100 * b / a", .unit = "%"});
    fixture_finish(fixture);
    CHECK_TEXT(METRICS("select value, flags from t"), "200|out_of_range\n-25|out_of_range\n");
    CHECK_CONTAINS(SUMMARY(), "note: over, under: outside the possible range\n");
}

TEST(an_impossible_value_without_an_interval_blames_no_event)
{
    struct fixture *fixture = begin_two_groups(4);
    fixture_metric(fixture, "v1", (struct fixture_metric){"over", "100 * a / cycles", .unit = "%"});
    fixture_finish(fixture);
    CHECK_CONTAINS(METRICS("select reason from t"), "it cannot be above 100\n");
}

TEST(a_value_that_max_holds_at_zero_does_not_look_sure)
{
    struct fixture *fixture = begin_two_groups(20);
    add_formula(fixture, "near", "max(0, c - 2000100)");
    add_formula(fixture, "far", "max(0, c - 3000000)");
    fixture_finish(fixture);
    CHECK_TEXT(METRICS("select value, low, high + 0 > 1000 from t"), "0|0|1\n0|0|0\n");
}

TEST(a_formula_may_name_a_reading)
{
    struct fixture *fixture = begin_two_groups(20);
    fixture_reading(fixture, "task-clock", 0, 200 * MILLISECOND, 10000000, 500, 500);
    add_formula(fixture, "ghz", "cycles / task-clock");
    fixture_finish(fixture);
    CHECK_TEXT(METRICS("select value, low, high, status from t"), "2|2|2|exact\n");
}

TEST(kinds_of_core_stay_apart)
{
    static const char *const cores[] = {"big", "little", "unused"};
    struct fixture *fixture = fixture_begin("run");
    for (uint64_t i = 0; i < 3; i++) {
        fixture_group(fixture, cores[i], i, "cycles instructions");
        fixture_metric(fixture, cores[i],
                       (struct fixture_metric){"ipc", .formula = "instructions / cycles"});
    }
    fixture_slice(fixture, (struct fixture_slice){0, 0, 0, .counts = {100, 300}});
    fixture_slice(fixture, (struct fixture_slice){0, 1, 0, .counts = {100, 50}});
    fixture_finish(fixture);
    CHECK_TEXT(METRICS("select core, value, status from t"),
               "big|3|exact\nlittle|0.5|exact\nunused||missing\n");
    CHECK_CONTAINS(REPORT("--view", "counters").out, "instructions on little");
}

TEST(a_window_takes_only_its_own_slices)
{
    fixture_finish(begin_two_groups(200));
    const char *sql = "select value, low, high, status from t where name = 'cycles'";
    CHECK_TEXT(REPORT_QUERY(sql, "--view", "counters", "--from", "1s", "--to", "1.2s"),
               "20000000|20000000|20000000|exact\n");
    CHECK_TEXT(REPORT_QUERY(sql, "--view", "counters", "--from", "1s", "--to", "1.205s"),
               "20500000|20000000|21000000|estimated\n");
}

TEST(a_slice_at_an_edge_of_the_selection_widens_the_interval)
{
    struct fixture *fixture = fixture_begin("run");
    fixture_group(fixture, "v1", 0, "cycles");
    fixture_slice(fixture, (struct fixture_slice){0, 0, 0, .counts = {100}});
    fixture_slice(fixture, (struct fixture_slice){1, 0, 1, {400}, .unselected = FIXTURE_SLICE / 4});
    fixture_finish(fixture);
    CHECK_TEXT(COUNTERS("select value, low, high, status from t"), "400|100|500|estimated\n");
}

/* Two slices, with room for nine between them. */
static const char *count_with_a_gap(const char *subject)
{
    SUCCEED(RUN("rm", "-rf", "run"));
    struct fixture *fixture = fixture_begin("run");
    fixture_group(fixture, "v1", 0, "cycles a");
    add_formula(fixture, "ratio", "a / cycles");
    fixture_slice(fixture, (struct fixture_slice){0, 0, 0, .counts = {100, 50}});
    fixture_slice(fixture, (struct fixture_slice){10, 0, 10, .counts = {100, 50}});
    fixture_loss(fixture, FIXTURE_SLICE, "arm-pmu", 2, "full", subject);
    fixture_finish(fixture);
    return COUNTERS("select value, high, coverage, status from t where name = 'cycles'");
}

TEST(lost_slices_make_a_total_unsure_and_leave_a_ratio_alone)
{
    CHECK_TEXT(count_with_a_gap(NULL), "200|400|0.5|estimated\n");
    CHECK_TEXT(count_with_a_gap("counters"), "200|400|0.5|estimated\n");
    CHECK_TEXT(METRICS("select round(low, 3), round(high, 3), status from t"),
               "0.5|0.5|estimated\n");
}

TEST(other_losses_leave_a_total_exact)
{
    CHECK_TEXT(count_with_a_gap("markers"), "200|200|1|exact\n");
    CHECK_TEXT(count_with_a_gap("counter samples"), "200|200|1|exact\n");
}

TEST(readings_that_the_kernel_rotated_get_an_interval)
{
    struct fixture *fixture = fixture_begin("run");
    uint64_t random = 1;
    uint64_t truth = 0;
    for (uint64_t i = 0; i < 300; i++) {
        uint64_t seen = 1000 + test_random(&random) % 1000;
        truth += seen + 1000 + test_random(&random) % 1000;
        fixture_reading(fixture, "misses", i * FIXTURE_SLICE, FIXTURE_SLICE, seen, 100, 50);
    }
    fixture_finish(fixture);
    CHECK_TEXT(COUNTERS(test_format(
                   "select %llu between low + 0 and high + 0, high - low < value * 0.06 from t",
                   (unsigned long long)truth)),
               "1|1\n");
}

TEST(a_run_with_no_metrics_says_how_to_get_them)
{
    fixture_finish(reports_begin_solver());
    CHECK_CONTAINS(REPORT("--view", "metrics").out, "skopa run -c topdown");
    CHECK_TEXT(REPORT("--view", "metrics", "--format", "json").out, "[]\n");
}
