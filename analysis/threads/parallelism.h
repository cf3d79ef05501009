/* How the threads' time was spent as the run went on, in fixed room: whenever the run outgrows the
 * buckets, they become twice as wide. The order of the records does not matter. */
#ifndef ANALYSIS_PARALLELISM_H
#define ANALYSIS_PARALLELISM_H

#include "facts.h"

#define PARALLELISM_BUCKETS 256

/* SPENT_SPINNING is the samples' estimate of a part of SPENT_RUNNING. */
enum spent {
    SPENT_RUNNING,
    SPENT_RUNNABLE,
    SPENT_WAITING,
    SPENT_UNKNOWN,
    SPENT_SPINNING,
    SPENT_KINDS
};

/* All zero is empty. Bucket 0 starts where the window does. */
struct parallelism {
    unsigned doublings;
    uint64_t buckets[PARALLELISM_BUCKETS][SPENT_KINDS];
};

uint64_t parallelism_width(const struct parallelism *parallelism);

/* Spreads `amount` evenly over an interval within the window, which may be empty. */
void parallelism_add(struct parallelism *parallelism, const struct window *window, uint64_t from,
                     uint64_t to, enum spent kind, uint64_t amount);

#endif
