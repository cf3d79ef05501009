/* The program's queues. Each is one of the runtime's intercept queues: the program fills a ring in
 * front of the GPU's, and the runtime hands every packet to dispatches_handle on the way. */
#ifndef AMD_GPU_QUEUES_H
#define AMD_GPU_QUEUES_H

#include "agents.h"
#include "flight.h"

#include <stdatomic.h>

union packet {
    hsa_kernel_dispatch_packet_t dispatch;
    hsa_barrier_and_packet_t barrier;
};

#define PACKETS_PER_SLOT 8

/* Never freed, only reused, so that a thread may look through them all with no lock. */
struct queue {
    struct flight flight; /* first, so that one leads to the other */
    struct queue *next;

    _Atomic(hsa_queue_t *) handle; /* NULL while it is not in use */
    _Atomic uint64_t doorbell;
    const struct agent *agent;
    uint32_t id;
    bool is_taken;
    bool is_cooperative;
    bool is_heard;     /* by the listener */
    struct line *line; /* of its kernels, where they take turns for the counters */

    /* Held to use `handle` on a thread that is not the program's. */
    pthread_mutex_t lifetime;
    struct reservations *reservations;
    uint64_t end_at_nudge;

    /* The packet handler's. It runs under the runtime's lock, which is taken under `lifetime`. */
    pthread_mutex_t handling;
    union packet *outgoing; /* PACKETS_PER_SLOT for each slot */
    uint32_t slot_count;
    uint64_t written; /* by the module */
};

void queues_open(void);
void queues_close(void);

/* The start of the list of all, in use or not. */
struct queue *queues_first(void);

/* NULL for a queue that the module did not make. */
struct queue *queues_find(const hsa_queue_t *handle);

#endif
