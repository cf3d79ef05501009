/* A made-up program on a made-up PMU of two counters, packed and rotated by the real code. It knows
 * what every event really came to. */
#ifndef SIMULATION_H
#define SIMULATION_H

#include "profile.h"

enum workload {
    STEADY,       /* every rate wavers by a fifth from one millisecond to the next */
    PHASED,       /* two kinds of work, for 50 to 450 ms at a time */
    LOCKED,       /* the same in turns of exactly one mean slice */
    ROUND_LOCKED, /* the same with a period of exactly one mean round */
    PARALLEL,     /* 1 thread on the one and 16 on the other, for 2 to 40 ms at a time */
    BURSTY        /* steady, but for 2 ms in about 200 misses come 100 times as fast */
};

/* The events from this index on are pairs of accesses and misses. */
#define SIMULATION_FIRST_CACHE 8
#define SIMULATION_MAX_EVENTS 20

struct scenario {
    double seconds;
    enum workload workload;
    bool is_small; /* three metrics in two groups, and not 17 */
};

struct simulation {
    struct profile profile;
    double truth[SIMULATION_MAX_EVENTS]; /* in the order of the profile's events */
};

/* Free the profile afterwards. */
void simulation_run(struct simulation *simulation, struct scenario scenario, uint64_t seed);

double simulation_true_metric(const struct simulation *simulation, const char *text);

#endif
