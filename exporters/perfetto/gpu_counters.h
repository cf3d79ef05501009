/* Draws GPU counters and their metrics: a graph for each under its GPU, which has a dispatch's
 * value from that dispatch's start to its end. */
#ifndef GPU_COUNTERS_H
#define GPU_COUNTERS_H

#include "counters.h"
#include "run.h"

#include <gpu/gpu_readings.h>

struct gpu_counters {
    struct counters *counters;
    struct gpu_readings readings;
    skopa_map first_pids; /* by device */
    bool has_values;
};

void gpu_counters_init(struct gpu_counters *gpu, struct counters *counters);
void gpu_counters_free(struct gpu_counters *gpu);

/* Forgets the last rank's devices and processes, whose numbers the next may have too. */
void gpu_counters_begin_rank(struct gpu_counters *gpu);

/* Takes any record of metadata, and those of `gpu_counter_readings`. */
void gpu_counters_add(struct gpu_counters *gpu, enum published kind, const skopa_record *record);

/* Notes in the trace that kernels were serialised, if they were. */
void gpu_counters_finish(const struct gpu_counters *gpu, struct run *run);

#endif
