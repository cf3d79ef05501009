/* No two quantities are alike, so that an event taken for another shows. */
#include "work.h"

#include <math.h>

static const double phase_lengths[PHASE_COUNT] = {7.3e6, 5.9e6};
static const double gigahertz[][PHASE_COUNT] = {{2.6, 2.3}, {1.7, 1.5}};

static const double per_cycle[QUANTITY_COUNT][PHASE_COUNT] = {
    [CYCLES] = {1, 1},
    [FRONTEND_BOUND] = {0.17, 0.12},
    [BACKEND_BOUND] = {0.44, 0.57},
    [RETIRING] = {0.28, 0.23},
    [BAD_SPECULATION] = {0.11, 0.08},
    [FRONTEND_STALLS] = {0.13, 0.09},
    [BACKEND_STALLS] = {0.35, 0.47},
    [MEMORY_STALLS] = {0.19, 0.33},
    [FLUSH_STALLS] = {0.041, 0.029},
    [INSTRUCTIONS] = {1.10, 0.83},
    [BRANCHES] = {0.21, 0.15},
    [BRANCH_MISSES] = {0.0074, 0.0047},
    [EXECUTED] = {1.43, 1.02},
    [EXECUTED_BRANCH_MISSES] = {0.0098, 0.0066},
    [LOADS] = {0.31, 0.29},
    [STORES] = {0.16, 0.10},
    [INTEGER_OPERATIONS] = {0.56, 0.31},
    [SCALAR_OPERATIONS] = {0.052, 0.071},
    [VECTOR_OPERATIONS] = {0.088, 0.061},
    [BARRIERS] = {0.023, 0.018},
    [L1D_ACCESSES] = {0.49, 0.41},
    [L1D_MISSES] = {0.026, 0.037},
    [L1I_ACCESSES] = {0.39, 0.27},
    [L1I_MISSES] = {0.0120, 0.0071},
    [L2_ACCESSES] = {0.045, 0.054},
    [L2_MISSES] = {0.0135, 0.0195},
    [L3_ACCESSES] = {0.0160, 0.0220},
    [L3_MISSES] = {0.0041, 0.0069},
    [LAST_LEVEL_READS] = {0.0105, 0.0150},
    [LAST_LEVEL_READ_MISSES] = {0.0030, 0.0052},
    [ITLB_ACCESSES] = {0.34, 0.22},
    [ITLB_MISSES] = {0.0024, 0.0013},
    [ITLB_WALKS] = {0.00071, 0.00043},
    [DTLB_ACCESSES] = {0.53, 0.44},
    [DTLB_MISSES] = {0.0058, 0.0083},
    [DTLB_WALKS] = {0.0011, 0.0019},
    [L2_TLB_ACCESSES] = {0.0082, 0.0096},
    [L2_TLB_MISSES] = {0.0020, 0.0026},
};

struct work work_rates(enum bottleneck bottleneck, size_t kind, size_t phase)
{
    struct work work;
    /* The second kind of core also does less in a cycle. */
    for (size_t i = 0; i < QUANTITY_COUNT; i++)
        work.of[i] =
            per_cycle[i][phase] * gigahertz[kind][phase] * (kind && i >= INSTRUCTIONS ? 0.7 : 1);
    double gap = work.of[BACKEND_BOUND] - work.of[FRONTEND_BOUND];
    double moved = bottleneck == BOTTLENECK_FRONTEND ? gap
                   : bottleneck == BOTTLENECK_TIE    ? gap / 2
                                                     : 0;
    work.of[FRONTEND_BOUND] += moved;
    work.of[BACKEND_BOUND] -= moved;
    return work;
}

double work_time_in(size_t phase, double task_time)
{
    double period = phase_lengths[0] + phase_lengths[1];
    double periods = floor(task_time / period);
    double first =
        periods * phase_lengths[0] + fmin(task_time - periods * period, phase_lengths[0]);
    return phase == 0 ? first : task_time - first;
}
