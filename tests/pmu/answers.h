/* Runs on the simulated PMU, and what their tables should say. */
#ifndef ANSWERS_H
#define ANSWERS_H

#include "../collectors/profile.h"
#include "pmu.h"

#define CREW WORKLOAD("crew")

#define LEVEL_1 "frontend_bound backend_bound retiring bad_speculation "
/* The 25 that Arm specifies for the V1. */
#define SPECIFIED                                                                                  \
    "backend_stalled_cycles frontend_stalled_cycles branch_misprediction_ratio branch_mpki ipc "   \
    "itlb_mpki itlb_walk_ratio l1d_cache_miss_ratio l1d_cache_mpki l1i_cache_miss_ratio "          \
    "l1i_cache_mpki l2_cache_miss_ratio l2_cache_mpki l1i_tlb_miss_ratio l1i_tlb_mpki "            \
    "ll_cache_read_hit_ratio ll_cache_read_miss_ratio ll_cache_read_mpki load_percentage "         \
    "store_percentage integer_dp_percentage scalar_fp_percentage simd_percentage "
#define L2D_PAIR "l2d_cache_miss_ratio l2d_cache_mpki "
#define L3_PAIR "l3_cache_miss_ratio l3_cache_mpki "
#define ARM_NAMES LEVEL_1 SPECIFIED L2D_PAIR L3_PAIR "cpi retired_ops_percent backend_mem_bound "

static inline void needs_x86(void)
{
#if !defined(__x86_64__)
    test_skip("libpfm4 knows x86 events only on x86");
#endif
}

/* Runs `crew` under a preset and more of a config, into the database that QUERY asks. */
struct outcome run_crew_once(const char *preset, const char *config, int threads, double seconds);
/* Turns are longer on a slow machine. These run it again for longer, a few times at most, until
 * every group has counted; or has counted often enough for an interval. */
struct outcome run_crew(const char *preset, int threads, double seconds);
void run_crew_for_intervals(int threads, double seconds);

/* A row of `metrics`. What is NULL there is NaN. */
struct metric {
    const char *name;
    double value, low, high;
};

/* Gives the rows that `condition` selects, and then one without a name. */
const struct metric *read_metrics(const char *condition);

/* From what the program did on that kind of core. NaN for a name that is not known here. */
double true_metric(size_t kind, const char *name);

/* Checks that each of `names`, which are parted by spaces, has a row that meets the condition. */
void check_each(const char *names, const char *condition);

/* For a steady program, where no estimate has an excuse: `names` have values on that core, and
 * every metric that has one has the true one. Any other has a reason. */
void check_steady_metrics(size_t kind, const char *core, const char *names);

#endif
