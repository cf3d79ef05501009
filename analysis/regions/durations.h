/* The median of any number of durations, in at most 32 KiB. It is exact for up to DURATIONS_KEPT of
 * them, and within 1% past that. */
#ifndef ANALYSIS_DURATIONS_H
#define ANALYSIS_DURATIONS_H

#include <stdbool.h>
#include <stdint.h>

#define DURATIONS_KEPT 4096

/* All zero is none. */
struct durations {
    uint64_t count;
    uint64_t least;
    uint64_t most;
    uint64_t *words; /* to be freed: the durations, if two or more; or the counts of a histogram */
};

/* False when out of memory. */
bool durations_add(struct durations *durations, uint64_t duration);

/* There must be one at least. For an even count it is the mean of the middle two, rounded down. */
uint64_t durations_median(const struct durations *durations);

static inline bool durations_are_exact(const struct durations *durations)
{
    return durations->count <= DURATIONS_KEPT;
}

#endif
