/* Why a GPU is not sampled, and what to do about it. Pure. Each returns false. */
#ifndef PCSAMPLE_GPU_EXPLAIN_H
#define PCSAMPLE_GPU_EXPLAIN_H

#include "messages.h"

#include <skopa/error.h>

/* `gpu` is such as "GPU 0 (gfx90a)". */
bool explain_architecture(enum gpu_method method, const char *gpu, skopa_error *why);

bool explain_interval(enum gpu_method method, uint64_t interval, const struct interval_range *range,
                      skopa_error *why);

bool explain_runtime(enum gpu_method method, const char *path, skopa_error *why);

/* For any outcome but GPU_SAMPLING. `runtime` is the path of its library. */
bool explain_status(const struct gpu_status *status, const char *gpu, const char *runtime,
                    skopa_error *why);

#endif
