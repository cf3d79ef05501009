/* The CPU time that a sample stands for. */
#include "weights.h"

#define TOLERANCE_DIVISOR 32

/* The shortest may be false: threads that trade a CPU can trade their half-run periods too. */
static uint64_t second_shortest(const struct gaps *gaps)
{
    uint64_t shortest = UINT64_MAX;
    uint64_t second = UINT64_MAX;
    for (uint64_t i = 0; i < WEIGHTS_WINDOW && i < gaps->count; i++) {
        uint64_t gap = gaps->recent[i];
        uint64_t longer = gap < shortest ? shortest : gap;
        second = longer < second ? longer : second;
        shortest = gap < shortest ? gap : shortest;
    }
    return second;
}

uint64_t weights_weigh(struct weights *weights, struct gaps *gaps, int32_t tid, uint64_t time,
                       uint64_t periods)
{
    if (!weights->varies)
        return periods * weights->ceiling;
    if (tid == gaps->tid && time > gaps->time)
        gaps->recent[gaps->count++ % WEIGHTS_WINDOW] = (time - gaps->time) / periods;
    gaps->tid = tid;
    gaps->time = time;
    uint64_t gap = second_shortest(gaps);
    if (gap > weights->ceiling + weights->ceiling / TOLERANCE_DIVISOR)
        weights->capped = true;
    return periods * (gap < weights->ceiling ? gap : weights->ceiling);
}
