/* Records of GPU counters for a fixture. Link test_fixture. */
#ifndef GPU_COUNTER_FIXTURE_H
#define GPU_COUNTER_FIXTURE_H

#include "gpu_fixture.h"

/* Any of the last three may be NULL. */
void fixture_gpu_event(struct fixture *fixture, uint64_t device, const char *name, const char *unit,
                       const char *formula, const char *reason);

/* A reading for the dispatch that fixture_kernel makes of `work`. */
void fixture_gpu_reading(struct fixture *fixture, struct fixture_work work, const char *name,
                         uint64_t value);

/* On GPU 0, with hit_rate = 100 * HIT / (HIT + MISS), and the refused STALLS and its stall_rate.
 * It is left open for more.
 *
 *   dispatch  kernel  start  duration  HIT   MISS  WAVES
 *   1         gemm    100    50        10    30
 *   2         gemm    200    50                    1000
 *   3         gemm    250    50        150   10
 *   4         gemm    400    50        1000        3000
 *   5         relu    500    10        0     0              */
struct fixture *fixture_begin_gpu_counters(void);

#endif
