/* Maps a stream's own clock to skopa's, along straight lines between pairs of readings.
 * The map is continuous and never runs backwards, so an end never comes before its begin. */
#ifndef PIPELINE_TIMELINE_H
#define PIPELINE_TIMELINE_H

#include <skopa/util/array.h>

struct clock_pair {
    uint64_t ticks;
    uint64_t time;
};

struct timeline {
    uint64_t ticks_per_second; /* nominal; 0 when the clock is skopa's own */
    SKOPA_ARRAY(struct clock_pair) pairs;
};

/* Ignores a pair that is not later than the last on both clocks. False when out of memory. */
bool timeline_add(struct timeline *timeline, struct clock_pair pair);

/* Needs a pair, unless the clock is skopa's own. */
uint64_t timeline_convert(const struct timeline *timeline, uint64_t ticks);

#endif
