/* Which of the sampling events counts at a given time, and for how many periods. Pure.
 *
 * At a change the event that takes over is enabled, the time is noted, and then the other one is
 * disabled. The recorder may lose its CPU anywhere in between, so both can run for long. A sample
 * counts only if its event was in charge at its time, which leaves neither a gap nor an overlap. */
#ifndef PCSAMPLE_PACE_H
#define PCSAMPLE_PACE_H

#include <stdint.h>

/* A gear is the tag of its event's samples. */
enum gear {
    GEAR_FULL,
    GEAR_SHALLOW, /* the same rate, with little of the stack */
    GEAR_SLOW,    /* a lower rate */
    GEAR_COUNT
};

#define SLOW_PERIODS 32

/* All zero is the full rate. */
struct pace {
    enum gear gear;
    enum gear before;
    uint64_t changed_at;
};

static inline uint64_t gear_periods(enum gear gear)
{
    return gear == GEAR_SLOW ? SLOW_PERIODS : 1;
}

/* The periods that a sample stands for; 0 if another event speaks for its time. */
static inline uint64_t pace_of_sample(const struct pace *pace, enum gear gear, uint64_t time)
{
    return gear == (time >= pace->changed_at ? pace->gear : pace->before) ? gear_periods(gear) : 0;
}

/* The periods that each sample stands for, on average, that was lost between two times, if the CPU
 * was evenly busy. */
static inline double pace_of_loss(const struct pace *pace, uint64_t from, uint64_t to)
{
    uint64_t edge = pace->changed_at;
    double early = edge <= from ? 0 : edge >= to ? 1 : (double)(edge - from) / (double)(to - from);
    return 1 / (early / (double)gear_periods(pace->before) +
                (1 - early) / (double)gear_periods(pace->gear));
}

#endif
