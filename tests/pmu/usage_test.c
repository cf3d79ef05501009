/* Hardware metrics together with the rest of skopa: configs, other collectors, regions and views.
 */
#include "answers.h"

#define V1 "neoverse-v1"

static const char *fact(const char *key)
{
    return QUERY("SELECT value FROM run WHERE key = '%s'", key);
}

TEST(a_user_s_formula_is_counted_and_worked_out)
{
    PMU_RIG_USE(V1, "counters=2", "steady");
    SUCCEED(PROFILE("arm-pmu: {formulas: {traffic: (LD_SPEC + 2 * ST_SPEC) / L1D_CACHE}}", CREW,
                    "1", "0.2"));
    double truth = (pmu_rig_quantity(0, LOADS) + 2 * pmu_rig_quantity(0, STORES)) /
                   pmu_rig_quantity(0, L1D_ACCESSES);
    CHECK_BETWEEN(NUMBER("SELECT value FROM metrics WHERE name = 'traffic'"), 0.999 * truth,
                  1.001 * truth);
}

TEST(events_that_fit_the_pmu_are_exact)
{
    PMU_RIG_USE(V1, "counters=2");
    SUCCEED(PROFILE("arm-pmu: {metrics: [ipc]}", CREW, "2", "0.2"));
    double truth = pmu_rig_quantity(0, INSTRUCTIONS);
    CHECK_BETWEEN(NUMBER("SELECT value FROM counters WHERE name = 'INST_RETIRED'"), 0.999 * truth,
                  1.001 * truth);
    check_each("ipc", "status = 'exact' AND coverage = 1");
}

TEST(pcsample_leaves_the_pmu_to_a_collector_that_counts)
{
    PMU_RIG_USE(V1, "counters=2", "steady");
    SUCCEED(PROFILE("pcsample: {}", CREW, "1", "0.05"));
    CHECK_TEXT(fact("pcsample.event"), "cycles");
    SUCCEED(PROFILE("pcsample: {}, arm-pmu: {metrics: [l1d_cache_miss_ratio]}", CREW, "1", "0.2"));
    CHECK_TEXT(fact("pcsample.event"), "cpu-clock");
    CHECK(profile_seconds_in("toil") > 0.1);
    check_each("l1d_cache_miss_ratio", "status = 'exact'");
}

TEST(only_one_collector_owns_the_pmu)
{
    PMU_RIG_USE(V1, "counters=2", "steady");
    struct outcome outcome =
        SUCCEED(PROFILE("arm-pmu: {metrics: [l1d_cache_miss_ratio]}, "
                        "cpu-perf: {events: [branches, branch-misses, page-faults]}",
                        CREW, "1", "0.1"));
    check_each("l1d_cache_miss_ratio", "status = 'exact'");
    CHECK_CONTAINS(outcome.err, "arm-pmu has the hardware counters");
    CHECK_TEXT(QUERY("SELECT name FROM counters WHERE name LIKE 'branch%%' AND value NOT NULL"),
               "");
    CHECK_TEXT(QUERY("SELECT status FROM counters WHERE name = 'page-faults'"), "exact");
}

TEST(regions_keep_only_what_was_counted_inside_them)
{
    PMU_RIG_USE(V1, "steady");
    profile_configure("arm-pmu: {metrics: [topdown]}, markers: {}");
    test_write_file("profile.yaml",
                    test_format("%sregions: [solve]\n", test_read_file("profile.yaml", NULL)));
    SUCCEED(RUN(SKOPA_RUN, WORKLOAD("phases"), "regions"));
    check_steady_metrics(0, V1, LEVEL_1 SPECIFIED);
    double rate = pmu_rig_quantity(0, INSTRUCTIONS) / pmu_rig_task_time();
    CHECK(pmu_rig_task_time() > 0.45e9);
    CHECK_BETWEEN(NUMBER("SELECT value FROM counters WHERE name = 'INST_RETIRED'") / rate, 0.27e9,
                  0.4e9);
}

static void check_by_function(const char *method)
{
    PMU_RIG_USE(V1, "counters=2", "steady");
    SUCCEED(PROFILE(test_format("arm-pmu: {metrics: [frontend_bound, backend_bound, retiring, "
                                "bad_speculation, ipc], by_function: true, by_function_method: %s}",
                                method),
                    CREW, "2", "0.8"));
    static const char *const names[] = {"frontend_bound", "backend_bound", "retiring",
                                        "bad_speculation", "ipc"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        double truth = true_metric(0, names[i]);
        CHECK_BETWEEN(
            NUMBER("SELECT value FROM function_metrics WHERE function = 'toil' AND name = '%s'",
                   names[i]),
            0.99 * truth, 1.01 * truth);
    }
}

TEST(a_function_has_level_1_on_two_counters)
{
    check_by_function("auto");
}

TEST(a_function_has_level_1_without_inherited_sampling)
{
    check_by_function("threads");
}

TEST(the_time_that_a_counter_takes_to_set_up_does_not_shorten_the_sampling_period)
{
    PMU_RIG_USE(V1, "sluggish", "steady");
    SUCCEED(PROFILE("arm-pmu: {metrics: [ipc], by_function: true, by_function_method: threads}",
                    CREW, "1", "0.2"));
    double period = NUMBER("SELECT value FROM run WHERE key = 'arm-pmu.function_period_ns'") *
                    pmu_rig_quantity(0, CYCLES) / pmu_rig_task_time();
    /* A thread that has no lane yet stands for two periods. */
    CHECK_BETWEEN(NUMBER("SELECT max(weight) FROM counter_samples") / 2, 0.99 * period,
                  1.01 * period);
}

TEST(a_pmu_that_cannot_sample_still_counts)
{
    PMU_RIG_USE(V1, "no-interrupt", "steady");
    CHECK_CONTAINS(run_crew("topdown", 1, 0.25).err, "by function");
    check_steady_metrics(0, V1, LEVEL_1 SPECIFIED);
}

static const char *view_of(const char *bottleneck)
{
    PMU_RIG_USE(V1, bottleneck);
    run_crew_for_intervals(1, 0.5);
    return SUCCEED(SKOPA("report", "--view", "metrics", "out")).out;
}

TEST(the_view_names_the_bottleneck)
{
    CHECK_CONTAINS(view_of(NULL), "bottleneck is backend_bound");
    CHECK_CONTAINS(view_of("frontend"), "bottleneck is frontend_bound");
}

TEST(the_view_names_no_bottleneck_when_two_tie)
{
    const char *view = view_of("tie");
    CHECK_CONTAINS(view, "no single bottleneck is sure");
    CHECK_LACKS(view, "the bottleneck is");
}
