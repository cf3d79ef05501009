/* Batches of bytes, passed from producing threads to one consuming thread with no lock.
 *
 * A producer fills a batch and pushes it on the queue's list. The consumer takes the whole list at
 * once, and when done pushes each batch on its producer's list of spares. Since lists are only ever
 * taken whole, a compare-and-swap cannot be fooled by a batch that left and came back. A producer's
 * batches arrive in order, and its budget bounds how much it has under way. */
#ifndef PIPELINE_QUEUE_H
#define PIPELINE_QUEUE_H

#include <semaphore.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define BATCH_SIZE ((size_t)256 << 10)
#define BATCH_SLACK 48

struct batch {
    struct batch *next;
    struct producer *owner;
    size_t capacity;
    size_t size;
    bool has_requests; /* see item_is_request */
    _Alignas(8) unsigned char bytes[];
};

struct queue {
    _Atomic(struct batch *) newest;
    sem_t doorbell;
    atomic_bool closed;
    struct batch *taken; /* the consumer's own, oldest first */
};

struct producer {
    struct queue *queue;
    size_t budget;
    size_t allowance;    /* beyond the budget, until the consumer has caught up */
    uint64_t wait_until; /* on skopa's clock: until then, wait for room instead of refusing */
    uint64_t offered_at; /* by producer_offer_every */
    bool lacks_memory;   /* and not room, when it last refused */
    struct batch *filling;
    struct batch *spares;
    _Atomic(struct batch *) returned;
    atomic_size_t under_way; /* bytes of the batches that were pushed and not yet returned */
};

enum urgency {
    MAY_DROP,
    MUST_KEEP /* may pass the budget, up to four times over */
};

void queue_init(struct queue *queue);
void queue_free(struct queue *queue);

/* [any thread, once every producer has flushed for the last time] */
void queue_close(struct queue *queue);

/* [consumer] The oldest batch. NULL at `deadline` on skopa's clock, or with `*ended` set when the
 * queue is closed and empty. */
struct batch *queue_take(struct queue *queue, uint64_t deadline, bool *ended);

/* [consumer] */
void batch_return(struct batch *batch);

/* The rest are for the producer's thread. */

void producer_init(struct producer *producer, struct queue *queue, size_t budget);

/* Once all its batches have been returned. */
void producer_free(struct producer *producer);

void *producer_reserve_anew(struct producer *producer, size_t size, enum urgency urgency);

/* Room for `size` bytes, a multiple of 8, to fill before the next call. NULL when over budget or
 * out of memory. */
static inline void *producer_reserve(struct producer *producer, size_t size, enum urgency urgency)
{
    struct batch *batch = producer->filling;
    if (!batch || size > batch->capacity - batch->size)
        return producer_reserve_anew(producer, size, urgency);
    batch->size += size;
    return batch->bytes + batch->size - size;
}

/* The same, or NULL where that takes a call. BATCH_SLACK bytes after the room may be written too.
 */
static inline void *producer_try_reserve(struct producer *producer, size_t size)
{
    struct batch *batch = producer->filling;
    if (!batch || size + BATCH_SLACK > batch->capacity - batch->size)
        return NULL;
    batch->size += size;
    return batch->bytes + batch->size - size;
}

/* Sends on another producer's batch without a copy, and gives that one an empty batch for it.
 * False, with the batch left alone, if it has too much room to be worth its part of the budget. */
bool producer_adopt(struct producer *producer, struct batch *batch);

/* Sends the batch being filled. */
void producer_flush(struct producer *producer);

/* The same, unless the consumer is well behind: it could not take the batch yet, and half-empty
 * batches would use up the budget. Call it again later. */
void producer_offer(struct producer *producer);

/* The same, at most once in `interval`: to wake the consumer costs more than many records do.
 * Returns the latest time for the next call, on skopa's clock; UINT64_MAX if nothing waits. */
uint64_t producer_offer_every(struct producer *producer, uint64_t interval);

/* Lets `size` more bytes pass the budget, up to `most` in all. */
static inline void producer_allow(struct producer *producer, size_t size, size_t most)
{
    if (producer->allowance < most)
        producer->allowance += size;
}

bool producer_is_congested(struct producer *producer);

/* Whether MUST_KEEP has used a good part of what it may. */
bool producer_is_overwhelmed(struct producer *producer);

#endif
