/* How to share the locked memory among the CPUs' rings. Pure. */
#ifndef COMMON_RING_PLAN_H
#define COMMON_RING_PLAN_H

#include <stdbool.h>
#include <stdint.h>

#define RING_LEAST_SIZE (UINT64_C(16) << 10)

struct ring_demand {
    uint64_t size;       /* wanted for each ring */
    uint64_t home_count; /* the CPUs of the program's first affinity */
    uint64_t away_count; /* those that it reaches only by changing that */
    uint64_t page_size;
};

/* Sizes are powers of two, and leave out each ring's control page. */
struct ring_plan {
    uint64_t home_size;
    uint64_t away_size;
    bool limited; /* the allowance made the home rings smaller than wanted */
};

/* The largest rings within `allowance` bytes. False if even the smallest, which it then gives, are
 * beyond it. */
bool ring_plan_make(const struct ring_demand *demand, uint64_t allowance, struct ring_plan *plan);

/* What each of `count` processes of one user can map, if none takes more. The kernel charges the
 * user's `pool` first and a process's `own` limit only for the rest, so the last process may find
 * nothing left but that. */
uint64_t ring_plan_share(uint64_t own, uint64_t pool, uint64_t count);

/* How much of `wanted` bytes of stack a sample may take in a ring, so that a few samples fit. */
uint32_t ring_plan_stack_size(uint64_t ring_size, uint32_t wanted);

/* How full a ring is when its reader is woken: a quarter, which leaves it the rest to get a CPU in.
 * Half, if the reader knows that `headroom` bytes will do; that is 0 if it does not. */
uint64_t ring_plan_watermark(uint64_t ring_size, uint64_t headroom);

#endif
