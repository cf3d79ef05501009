/* The CPU time that a timer's sample stands for. Pure.
 *
 * The kernel knows a thread's CPU time exactly, but its mode only at each tick. Like getrusage, a
 * sample takes the part of the exact time that the ticks found in user mode. */
#ifndef MODULE_WEIGHT_H
#define MODULE_WEIGHT_H

#include <stdint.h>

/* A thread's clocks, in nanoseconds. */
struct cpu_clocks {
    uint64_t user_ticks;
    uint64_t all_ticks;
    uint64_t exact;
};

/* A signal that comes after more than `longest` in user mode was held back, and says nothing of
 * where the rest of that time went. */
static inline uint64_t weight_between(const struct cpu_clocks *before, const struct cpu_clocks *now,
                                      uint64_t longest)
{
    uint64_t user = now->user_ticks - before->user_ticks;
    uint64_t all = now->all_ticks - before->all_ticks;
    if (user == 0)
        return 0;
    /* A tick can fall between the readings of the two clocks. */
    double share = (double)(user < longest ? user : longest) / (double)(all > user ? all : user);
    return (uint64_t)(share * (double)(now->exact - before->exact));
}

#endif
