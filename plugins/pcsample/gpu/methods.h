/* The ways to sample an AMD GPU, and the intervals that each takes. Pure, for both the module and
 * the collector. */
#ifndef PCSAMPLE_GPU_METHODS_H
#define PCSAMPLE_GPU_METHODS_H

#include <stdbool.h>
#include <stdint.h>

enum gpu_method { GPU_OFF, GPU_AUTO, GPU_HOST_TRAP, GPU_STOCHASTIC, GPU_METHOD_COUNT };

extern const char *const gpu_method_names[GPU_METHOD_COUNT + 1];

/* Intervals, with both ends. */
struct interval_range {
    uint64_t least;
    uint64_t most;
    uint32_t only_powers_of_two;
};

/* These are for GPU_HOST_TRAP and GPU_STOCHASTIC. */
const char *method_unit(enum gpu_method method);
uint64_t method_default_interval(enum gpu_method method);

/* What AMD's driver takes wherever it has the method. */
struct interval_range method_usual_range(enum gpu_method method);

/* False only where it is known to lack it. `architecture` is such as "gfx90a". */
bool method_may_work_on(enum gpu_method method, const char *architecture);

/* The greatest in the range that is at most `interval`, and the least that is at least it; or 0. */
uint64_t range_below(const struct interval_range *range, uint64_t interval);
uint64_t range_above(const struct interval_range *range, uint64_t interval);

#endif
