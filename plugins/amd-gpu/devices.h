/* Which of the machine's GPUs the runtime would get from the driver, and why none.
 *
 * No device is opened: that would wake a sleeping GPU, and make skopa one of the driver's compute
 * processes for as long as it runs. */
#ifndef AMD_GPU_DEVICES_H
#define AMD_GPU_DEVICES_H

#include "topology.h"

#include <skopa/collector.h>

/* Returns a skopa_availability, and fills `why` unless that is SKOPA_AVAILABLE. Free `usable`
 * whatever the answer; it has at least one GPU unless that is SKOPA_UNAVAILABLE. */
uint32_t devices_find(struct topology *usable, skopa_error *why);

#endif
