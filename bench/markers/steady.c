/* Marks at a steady rate: steady-marks instants|regions|mixture EVENTS EVENTS_A_SECOND
 *
 * It spins between events, so it keeps a core busy at any rate. A rate of 0 is as fast as it can.
 * It prints the seconds that it took. */
#include <skopa/mark.h>
#include <skopa/util/clock.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EVENTS_AT_ONCE 100

static void mark_instants(void)
{
    for (int i = 0; i < EVENTS_AT_ONCE / 2; i++) {
        SKOPA_INSTANT("tick");
        SKOPA_INSTANT("tock");
    }
}

static void mark_regions(void)
{
    for (int i = 0; i < EVENTS_AT_ONCE / 4; i++) {
        SKOPA_BEGIN("outer");
        SKOPA_BEGIN("inner");
        SKOPA_END();
        SKOPA_END();
    }
}

static void mark_mixture(void)
{
    for (int i = 0; i < EVENTS_AT_ONCE / 4; i++) {
        SKOPA_BEGIN("step");
        SKOPA_INSTANT("tick");
        SKOPA_COUNTER("level", i);
        SKOPA_END();
    }
}

int main(int count, char **arguments)
{
    if (count != 4) {
        fputs("usage: steady-marks instants|regions|mixture EVENTS EVENTS_A_SECOND\n", stderr);
        return 2;
    }
    void (*mark)(void) = strcmp(arguments[1], "instants") == 0  ? mark_instants
                         : strcmp(arguments[1], "regions") == 0 ? mark_regions
                                                                : mark_mixture;
    uint64_t events = strtoull(arguments[2], NULL, 10);
    uint64_t rate = strtoull(arguments[3], NULL, 10);
    uint64_t start = skopa_clock_read(CLOCK_MONOTONIC);
    for (uint64_t done = 0; done < events; done += EVENTS_AT_ONCE) {
        while (rate && skopa_clock_read(CLOCK_MONOTONIC) - start < done * SKOPA_SECOND / rate)
            ;
        mark();
    }
    printf("%.6f\n", (double)(skopa_clock_read(CLOCK_MONOTONIC) - start) / SKOPA_SECOND);
    return 0;
}
