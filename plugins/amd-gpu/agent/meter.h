/* Keeping clear of the faults of the runtime's intercept queues.
 *
 * When the GPU's ring is full, the runtime sets a packet aside and tries again later. Before ROCm 6
 * it then goes on to the next packet, and aborts or runs them out of order. From 7.1 it takes all
 * waiting packets at once, and overruns a buffer if they wrap round the ring. So on 5 and 7 a queue
 * is metered: the module shows the runtime a write index that is never more than one past its read
 * index. Nothing waits: the other packets stay in the program's ring, which fills as it would
 * without skopa.
 *
 * In every release, the second try is lost if the GPU is late to publish its read index. So a quiet
 * queue's doorbell is rung now and then. */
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

/* True once a queue has had enough packets to be full. */
bool meter_wants_nudges(void);

/* [the harvesting thread] Rings for the queues in which nothing was reserved since its last call.
 */
void meter_nudge(void);

#endif
