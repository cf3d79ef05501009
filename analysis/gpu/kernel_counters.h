/* Each kernel's GPU counters and metrics, and how far to trust them. docs/outputs/gpu-tables.md has
 * the method and the table. */
#ifndef ANALYSIS_KERNEL_COUNTERS_H
#define ANALYSIS_KERNEL_COUNTERS_H

#include "counters/estimate.h"
#include "profile.h"

/* All zero is empty. */
struct kernel_counters {
    /* Of the GPUs that have events: those with readings first, then by falling time. */
    SKOPA_ARRAY(struct counted_kernel) kernels;
    SKOPA_ARRAY(struct gpu_event) events; /* of all GPUs; the metrics first */
};

struct kernel_counter {
    struct estimate mean; /* per dispatch */
    uint64_t counted;     /* so many dispatches, of the next */
    uint64_t dispatches;
    struct cell total; /* NULL for a metric */
    bool is_atypical;  /* the counted dispatches were much longer or shorter than all */
};

/* Free `counters` even when this fails. */
bool kernel_counters_build(struct kernel_counters *counters, const struct profile *profile,
                           skopa_error *error);
void kernel_counters_free(struct kernel_counters *counters);

/* The event is of the kernel's GPU. */
struct kernel_counter kernel_counter_estimate(const struct profile *profile,
                                              const struct counted_kernel *kernel,
                                              const struct gpu_event *event);

/* In a job: that of the kernel's GPUs, if it is known. Else NULL. */
const char *kernel_counters_architecture(const struct profile *profile,
                                         const struct counted_kernel *kernel);

/* The table `kernel_counters`, for at most `limit` kernels. */
bool kernel_counters_write(const struct profile *profile, size_t limit, struct table_sink *sink,
                           skopa_error *error);

#endif
