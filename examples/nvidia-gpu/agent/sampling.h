/* PC sampling, in CUPTI's continuous mode: kernels run as they would, and the GPU adds its samples
 * up by address and stall reason. */
#ifndef NVIDIA_GPU_SAMPLING_H
#define NVIDIA_GPU_SAMPLING_H

#include "module.h"

/* Every function: [any thread] */
void sampling_begin(CUcontext context);

/* Sends what CUPTI has ready. */
void sampling_flush(void);

/* Sends the rest. NULL ends all contexts. */
void sampling_end(CUcontext context);

#endif
