/* What the runtime does not pass on about the driver. */
#ifndef PCSAMPLE_GPU_DRIVER_H
#define PCSAMPLE_GPU_DRIVER_H

#include <stdint.h>

/* The revision of its PC sampling for that GPU, as a DRIVER_REVISION. 0 if it does not say. */
uint32_t driver_revision(uint32_t gpu_id);

#endif
