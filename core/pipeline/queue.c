/* Batches between threads. The semaphore only wakes the consumer: posting never blocks. */
#include "pipeline/queue.h"

#include "base/clock.h"

#include <stdlib.h>

static void push(_Atomic(struct batch *) *list, struct batch *batch)
{
    batch->next = atomic_load_explicit(list, memory_order_relaxed);
    /* Release: pairs with the acquire in take_all, and hands over the batch with its bytes. */
    while (!atomic_compare_exchange_weak_explicit(list, &batch->next, batch, memory_order_release,
                                                  memory_order_relaxed))
        ;
}

/* Newest first. */
static struct batch *take_all(_Atomic(struct batch *) *list)
{
    /* Acquire: pairs with the release in push. */
    return atomic_exchange_explicit(list, NULL, memory_order_acquire);
}

static void free_list(struct batch *batch)
{
    for (struct batch *next; batch; batch = next) {
        next = batch->next;
        free(batch);
    }
}

void queue_init(struct queue *queue)
{
    *queue = (struct queue){.taken = NULL};
    (void)sem_init(&queue->doorbell, 0, 0);
}

void queue_free(struct queue *queue)
{
    free_list(queue->taken);
    free_list(take_all(&queue->newest));
    (void)sem_destroy(&queue->doorbell);
}

void queue_close(struct queue *queue)
{
    /* Release: pairs with the acquire in queue_take, so that it then finds the last batches. */
    atomic_store_explicit(&queue->closed, true, memory_order_release);
    (void)sem_post(&queue->doorbell);
}

static void wait_for_doorbell(struct queue *queue, uint64_t duration)
{
    /* Semaphores cannot wait on skopa's clock. */
    uint64_t end = skopa_clock_read(CLOCK_MONOTONIC) +
                   (duration < 60 * SKOPA_SECOND ? duration : 60 * SKOPA_SECOND);
    struct timespec time = {(time_t)(end / SKOPA_SECOND), (long)(end % SKOPA_SECOND)};
    (void)sem_clockwait(&queue->doorbell, CLOCK_MONOTONIC, &time);
}

struct batch *queue_take(struct queue *queue, uint64_t deadline, bool *ended)
{
    *ended = false;
    while (!queue->taken) {
        /* Acquire: pairs with the release in queue_close. */
        bool closed = atomic_load_explicit(&queue->closed, memory_order_acquire);
        for (struct batch *batch = take_all(&queue->newest), *older; batch; batch = older) {
            older = batch->next;
            batch->next = queue->taken;
            queue->taken = batch;
        }
        if (queue->taken)
            break;
        uint64_t now = clock_now();
        *ended = closed;
        if (closed || now >= deadline)
            return NULL;
        wait_for_doorbell(queue, deadline - now);
    }
    struct batch *batch = queue->taken;
    queue->taken = batch->next;
    return batch;
}

static size_t under_way(struct producer *producer)
{
    return atomic_load_explicit(&producer->under_way, memory_order_relaxed);
}

void batch_return(struct batch *batch)
{
    struct producer *owner = batch->owner;
    size_t capacity = batch->capacity;
    /* The memory of a backlog beyond the budget is not kept. */
    if (capacity == BATCH_SIZE && under_way(owner) <= owner->budget)
        push(&owner->returned, batch);
    else
        free(batch);
    /* Relaxed: the count only paces the producer, and guards no memory. */
    atomic_fetch_sub_explicit(&owner->under_way, capacity, memory_order_relaxed);
}

void producer_init(struct producer *producer, struct queue *queue, size_t budget)
{
    *producer = (struct producer){.queue = queue, .budget = budget};
}

void producer_free(struct producer *producer)
{
    free(producer->filling);
    free_list(producer->spares);
    free_list(take_all(&producer->returned));
}

void producer_flush(struct producer *producer)
{
    struct batch *batch = producer->filling;
    if (!batch)
        return;
    producer->filling = NULL;
    atomic_fetch_add_explicit(&producer->under_way, batch->capacity, memory_order_relaxed);
    push(&producer->queue->newest, batch);
    (void)sem_post(&producer->queue->doorbell);
}

void producer_offer(struct producer *producer)
{
    if (under_way(producer) <= producer->budget / 8)
        producer_flush(producer);
}

uint64_t producer_offer_every(struct producer *producer, uint64_t interval)
{
    uint64_t now = clock_now();
    if (producer->filling && now - producer->offered_at >= interval) {
        producer->offered_at = now;
        producer_offer(producer);
    }
    return producer->filling ? now + interval : UINT64_MAX;
}

bool producer_is_congested(struct producer *producer)
{
    return under_way(producer) >= producer->budget / 4 * 3;
}

bool producer_is_overwhelmed(struct producer *producer)
{
    return under_way(producer) >= 2 * producer->budget;
}

static bool has_room(struct producer *producer, enum urgency urgency)
{
    if (urgency == MUST_KEEP)
        return under_way(producer) < 4 * producer->budget;
    if (under_way(producer) < producer->budget / 2)
        producer->allowance = 0;
    while (under_way(producer) >= producer->budget + producer->allowance) {
        if (producer->wait_until == 0 || clock_now() >= producer->wait_until)
            return false;
        (void)nanosleep(&(struct timespec){.tv_nsec = 200000}, NULL);
    }
    return true;
}

void *producer_reserve_anew(struct producer *producer, size_t size, enum urgency urgency)
{
    producer_flush(producer);
    if (!has_room(producer, urgency)) {
        producer->lacks_memory = false;
        return NULL;
    }
    if (!producer->spares)
        producer->spares = take_all(&producer->returned);
    size_t capacity = size > BATCH_SIZE ? size : BATCH_SIZE;
    struct batch *batch = capacity == BATCH_SIZE ? producer->spares : NULL;
    if (batch)
        producer->spares = batch->next;
    else
        batch = malloc(sizeof *batch + capacity);
    if (!batch) {
        producer->lacks_memory = true;
        return NULL;
    }
    *batch = (struct batch){.owner = producer, .capacity = capacity, .size = size};
    producer->filling = batch;
    return batch->bytes;
}

bool producer_adopt(struct producer *producer, struct batch *batch)
{
    if (batch->capacity != BATCH_SIZE || batch->size < BATCH_SIZE / 8 * 7 ||
        !producer_reserve_anew(producer, 0, MAY_DROP))
        return false;
    producer->filling->owner = batch->owner;
    batch_return(producer->filling);
    batch->owner = producer;
    producer->filling = batch;
    producer_flush(producer);
    return true;
}
