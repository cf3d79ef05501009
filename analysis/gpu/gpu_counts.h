/* What the GPU counters add up to, in memory that grows with the kernels and the events alone. */
#ifndef ANALYSIS_GPU_COUNTS_H
#define ANALYSIS_GPU_COUNTS_H

#include "gpu/gpu_readings.h"

/* The recorded dispatches of one name on one GPU, or in a job on one architecture. */
struct counted_kernel {
    uint32_t id;
    const char *name; /* or NULL */
    uint64_t device;  /* as gpu_readings_pool gives it */
    uint64_t dispatches;
    uint64_t whole_ns;
    bool has_readings;
};

/* An event's operands, over those of a kernel's dispatches that have them all. */
struct gpu_count {
    uint64_t dispatches;
    uint64_t whole_ns;
    uint64_t total; /* of a counter, to the last digit */
    size_t width;   /* the number of operands */
    double *means;
    double *products; /* width by width: the sums of the products of deviations from the means */
};

struct gpu_counts {
    struct gpu_readings readings;
    skopa_map kernels; /* a struct counted_kernel by device and name */
    skopa_map counts;  /* a struct gpu_count by kernel and event */
};

struct gpu_counts gpu_counts_make(const skopa_catalog *catalog);
void gpu_counts_free(struct gpu_counts *counts);

/* Takes a record of any kind. False when out of memory. */
bool gpu_counts_add(struct gpu_counts *counts, enum published kind, const skopa_record *record);

/* NULL if no dispatch has it. */
const struct gpu_count *gpu_counts_find(const struct gpu_counts *counts,
                                        const struct counted_kernel *kernel,
                                        const struct gpu_event *event);

static inline bool gpu_counts_exist(const struct gpu_counts *counts)
{
    return skopa_map_count(&counts->counts) > 0;
}

#endif
