/* What every program is said to do on a simulated machine. Each core's events are derived from
 * this, and so are the answers that tests expect, which therefore need none of skopa's formulas. */
#ifndef PMU_RIG_WORK_H
#define PMU_RIG_WORK_H

#include <stddef.h>

/* The program alternates between two phases, by its task time. */
enum { PHASE_COUNT = 2 };

enum quantity {
    CYCLES,
    /* These four divide the cycles among them. */
    FRONTEND_BOUND,
    BACKEND_BOUND,
    RETIRING,
    BAD_SPECULATION,
    /* Whole cycles in which nothing moved. */
    FRONTEND_STALLS,
    BACKEND_STALLS,
    MEMORY_STALLS,
    FLUSH_STALLS,
    INSTRUCTIONS,
    BRANCHES,
    BRANCH_MISSES,
    /* Executed, whether or not they retire. */
    EXECUTED,
    EXECUTED_BRANCH_MISSES,
    LOADS,
    STORES,
    INTEGER_OPERATIONS,
    SCALAR_OPERATIONS,
    VECTOR_OPERATIONS,
    BARRIERS,
    L1D_ACCESSES,
    L1D_MISSES,
    L1I_ACCESSES,
    L1I_MISSES,
    L2_ACCESSES,
    L2_MISSES,
    L3_ACCESSES,
    L3_MISSES,
    LAST_LEVEL_READS,
    LAST_LEVEL_READ_MISSES,
    ITLB_ACCESSES,
    ITLB_MISSES,
    ITLB_WALKS,
    DTLB_ACCESSES,
    DTLB_MISSES,
    DTLB_WALKS,
    L2_TLB_ACCESSES,
    L2_TLB_MISSES,
    QUANTITY_COUNT
};

struct work {
    double of[QUANTITY_COUNT];
};

enum bottleneck { BOTTLENECK_BACKEND, BOTTLENECK_FRONTEND, BOTTLENECK_TIE };

/* Per nanosecond of task time, in one phase, on the machine's first or second kind of core. */
struct work work_rates(enum bottleneck bottleneck, size_t kind, size_t phase);

/* How much of the first `task_time` nanoseconds was spent in a phase. */
double work_time_in(size_t phase, double task_time);

#endif
