/* The variables that hide GPUs from a program, read as the runtimes read them. All here is pure. */
#ifndef AMD_GPU_VISIBILITY_H
#define AMD_GPU_VISIBILITY_H

#include "topology.h"

#include <skopa/collector.h>

/* The HSA runtime applies the first. HIP and OpenCL then choose among the GPUs that it leaves. */
enum { VISIBLE_ROCR, VISIBLE_HIP, VISIBLE_CUDA, VISIBLE_OPENCL, VISIBLE_COUNT };

extern const char *const visibility_names[VISIBLE_COUNT];

struct visibility {
    const char *values[VISIBLE_COUNT]; /* NULL where not set */
};

/* Of the GPUs that the runtime can open, keeps those that ROCR_VISIBLE_DEVICES lists, in its order.
 */
void visibility_filter(const char *value, struct topology *usable);

/* Returns a skopa_availability: unavailable if every GPU is hidden from every program, and degraded
 * if only from HIP or OpenCL. It filters `usable`, which must not be empty. */
uint32_t visibility_judge(const struct visibility *visibility, struct topology *usable,
                          skopa_error *why);

#endif
