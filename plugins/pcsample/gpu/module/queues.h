/* The queues of the GPUs that are being sampled, each with its ledger. Any thread may call. Their
 * lock is the innermost, and is held for one dispatch or one sample. */
#ifndef PCSAMPLE_GPU_QUEUES_H
#define PCSAMPLE_GPU_QUEUES_H

#include "module.h"

/* False when out of memory. */
bool queues_add(const skopa_gpu_queue *queue);
void queues_remove(uint32_t id);
void queues_clear(void);

/* As in skopa_dispatch_listener. */
void queues_place(const skopa_gpu_dispatch *dispatch);
void queues_finish(uint32_t id, uint64_t dispatch, uint64_t start, uint64_t end);

/* Fills `dispatch` if the sample belongs to one that is recorded, and else `cause`. */
bool queues_tie(uint64_t device, const struct wave *wave, skopa_gpu_dispatch *dispatch,
                enum unused_cause *cause);

/* Whether any dispatch may have samples yet to come. */
bool queues_await_samples(void);

/* A flush that began at `time` has ended. */
void queues_retire(uint64_t time);

#endif
