/* Times a tool's events in bursts, each right after as many of the floor's: PROGRAM BURSTS EVENTS
 *
 * The floor reads the processor's counter and stores 16 bytes in a ring as large as skopa's. A line
 * for each burst gives the nanoseconds of one event: the floor's, then the tool's. */
#include "bursts.h"

#include <skopa/agent.h>
#include <skopa/util/clock.h>

#include <stdio.h>

#define RING_EVENTS (UINT32_C(1) << 19)
#define PAUSE (30 * SKOPA_MILLISECOND)

static volatile struct {
    uint64_t tag;
    uint64_t time;
} ring[RING_EVENTS];

static void store_events(uint32_t count)
{
    static uint32_t head;
    for (uint32_t at = head; at != head + count; at++) {
        ring[at % RING_EVENTS].tag = at;
        ring[at % RING_EVENTS].time = skopa_counter_read();
    }
    head += count;
}

int main(int count, char **arguments)
{
    if (count != 3) {
        fprintf(stderr, "usage: %s BURSTS EVENTS\n", arguments[0]);
        return 2;
    }
    uint32_t events = (uint32_t)strtoul(arguments[2], NULL, 10);
    store_events(RING_EVENTS);
    /* The first event connects to the tool. */
    mark_regions(1);
    for (long left = strtol(arguments[1], NULL, 10); left > 0; left--) {
        (void)nanosleep(&(struct timespec){.tv_nsec = PAUSE}, NULL);
        uint64_t start = skopa_clock_read(CLOCK_MONOTONIC);
        store_events(events);
        uint64_t middle = skopa_clock_read(CLOCK_MONOTONIC);
        mark_regions(events / 2);
        uint64_t end = skopa_clock_read(CLOCK_MONOTONIC);
        printf("%.3f %.3f\n", (double)(middle - start) / events, (double)(end - middle) / events);
    }
    return 0;
}
