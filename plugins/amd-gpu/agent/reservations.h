/* Who launched a packet.
 *
 * The runtime hands a packet over on whichever thread next rings the queue's doorbell, or on its
 * own thread once a full queue has room. The launching thread is the one that reserved the packet's
 * slot, so the module notes its origin when the write index moves. */
#ifndef AMD_GPU_RESERVATIONS_H
#define AMD_GPU_RESERVATIONS_H

#include "queues.h"

void reservations_open(void);

/* To be freed with free. NULL when out of memory. */
struct reservations *reservations_create(const hsa_queue_t *handle);

/* The write index as the program has moved it. */
uint64_t reservations_end(const struct queue *queue);

/* The origin of the packet at `index`. Returns whether its thread was selected then. */
bool reservations_recall(const struct queue *queue, uint64_t index, struct origin *origin);

#endif
