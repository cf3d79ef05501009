/* skopa's clock, and the units of time. */
#ifndef BASE_CLOCK_H
#define BASE_CLOCK_H

#include <skopa/collector.h>

#include <time.h>

#define MILLISECOND UINT64_C(1000000)
#define SECOND UINT64_C(1000000000)

_Static_assert(SKOPA_CLOCK_ID == CLOCK_BOOTTIME, "the SDK names the clock by its number");

static inline uint64_t clock_read(clockid_t clock)
{
    struct timespec time = {0};
    (void)clock_gettime(clock, &time);
    return (uint64_t)time.tv_sec * SECOND + (uint64_t)time.tv_nsec;
}

static inline uint64_t clock_now(void)
{
    return clock_read(SKOPA_CLOCK_ID);
}

/* The timeout for poll(2) that ends at `deadline`, or just after it. */
static inline int clock_timeout_until(uint64_t deadline)
{
    uint64_t now = clock_now();
    uint64_t left = deadline > now ? (deadline - now + MILLISECOND - 1) / MILLISECOND : 0;
    return left < INT32_MAX ? (int)left : INT32_MAX;
}

#endif
