/* When to shed load, and when to go back. Pure.
 *
 * One hiccup is no reason: a loss counts for as long as the recorder was denied a CPU, or for the
 * whole round if an earlier loss is not yet forgotten. A long queue for the CPUs is reason enough
 * with no loss, for the next round may be seconds away.
 *
 * Stacks give way first. A lower rate keeps them, but each thread must then run for a whole long
 * period before its first sample, which pays only if the load stays or samples are still lost.
 *
 * The way back is a spell of calm. Each must be twice as long as the one before, so that a load
 * that stays costs ever fewer trials. */
#ifndef PCSAMPLE_PRESSURE_H
#define PCSAMPLE_PRESSURE_H

#include "pace.h"

#include <stdbool.h>

/* What happened since the round before. */
struct round {
    uint64_t length;
    uint64_t waited; /* of that, for a CPU; 0 where the kernel does not say */
    uint64_t queue;  /* how long the tasks that want a CPU now take to have a turn each */
    bool lost;       /* a ring or the pipeline is full */
};

/* All zero at first, but for `ring_time`. */
struct pressure {
    uint64_t ring_time; /* what a ring holds in full gear */
    enum gear gear;
    uint64_t age;    /* of the gear */
    uint64_t strain; /* time of recent loss */
    uint64_t calm;   /* time without a sign of it */
    uint64_t calm_needed;
};

/* Returns the gear to be in. */
enum gear pressure_judge(struct pressure *pressure, struct round round);

#endif
