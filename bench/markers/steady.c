/* Marks at a steady rate: steady-marks instants|regions|mixture EVENTS EVENTS_A_SECOND
 *
 * It spins between events, so it keeps a core busy at any rate. Time that it was kept off its core
 * is made up at a quarter over the rate, not in one burst. A rate of 0 is as fast as it can. It
 * prints the seconds that it took. */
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

static void mark_steadily(void (*mark)(void), uint64_t events, uint64_t rate)
{
    const uint64_t interval = EVENTS_AT_ONCE * SKOPA_SECOND / rate;
    uint64_t due = skopa_clock_read(CLOCK_MONOTONIC);
    uint64_t earliest = 0;
    for (uint64_t done = 0; done < events; done += EVENTS_AT_ONCE, due += interval) {
        uint64_t now;
        do
            now = skopa_clock_read(CLOCK_MONOTONIC);
        while (now < due || now < earliest);
        earliest = now + interval * 4 / 5;
        mark();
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
    if (rate == 0) {
        for (uint64_t done = 0; done < events; done += EVENTS_AT_ONCE)
            mark();
    } else {
        mark_steadily(mark, events, rate);
    }
    printf("%.6f\n", (double)(skopa_clock_read(CLOCK_MONOTONIC) - start) / SKOPA_SECOND);
    return 0;
}
