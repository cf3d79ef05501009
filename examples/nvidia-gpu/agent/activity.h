/* CUPTI's records of kernels, copies and allocations, which it hands over in buffers. */
#ifndef NVIDIA_GPU_ACTIVITY_H
#define NVIDIA_GPU_ACTIVITY_H

#include <stdbool.h>

bool activity_start(void);

/* Sends the buffers whose work has all ended. */
void activity_flush(void);

/* [exit] Sends all buffers. Work that has not ended is counted as lost. */
void activity_finish(void);

#endif
