/* Reading skopa's clock. */
#ifndef BASE_CLOCK_H
#define BASE_CLOCK_H

#include <skopa/collector.h>
#include <skopa/util/clock.h>

_Static_assert(SKOPA_CLOCK_ID == CLOCK_BOOTTIME, "the SDK names the clock by its number");

static inline uint64_t clock_now(void)
{
    return skopa_clock_read(SKOPA_CLOCK_ID);
}

/* The timeout for poll(2) that ends at `deadline`, or just after it. */
static inline int clock_timeout_until(uint64_t deadline)
{
    uint64_t now = clock_now();
    uint64_t left =
        deadline > now ? (deadline - now + SKOPA_MILLISECOND - 1) / SKOPA_MILLISECOND : 0;
    return left < INT32_MAX ? (int)left : INT32_MAX;
}

#endif
