/* Whether 95% of the intervals hold the ratio that a simulation planted. */
#include "diff/paired.h"
#include "harness.h"

#include <math.h>

#define EXPERIMENTS 4000
#define MOST_ROUNDS 30

struct machine {
    double drift;  /* how much the speed varies between rounds, as a logarithm's deviation */
    double jitter; /* and between runs */
    double stalls; /* the chance that a run takes twice as long */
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

static double disturb(const struct machine *machine, double time, uint64_t *state)
{
    time *= exp(machine->jitter * normal(state));
    return uniform(state) < machine->stalls ? 2 * time : time;
}

static double coverage(struct machine machine, size_t rounds, double truth)
{
    uint64_t state = 11;
    int held = 0;
    for (int experiment = 0; experiment < EXPERIMENTS; experiment++) {
        double bare[MOST_ROUNDS];
        double profiled[MOST_ROUNDS];
        for (size_t i = 0; i < rounds; i++) {
            double time = exp(machine.drift * normal(&state));
            bare[i] = disturb(&machine, time, &state);
            profiled[i] = disturb(&machine, truth * time, &state);
        }
        struct bounded ratio = paired_ratio(profiled, bare, rounds);
        held += ratio.low <= truth && truth <= ratio.high;
    }
    return (double)held / EXPERIMENTS;
}

TEST(intervals_hold_the_true_ratio_95_times_in_100)
{
    static const size_t rounds[] = {2, 3, 5, 10, MOST_ROUNDS};
    for (size_t i = 0; i < sizeof rounds / sizeof rounds[0]; i++) {
        CHECK_BETWEEN(coverage((struct machine){0, 0.02, 0}, rounds[i], 1.01), 0.935, 0.965);
        CHECK_BETWEEN(coverage((struct machine){0.2, 0.1, 0}, rounds[i], 3), 0.935, 0.965);
        CHECK_BETWEEN(coverage((struct machine){0.2, 0.02, 0.1}, rounds[i], 1.1), 0.935, 0.995);
    }
}

TEST(one_round_has_no_interval_and_nothing_has_no_ratio)
{
    struct bounded ratio = paired_ratio((double[]){3}, (double[]){2}, 1);
    CHECK(ratio.value == 1.5 && isnan(ratio.low) && isnan(ratio.high));
    CHECK(isnan(paired_ratio((double[]){3, 4}, (double[]){0, 0}, 2).value));
    CHECK(isnan(paired_mean(NULL, 0).value));
    /* The standard error is 1, and t for 1 degree is 12.706. */
    struct bounded mean = paired_mean((double[]){99, 101}, 2);
    CHECK_BETWEEN(mean.low, 87.29, 87.30);
    CHECK_BETWEEN(mean.high, 112.70, 112.71);
}
