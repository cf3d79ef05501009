/* Hardware counters. They count for the whole GPU, so each kernel takes its turn there, and a
 * recorded one has a pass of counters around it. Without the option `counters` this does nothing.
 */
#ifndef AMD_GPU_TURNS_H
#define AMD_GPU_TURNS_H

#include "queues.h"

/* [under the lock for making and destroying queues] The first queue of a GPU is slow to add. Remove
 * a queue before its flight is cleared. */
void turns_add_queue(struct queue *queue);
void turns_remove_queue(struct queue *queue, bool still_runs);

/* [the packet handler] Adds at `*next` what comes before the kernel: at most three packets.
 * `recorded` is NULL for a kernel that is not. Returns NULL if the kernel takes no turn. */
struct turn *turns_begin(struct queue *queue, const hsa_kernel_dispatch_packet_t *dispatch,
                         const struct dispatch_message *recorded, union packet **next);
/* And what comes after it, at most two. `kernel` is its outgoing packet. */
union packet *turns_end(const struct queue *queue, const struct turn *turn, union packet *kernel,
                        union packet *next);

/* Sends the promised message of a recorded dispatch, now or when its counters have been read. */
void turns_report(struct turn *turn, const struct dispatch_message *dispatch);

/* Waits a little for the kernels that are left, and then lets all through. */
void turns_stop(void);
/* After that, and after the last queue is removed. */
void turns_close(void);

#endif
