/* How often the 95% intervals hold the truth, over seeded simulated runs. What these print is the
 * table in docs/collectors/multiplexing.md. */
#include "counters/counters.h"
#include "counters/metrics.h"
#include "harness.h"
#include "simulation.h"

#include <math.h>
#include <stdio.h>

#define RUNS 60

struct score {
    double count;
    double held;
    double flagged;
    double held_or_flagged;
    double squared_errors; /* these two relative to the truth */
    double squared_halves;
};

struct scores {
    struct score counters;
    struct score metrics;
    struct score combined; /* the metrics that are wider than the PMU */
    struct score misses;   /* the counters that BURSTY has in bursts */
};

/* A missing interval holds nothing. */
static void mark(struct score *score, const struct estimate *estimate, double truth)
{
    bool holds = estimate->low <= truth && truth <= estimate->high;
    bool is_flagged = estimate->flags & ESTIMATE_BURSTY;
    score->count++;
    score->held += holds;
    score->flagged += is_flagged;
    score->held_or_flagged += holds || is_flagged;
    score->squared_errors += pow((estimate->value - truth) / truth, 2);
    if (!isnan(estimate->low))
        score->squared_halves += pow((estimate->high - estimate->low) / 2 / truth, 2);
}

static void mark_run(struct scores *scores, const struct simulation *simulation)
{
    struct counters counters;
    struct metrics metrics;
    skopa_error error;
    REQUIRE_OK(counters_build(&counters, &simulation->profile, &error), &error);
    REQUIRE_OK(metrics_build(&metrics, &simulation->profile, &error), &error);
    for (size_t i = 0; i < counters.list.count; i++) {
        mark(&scores->counters, &counters.list.items[i].estimate, simulation->truth[i]);
        if (i >= SIMULATION_FIRST_CACHE && i % 2 == 1)
            mark(&scores->misses, &counters.list.items[i].estimate, simulation->truth[i]);
    }
    for (size_t i = 0; i < metrics.list.count; i++) {
        const struct metric *metric = &metrics.list.items[i];
        double truth = simulation_true_metric(simulation, metric->definition->formula);
        mark(&scores->metrics, &metric->estimate, truth);
        if (metric->estimate.flags & ESTIMATE_COMBINED)
            mark(&scores->combined, &metric->estimate, truth);
    }
    counters_free(&counters);
    metrics_free(&metrics);
}

/* 1 for intervals just as wide as the errors call for. */
static double width(const struct score *score)
{
    return sqrt(score->squared_halves / score->squared_errors) / 1.96;
}

static struct scores simulate(struct scenario scenario)
{
    struct scores scores = {0};
    size_t groups = 0;
    for (uint64_t seed = 1; seed <= RUNS; seed++) {
        struct simulation simulation;
        simulation_run(&simulation, scenario, seed);
        mark_run(&scores, &simulation);
        groups = definitions_group_count(&simulation.profile.definitions);
        profile_free(&simulation.profile);
    }
    const struct score *metrics = &scores.metrics;
    printf("%zu groups, %g s: counters held %.1f%%; metrics held %.1f%%, error %.1f%%, width %.1f, "
           "flagged %.1f%%\n",
           groups, scenario.seconds, 100 * scores.counters.held / scores.counters.count,
           100 * metrics->held / metrics->count,
           100 * sqrt(metrics->squared_errors / metrics->count), width(metrics),
           100 * metrics->flagged / metrics->count);
    return scores;
}

static void check_workload(enum workload workload, double most_width, double most_flagged)
{
    const struct scenario scenarios[] = {
        {0.5, workload, false}, {2, workload, false}, {10, workload, false}, {2, workload, true}};
    struct score combined = {0};
    for (size_t i = 0; i < sizeof scenarios / sizeof *scenarios; i++) {
        struct scores scores = simulate(scenarios[i]);
        CHECK_BETWEEN(scores.counters.held / scores.counters.count, 0.9, 1);
        CHECK_BETWEEN(scores.metrics.held / scores.metrics.count, 0.9, 1);
        CHECK_BETWEEN(width(&scores.counters), 0.8, most_width);
        CHECK_BETWEEN(width(&scores.metrics), 0.8, most_width);
        /* In a run of a few rounds, a phase is no different from a burst. */
        if (workload == STEADY || scenarios[i].seconds >= 2)
            CHECK_BETWEEN(scores.metrics.flagged / scores.metrics.count, 0, most_flagged);
        combined.held += scores.combined.held;
        combined.count += scores.combined.count;
    }
    CHECK_BETWEEN(combined.held / combined.count, 0.9, 1);
}

TEST(intervals_hold_a_steady_program_and_flag_nothing)
{
    check_workload(STEADY, 1.6, 0);
}

TEST(intervals_hold_a_program_with_phases)
{
    check_workload(PHASED, 2.5, 0.02);
}

TEST(intervals_hold_a_program_in_step_with_the_slices)
{
    check_workload(LOCKED, 1.6, 0.02);
}

TEST(intervals_hold_a_program_in_step_with_the_rounds)
{
    check_workload(ROUND_LOCKED, 1.6, 0.02);
}

TEST(intervals_hold_a_program_whose_threads_come_and_go)
{
    check_workload(PARALLEL, 2.5, 0.02);
}

TEST(bursts_are_flagged_and_the_steady_events_beside_them_are_not)
{
    static const double lengths[] = {0.5, 2, 10};
    struct scores scores;
    for (size_t i = 0; i < sizeof lengths / sizeof *lengths; i++) {
        scores = simulate((struct scenario){lengths[i], BURSTY, false});
        const struct score *misses = &scores.misses;
        printf("  the misses: held %.1f%%, flagged %.1f%%, either %.1f%%\n",
               100 * misses->held / misses->count, 100 * misses->flagged / misses->count,
               100 * misses->held_or_flagged / misses->count);
        CHECK_EQUAL(scores.counters.flagged, misses->flagged);
    }
    CHECK_BETWEEN(scores.misses.flagged / scores.misses.count, 0.9, 1);
}
