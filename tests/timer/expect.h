/* For workloads that check their own world. They run the same with and without skopa. */
#ifndef EXPECT_H
#define EXPECT_H

#include "../workloads/burn.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPECT(condition)                                                                          \
    ((condition) ? (void)0 : (fprintf(stderr, "line %d: %s\n", __LINE__, #condition), exit(1)))

/* Like BURN, but it reads the exact clock only after a tick. Reading it lets the scheduler switch
 * tasks between ticks, and on a busy machine most ticks then miss the thread. */
#define SPEND(seconds)                                                                             \
    for (double end = thread_seconds() + (seconds); thread_seconds() < end;)                       \
        for (long tick = thread_ticks(); thread_ticks() == tick;)                                  \
            for (unsigned step = 0; step < 300000; step++)                                         \
    __asm__ volatile("" : "+r"(step))

static inline long thread_ticks(void)
{
    const clockid_t user_ticks = -3;
    struct timespec now;
    clock_gettime(user_ticks, &now);
    return now.tv_nsec;
}

struct scenario {
    const char *name;
    void (*run)(void);
};

/* `scenarios` ends with an empty one. */
static inline int run_scenario(const struct scenario *scenarios, const char *name)
{
    while (scenarios->name && name && strcmp(scenarios->name, name) != 0)
        scenarios++;
    if (!name || !scenarios->name)
        return 2;
    scenarios->run();
    return 0;
}

#endif
