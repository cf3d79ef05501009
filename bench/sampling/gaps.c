/* gaps: reads the clock for a while, and prints the percentage of it for which it did not run: in
 * its first 200 ms, when a profiler loads symbols, and in the next. That shows a slowdown far below
 * the noise in a real program's time, though not what a profiler does to the caches. */
#include <skopa/util/clock.h>

#include <stdio.h>
#include <string.h>

#define SPELL (200 * SKOPA_MILLISECOND)
/* Far more than a reading takes, and less than an interrupt. */
#define LEAST_GAP 500
/* The kernel copies what is in use of the stack. This much is usual in sqlite3. */
#define STACK_IN_USE 8192

static double spin(void)
{
    uint64_t start = skopa_clock_read(CLOCK_MONOTONIC);
    uint64_t lost = 0;
    for (uint64_t last = start, now; last - start < SPELL; last = now) {
        now = skopa_clock_read(CLOCK_MONOTONIC);
        lost += now - last >= LEAST_GAP ? now - last : 0;
    }
    return 100 * (double)lost / (double)SPELL;
}

int main(void)
{
    char ballast[STACK_IN_USE];
    explicit_bzero(ballast, sizeof ballast);
    double first = spin();
    double next = spin();
    printf("%.4f %.4f\n", first, next);
    return 0;
}
