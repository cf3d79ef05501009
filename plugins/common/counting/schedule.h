/* Whose turn comes next, and for how long. Pure.
 *
 * Every turn comes once in a round, so that none is starved. The order is shuffled for each round
 * and each length is random, so that no rhythm of the program's can keep step with them. */
#ifndef COUNTING_SCHEDULE_H
#define COUNTING_SCHEDULE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The share of a turn's mean length that a change of turns may cost. */
#define SCHEDULE_BUDGET 0.02

struct schedule {
    size_t *turns; /* this round's order */
    size_t count;
    size_t position; /* of the next */
    uint64_t round;
    uint64_t seed;
    uint64_t draws;
    uint64_t wanted; /* the mean length that was asked for, in nanoseconds */
    double cost;     /* of a change, smoothed */
    uint64_t changes;
    bool was_dear; /* the latest cost far more than those before */
};

/* False when out of memory. The first turn is one of those below `first_limit`. */
bool schedule_open(struct schedule *schedule, size_t count, size_t first_limit, uint64_t length,
                   uint64_t seed);
void schedule_close(struct schedule *schedule);

/* From 0 to `count` - 1. It may begin a new round. */
size_t schedule_next(struct schedule *schedule);

/* A change of turns took so many nanoseconds. */
void schedule_charge(struct schedule *schedule, uint64_t cost);

uint64_t schedule_mean(const struct schedule *schedule);

/* From half to one and a half times the larger of the mean and `least`. */
uint64_t schedule_draw(struct schedule *schedule, uint64_t least);

#endif
