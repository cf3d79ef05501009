/* What the machine offers: the driver, its GPUs, and CUPTI. */
#ifndef NVIDIA_GPU_MACHINE_H
#define NVIDIA_GPU_MACHINE_H

#include "protocol.h"

#include <skopa/collector.h>

uint32_t machine_probe(const skopa_host *host, skopa_error *why);

/* The option `cupti`, or else the first copy in a toolkit's usual folders; false if there is none.
 */
bool machine_find_cupti(const skopa_host *host, char path[PATH_MAX]);

/* The place of the GPU at that PCI address among the driver's, which is nvidia-smi's number for it.
 * False if the driver does not list it. `count` is of all that it lists. */
bool machine_number_gpu(const char *address, uint32_t *number, uint32_t *count);

#endif
