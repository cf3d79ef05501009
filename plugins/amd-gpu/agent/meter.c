/* The hook on doorbells, the loop that feeds a queue, and the nudges. */
#include "meter.h"

#include "harvest.h"
#include "reservations.h"

static _Thread_local bool is_feeding;
static atomic_bool has_room_again;
static atomic_bool wants_nudges;

/* Threads may do this at once. One with a stale index changes nothing, finds that the read index
 * has moved, and goes round again. */
static void feed(struct queue *queue, const hsa_queue_t *handle)
{
    is_feeding = true;
    uint64_t next = runtime.queue_load_read_index_scacquire(handle);
    for (uint64_t tried = next - 1; next != tried && next < reservations_end(queue);
         next = runtime.queue_load_read_index_scacquire(handle)) {
        tried = next;
        (void)runtime.queue_cas_write_index_scacq_screl(handle, next, next + 1);
        runtime.signal_store_screlease(handle->doorbell_signal, (hsa_signal_value_t)next);
    }
    is_feeding = false;
}

static void store_signal(hsa_signal_t signal, hsa_signal_value_t value)
{
    for (struct queue *queue = queues_first(); queue; queue = queue->next) {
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

/* If ROCm 5 first runs out of room before the ring's last slot, it waits for a read index below 0,
 * for ever. Empty barriers take it past the places where a dispatch's packets might not fit. */
static size_t pad(struct queue *queue, size_t count)
{
    while (queue->written + count >= queue->slot_count - PACKETS_PER_SLOT &&
           queue->written + count < queue->slot_count - 1)
        queue->outgoing[count++].barrier =
            (hsa_barrier_and_packet_t){.header = HSA_PACKET_TYPE_BARRIER_AND};
    return count;
}

size_t meter_pass(struct queue *queue, size_t count)
{
    /* With nobody feeding, this is the runtime's second try. Its thread holds the queue's lock, so
     * another has to go on. */
    if (meter_is_needed() && !is_feeding) {
        has_room_again = true;
        harvest_wake();
    }
    if (runtime.layout < LAYOUT_6)
        count = pad(queue, count);
    queue->written += count;
    if (queue->written >= queue->slot_count && !wants_nudges) {
        wants_nudges = true;
        harvest_wake();
    }
    return count;
}

static void visit_queues(void (*visit)(struct queue *queue, const hsa_queue_t *handle))
{
    for (struct queue *queue = queues_first(); queue; queue = queue->next) {
        (void)module_lock(&queue->lifetime);
        const hsa_queue_t *handle = queue->handle;
        if (handle)
            visit(queue, handle);
        module_unlock(&queue->lifetime);
    }
}

void meter_resume(void)
{
    if (atomic_exchange(&has_room_again, false))
        visit_queues(feed);
}

bool meter_wants_nudges(void)
{
    return wants_nudges;
}

/* A busy queue needs none, and some releases of HIP write a packet's header before its body. */
static void nudge(struct queue *queue, const hsa_queue_t *handle)
{
    uint64_t end = reservations_end(queue);
    if (end > 0 && end == queue->end_at_nudge)
        runtime.signal_store_screlease(handle->doorbell_signal, (hsa_signal_value_t)(end - 1));
    queue->end_at_nudge = end;
}

void meter_nudge(void)
{
    visit_queues(nudge);
}
