/* Spending a known amount of CPU time in user mode, however busy the machine is. */
#ifndef BURN_H
#define BURN_H

#include <time.h>

/* A function that keeps its own frame and name, and that is not merged with one of the same code.
 */
#if defined(__clang__)
#define DISTINCT __attribute__((noinline, used))
#else
#define DISTINCT __attribute__((noipa))
#endif

static inline double thread_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* A macro, so that the samples belong to the function that uses it. */
#define BURN(seconds)                                                                              \
    for (double burn_end = thread_seconds() + (seconds); thread_seconds() < burn_end;)             \
        for (unsigned burn_step = 0; burn_step < 300000; burn_step++)                              \
    __asm__ volatile("" : "+r"(burn_step))

#endif
