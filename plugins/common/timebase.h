/* From the times in a perf ring to skopa's clock.
 *
 * Hardware events refuse skopa's clock, which is not safe in an NMI, so rings use CLOCK_MONOTONIC.
 * The two differ by the time spent suspended, and by the offsets of a time namespace, which the
 * kernel does not apply to perf records. */
#ifndef COMMON_TIMEBASE_H
#define COMMON_TIMEBASE_H

#include <stdint.h>
#include <time.h>

#define TIMEBASE_RING_CLOCK CLOCK_MONOTONIC

/* Both wrap around where they are negative. */
struct timebase {
    uint64_t offset; /* a ring's time plus this is skopa's */
    uint64_t namespace_offset;
};

void timebase_init(struct timebase *timebase);

/* The present on the rings' clock. Corrects the offset if the machine was suspended. */
uint64_t timebase_now(struct timebase *timebase);

#endif
