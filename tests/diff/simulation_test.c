/* How often a diff is wrong, on runs drawn from a known program. The draws are seeded, so the
 * result is the same on any machine. docs/outputs/diff.md has the figures for
 * SKOPA_DIFF_TRIALS=500. */
#include "diff/diff.h"
#include "harness.h"

#include <math.h>
#include <stdio.h>

#define FUNCTIONS 200
#define USUAL_TRIALS 40
#define QUANTUM 1e6

struct scenario {
    size_t runs;       /* a side */
    double samples[2]; /* of a run, by side; the program's time is the same */
    double share;      /* of the function that may change */
    double wander;     /* of each function, from run to run */
    double pace;       /* of the whole machine, from run to run */
    double least_found;
    double most_false;
};

static double uniform(uint64_t *state)
{
    return ((double)(test_random(state) >> 11) + 0.5) / 0x1p53;
}

static double normal(uint64_t *state)
{
    double radius = sqrt(-2 * log(uniform(state)));
    return radius * cos(2 * M_PI * uniform(state));
}

static double poisson(uint64_t *state, double mean)
{
    if (mean > 100)
        return round(mean + sqrt(mean) * normal(state));
    double left = uniform(state);
    double chance = exp(-mean);
    int count = 0;
    while (left > chance && chance > 0) {
        left -= chance;
        chance *= mean / ++count;
    }
    return count;
}

/* Function 0 is the chosen one. The others divide the rest by Zipf's law. */
static void draw_run(struct diff *diff, const struct scenario *scenario, int side, double factor,
                     uint64_t *state)
{
    static char names[FUNCTIONS][16];
    struct diff_run *run = SKOPA_ARRAY_PUSH(&diff->runs);
    REQUIRE(run);
    diff->run_counts[side]++;
    run->has[DIFF_FUNCTION] = true;
    double pace = exp(scenario->pace * normal(state));
    double quantum = QUANTUM * scenario->samples[0] / scenario->samples[side];
    double harmonic = log(FUNCTIONS - 1) + 0.58;
    for (int i = 0; i <= FUNCTIONS; i++) {
        struct diff_entry *entry = SKOPA_ARRAY_PUSH(&diff->entries);
        REQUIRE(entry);
        *entry = (struct diff_entry){DIFF_TOTAL, (uint32_t)diff->runs.count - 1, "CPU time",
                                     .amount = {run->wholes[DIFF_FUNCTION], 0}};
        if (i == FUNCTIONS)
            break;
        if (!names[i][0])
            (void)snprintf(names[i], sizeof names[i], "f%d", i);
        double share = i ? (1 - scenario->share) / (i * harmonic) : scenario->share * factor;
        double count = poisson(state, scenario->samples[side] * share * pace *
                                          exp(scenario->wander * normal(state)));
        entry->kind = DIFF_FUNCTION;
        entry->name = names[i];
        entry->scope = "app";
        entry->amount = (struct amount){count * quantum, count * quantum * quantum};
        run->samples.count += (uint64_t)count;
        run->samples.weight += (uint64_t)(count * quantum);
        run->wholes[DIFF_FUNCTION] += count * quantum;
    }
}

struct rates {
    double found;   /* the chosen function fails the limit */
    double changed; /* any other function, or with no change any row, has a verdict */
    double failed;
};

static void draw_diff(const struct scenario *scenario, double factor, uint64_t *state,
                      struct rates *counts)
{
    struct diff diff =
        diff_make((struct diff_options){.risk = 0.05, .fail_above = 0.05, .min_share = 0.01});
    for (size_t run = 0; run < 2 * scenario->runs; run++) {
        bool is_new = run >= scenario->runs;
        draw_run(&diff, scenario, is_new, is_new ? factor : 1, state);
    }
    skopa_error error;
    REQUIRE_OK(diff_match(&diff, &error) && diff_judge(&diff, &error), &error);
    bool has_changed = false;
    for (size_t i = 0; i < diff.rows.count; i++) {
        const struct diff_row *row = diff.rows.items[i];
        if (factor != 1 && strcmp(row->name, "f0") == 0)
            counts->found += row->fails;
        else if (factor == 1 || row->kind == DIFF_FUNCTION)
            has_changed |= diff_row_changed(row);
    }
    counts->changed += has_changed;
    counts->failed += diff.failures > 0;
    diff_free(&diff);
}

TEST(false_alarms_are_rare_and_a_fifth_more_is_found)
{
    static const struct scenario scenarios[] = {
        {1, {1e3, 1e3}, 0.3, 0.02, 0.1, 0.1, 0.1},   {1, {4e3, 4e3}, 0.3, 0.02, 0.1, 0.4, 0.1},
        {1, {2e4, 2e4}, 0.3, 0.02, 0.1, 0.85, 0.1},  {1, {2e4, 2e4}, 0.05, 0.02, 0.1, 0.2, 0.1},
        {1, {2e5, 2e5}, 0.05, 0.02, 0.1, 0.7, 0.1},  {1, {2e4, 1e3}, 0.3, 0.02, 0.1, 0.2, 0.1},
        {1, {2e4, 2e4}, 0.3, 0.08, 0.1, 0.05, 0.25}, {3, {4e3, 4e3}, 0.3, 0.02, 0.1, 0.8, 0.1},
        {5, {2e4, 2e4}, 0.3, 0.08, 0.1, 0.4, 0.15}};
    const char *asked = getenv("SKOPA_DIFF_TRIALS");
    long trials = asked ? strtol(asked, NULL, 10) : USUAL_TRIALS;
    puts("runs samples share wander: like runs changed, failed; +20% found, others changed");
    for (size_t i = 0; i < SKOPA_COUNT_OF(scenarios); i++) {
        const struct scenario *scenario = &scenarios[i];
        struct rates like = {0};
        struct rates planted = {0};
        uint64_t state = i + 1;
        for (long trial = 0; trial < trials; trial++) {
            draw_diff(scenario, 1, &state, &like);
            draw_diff(scenario, 1.2, &state, &planted);
        }
        double count = (double)trials;
        printf("%zu %.0f,%.0f %.2f %.2f: %.3f %.3f; %.3f %.3f\n", scenario->runs,
               scenario->samples[0], scenario->samples[1], scenario->share, scenario->wander,
               like.changed / count, like.failed / count, planted.found / count,
               planted.changed / count);
        CHECK_BETWEEN(like.changed / count, 0, scenario->most_false);
        CHECK_BETWEEN(planted.found / count, scenario->least_found, 1);
    }
}

/* The quantiles are those of any printed table. */
TEST(the_tails_are_students)
{
    static const double table[][3] = {{12.706, 1, 0.05},      {4.303, 2, 0.05}, {5.841, 3, 0.01},
                                      {8.610, 4, 0.001},      {2.262, 9, 0.05}, {2.750, 30, 0.01},
                                      {1.960, INFINITY, 0.05}};
    for (size_t i = 0; i < SKOPA_COUNT_OF(table); i++)
        CHECK_BETWEEN(noise_tails(table[i][0], table[i][1]) / table[i][2], 0.998, 1.002);
}
