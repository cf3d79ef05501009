/* Feeding an intercept queue of ROCm 5 one packet at a time.
 *
 * When the GPU's ring is full, the runtime sets a packet aside and tries again later. Before ROCm 6
 * it then goes on to the next packet, and aborts or runs them out of order. So the module shows it
 * a write index that is never more than one past its read index. Nothing waits: the other packets
 * stay in the program's ring, which fills as it would without skopa. */
#ifndef AMD_GPU_METER_H
#define AMD_GPU_METER_H

#include "queues.h"

static inline bool meter_is_needed(void)
{
    return runtime.layout != LAYOUT_6;
}

void meter_open(void);

/* [the packet handler] `count` outgoing packets are about to be written. Returns how many to write,
 * for it may add some. */
size_t meter_pass(struct queue *queue, size_t count);

/* [the harvesting thread] Goes on feeding the queues that were full. */
void meter_resume(void);

#endif
