/* The hook on doorbells, and the loop that feeds a queue. */
#include "meter.h"

#include "harvest.h"
#include "reservations.h"

static _Thread_local bool is_feeding;
static atomic_bool has_room_again;

/* Threads may do this at once. One that stores a stale index then finds that the read index has
 * moved, and goes round again. */
static void feed(const struct queue *queue, const hsa_queue_t *handle)
{
    is_feeding = true;
    uint64_t next = runtime.queue_load_read_index_scacquire(handle);
    for (uint64_t tried = next - 1; next != tried && next < reservations_end(queue);
         next = runtime.queue_load_read_index_scacquire(handle)) {
        tried = next;
        runtime.queue_store_write_index_screlease(handle, next + 1);
        runtime.signal_store_screlease(handle->doorbell_signal, (hsa_signal_value_t)next);
    }
    is_feeding = false;
}

static void store_signal(hsa_signal_t signal, hsa_signal_value_t value)
{
    for (const struct queue *queue = queues_first(); queue; queue = queue->next) {
        const hsa_queue_t *handle = queue->handle;
        if (handle && queue->doorbell == signal.handle) {
            feed(queue, handle);
            return;
        }
    }
    runtime.signal_store_screlease(signal, value);
}

void meter_open(void)
{
    RUNTIME_HOOK(signal_store_relaxed, store_signal);
    RUNTIME_HOOK(signal_store_screlease, store_signal);
}

size_t meter_pass(struct queue *queue, size_t count)
{
    /* With nobody feeding, this is the runtime's second try. Its thread holds the queue's lock, so
     * another has to go on. */
    if (!is_feeding) {
        has_room_again = true;
        harvest_wake();
    }
    /* If it first runs out of room before the ring's last slot, it waits for a read index below 0,
     * for ever. Empty barriers take it past the places where a dispatch's packets might not fit. */
    while (queue->written + count >= queue->slot_count - PACKETS_PER_SLOT &&
           queue->written + count < queue->slot_count - 1)
        queue->outgoing[count++].barrier =
            (hsa_barrier_and_packet_t){.header = HSA_PACKET_TYPE_BARRIER_AND};
    queue->written += count;
    return count;
}

void meter_resume(void)
{
    if (!atomic_exchange(&has_room_again, false))
        return;
    for (struct queue *queue = queues_first(); queue; queue = queue->next) {
        (void)module_lock(&queue->lifetime);
        const hsa_queue_t *handle = queue->handle;
        if (handle)
            feed(queue, handle);
        module_unlock(&queue->lifetime);
    }
}
