/* A Neoverse V1 in a virtual machine: two counters, and other hardships. */
#include "answers.h"

#include <math.h>
#include <sys/resource.h>

#define V1 "neoverse-v1"
#define PROMISED LEVEL_1 SPECIFIED L2D_PAIR "cpi retired_ops_percent"
/* Time for every group of two to have had a turn. */
#define SECONDS 0.5

static int widest_group(void)
{
    return (int)NUMBER("SELECT max(position) + 1 FROM counter_groups");
}

/* One in twenty intervals is meant to miss, and many metrics share a group's luck. But the truth is
 * all but never as far away as three times the interval, nor is that wide enough to hide a fault.
 */
TEST(on_two_counters_most_intervals_hold_the_truth_and_none_is_far_off)
{
    PMU_RIG_USE(V1, "counters=2");
    run_crew_for_intervals(3, 3);
    check_each(PROMISED, "low <= value AND value <= high AND low < high AND status = 'estimated'");
    double count = 0, inside = 0, widths = 0;
    for (const struct metric *metric = read_metrics("low IS NOT NULL"); metric->name; metric++) {
        double truth = true_metric(0, metric->name);
        double reach = (metric->high - metric->low) / 2;
        test_check(fabs(metric->value - truth) <= 3 * reach, __FILE__, __LINE__,
                   "%s is %g to %g, and the truth %g", metric->name, metric->low, metric->high,
                   truth);
        count++;
        inside += metric->low <= truth && truth <= metric->high;
        widths += reach / truth;
    }
    CHECK_BETWEEN(inside / count, 0.6, 1);
    CHECK_BETWEEN(widths / count, 0, 0.2);
}

TEST(on_two_counters_wide_metrics_are_put_together_from_several_groups)
{
    PMU_RIG_USE(V1, "counters=2", "steady");
    run_crew("topdown", 1, SECONDS);
    check_steady_metrics(0, V1, PROMISED);
    check_each(ARM_NAMES, "1");
    check_each("retiring bad_speculation", "status = 'estimated' AND flags LIKE '%combined%'");
    check_each(SPECIFIED, "coalesce(flags, '') NOT LIKE '%combined%'");
    CHECK_EQUAL(widest_group(), 3);
    double instructions = pmu_rig_count(0, "INST_RETIRED");
    CHECK_BETWEEN(NUMBER("SELECT value FROM counters WHERE name = 'INST_RETIRED'"),
                  0.99 * instructions, 1.01 * instructions);
}

TEST(counters_that_others_hold_are_found_although_large_groups_open)
{
    PMU_RIG_USE(V1, "free=2", "steady");
    run_crew("topdown", 1, SECONDS);
    check_steady_metrics(0, V1, PROMISED);
    CHECK_EQUAL(widest_group(), 3);
}

TEST(events_that_need_the_same_counter_are_kept_apart)
{
    PMU_RIG_USE(V1, "restricted=L1D_CACHE", "restricted=L1D_CACHE_REFILL", "steady");
    run_crew("topdown", 1, 0.3);
    check_steady_metrics(0, V1, PROMISED);
    check_each("l1d_cache_miss_ratio", "flags LIKE '%combined%'");
}

TEST(a_silent_event_is_missing_and_so_are_its_metrics)
{
    PMU_RIG_USE(V1, "silent=L1D_CACHE_REFILL", "silent=STALL_SLOT_BACKEND", "steady");
    run_crew("topdown", 1, 0.3);
    CHECK_TEXT(QUERY("SELECT name, value FROM counters WHERE status = 'missing' AND reason LIKE "
                     "'%%does not count it%%' ORDER BY name"),
               "L1D_CACHE_REFILL|\nSTALL_SLOT_BACKEND|");
    check_each("l1d_cache_miss_ratio l1d_cache_mpki",
               "status = 'missing' AND reason LIKE '%L1D_CACHE_REFILL%'");
    check_each("backend_bound", "status = 'missing' AND reason LIKE '%STALL_SLOT_BACKEND%'");
    check_steady_metrics(0, V1, "ipc frontend_bound l2_cache_mpki");
}

static void check_nothing_is_claimed(const char *hardship, const char *reason)
{
    PMU_RIG_USE(V1, hardship);
    run_crew("topdown", 1, 0.05);
    check_each(PROMISED, test_format("value IS NULL AND reason LIKE '%%%s%%'", reason));
}

TEST(a_pmu_that_counts_almost_nothing_is_not_believed)
{
    check_nothing_is_claimed("feeble", "does not count it");
}

TEST(a_pmu_without_a_free_counter_says_so)
{
    check_nothing_is_claimed("free=0", "never gets a counter");
}

/* Turns so long that even a busy machine fits few into the run. */
TEST(a_run_of_10_ms_gives_missing_and_not_zeros)
{
    PMU_RIG_USE(V1, "counters=2", "steady");
    run_crew_once("topdown", "collectors: {arm-pmu: {slice: 100ms}}", 1, 0.01);
    check_each(ARM_NAMES, "1");
    check_steady_metrics(0, V1, "");
    CHECK(NUMBER("SELECT count(*) FROM metrics WHERE status = 'missing' AND reason LIKE '%%a run "
                 "of%%'") >= 10);
    CHECK_TEXT(QUERY("SELECT name FROM counters WHERE value = 0"), "");
}

TEST(many_threads_need_no_more_than_a_low_descriptor_limit)
{
    PMU_RIG_USE(V1, "counters=2", "steady");
    REQUIRE(setrlimit(RLIMIT_NOFILE, &(struct rlimit){180, 180}) == 0);
    run_crew("topdown", 200, 1.5);
    check_steady_metrics(0, V1, "ipc");
    CHECK_TEXT(QUERY("SELECT name FROM counters WHERE reason LIKE '%%descriptor%%'"), "");
}

TEST(with_too_few_descriptors_the_rest_is_missing_with_the_reason)
{
    PMU_RIG_USE(V1, "counters=2", "steady");
    REQUIRE(setrlimit(RLIMIT_NOFILE, &(struct rlimit){72, 72}) == 0);
    run_crew("topdown", 1, SECONDS);
    check_each(ARM_NAMES, "1");
    check_steady_metrics(0, V1, LEVEL_1);
    CHECK(NUMBER("SELECT count(*) FROM metrics WHERE reason LIKE '%%descriptor%%'") > 0);
}
