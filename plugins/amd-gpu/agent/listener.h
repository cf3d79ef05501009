/* Telling another module of the dispatches: <skopa/ext/dispatches.h>. Without one, all here does
 * nothing. */
#ifndef AMD_GPU_LISTENER_H
#define AMD_GPU_LISTENER_H

#include "queues.h"

/* It takes the loader's lock. */
void listener_open(const struct root_table *root);
void listener_close(void);

/* Sets queue->is_heard, if the listener is to hear of its dispatches. */
void listener_add_queue(struct queue *queue, hsa_queue_t *handle);
void listener_remove_queue(const struct queue *queue);

/* The packet that goes just after a dispatch of the kernel at `object`, where the queue is heard.
 * It takes no slot: the runtime drops it, and says which slot is next. In front it would be
 * answered even while the ring is full, and the runtime may then give that slot to a barrier of its
 * own. */
union packet listener_mark(const struct queue *queue, const struct work *work, uint64_t object);
void listener_finish(const struct dispatch_message *dispatch);

#endif
