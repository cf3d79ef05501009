/* Maps a stream's own clock to skopa's, along straight lines between pairs of readings.
 * The map is continuous and never runs backwards, so an end never comes before its begin. */
#ifndef PIPELINE_TIMELINE_H
#define PIPELINE_TIMELINE_H

#include <skopa/util/array.h>

struct clock_pair {
    uint64_t ticks;
    uint64_t time;
};

/* A straight part of the map. */
struct clock_line {
    struct clock_pair start;
    uint64_t length; /* in ticks */
    double rate;
};

struct timeline {
    uint64_t ticks_per_second; /* nominal; 0 when the clock is skopa's own */
    SKOPA_ARRAY(struct clock_pair) pairs;
    struct clock_line recent; /* the one used last, on which the next record most likely lies */
};

/* Ignores a pair that is not later than the last on both clocks. False when out of memory. */
bool timeline_add(struct timeline *timeline, struct clock_pair pair);

uint64_t timeline_convert_anew(struct timeline *timeline, uint64_t ticks);

/* Gives 0 while there is no pair, unless the clock is skopa's own. */
static inline uint64_t timeline_convert(struct timeline *timeline, uint64_t ticks)
{
    const struct clock_line *line = &timeline->recent;
    uint64_t along = ticks - line->start.ticks;
    /* Signed numbers convert to and from a double in one instruction. */
    if (along < line->length)
        return line->start.time + (uint64_t)(int64_t)((double)(int64_t)along * line->rate);
    return timeline->ticks_per_second == 0 ? ticks : timeline_convert_anew(timeline, ticks);
}

#endif
