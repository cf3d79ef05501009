/* The hooks on a queue's write index. All use the strongest memory order, whichever was asked for.
 * Where the queue is metered, the program's index lies here and the runtime's follows behind it. */
#include "reservations.h"

#include "meter.h"

struct reservation {
    _Atomic uint64_t end; /* 1 more than the index that it is for */
    struct origin origin;
    bool is_selected;
};

/* Threads reserve before they wait for room, so there are twice as many as the queue has slots. */
struct reservations {
    _Atomic uint64_t metered_index;
    uint64_t count; /* a power of two */
    struct reservation items[];
};

struct reservations *reservations_create(const hsa_queue_t *handle)
{
    size_t count = 2 * (size_t)handle->size;
    struct reservations *all = calloc(1, sizeof *all + count * sizeof *all->items);
    if (all) {
        all->metered_index = runtime.queue_load_write_index_scacquire(handle);
        all->count = count;
    }
    return all;
}

/* A kernel that enqueues moves the runtime's index, past the hooks. */
static _Atomic uint64_t *metered_index(const struct queue *queue)
{
    _Atomic uint64_t *index = &queue->reservations->metered_index;
    uint64_t shown = runtime.queue_load_write_index_scacquire(queue->handle);
    for (uint64_t own = *index; own < shown && !atomic_compare_exchange_weak(index, &own, shown);)
        continue;
    return index;
}

uint64_t reservations_end(const struct queue *queue)
{
    return meter_is_needed() ? *metered_index(queue)
                             : runtime.queue_load_write_index_scacquire(queue->handle);
}

static bool take_origin(struct origin *origin)
{
    module_take_origin(origin);
    if (!module_is_selected())
        return false;
    origin->stack = module_take_stack();
    return true;
}

static void note(const struct queue *queue, uint64_t first, uint64_t end)
{
    struct reservations *all = queue->reservations;
    if (end <= first || !module_is_owner())
        return;
    struct origin origin;
    bool is_selected = take_origin(&origin);
    /* An entry is left alone while its earlier packet has not been handed over. */
    uint64_t limit = runtime.queue_load_read_index_scacquire(queue->handle) + all->count;
    for (uint64_t index = first; index < end && index < limit; index++) {
        struct reservation *reservation = &all->items[index & (all->count - 1)];
        reservation->origin = origin;
        reservation->is_selected = is_selected;
        /* Release: pairs with the acquire in reservations_recall. */
        atomic_store_explicit(&reservation->end, index + 1, memory_order_release);
    }
}

bool reservations_recall(const struct queue *queue, uint64_t index, struct origin *origin)
{
    struct reservations *all = queue->reservations;
    struct reservation *reservation = &all->items[index & (all->count - 1)];
    if (atomic_load_explicit(&reservation->end, memory_order_acquire) != index + 1)
        return take_origin(origin);
    *origin = reservation->origin;
    return reservation->is_selected;
}

static uint64_t load(const hsa_queue_t *handle)
{
    const struct queue *queue = queues_find(handle);
    return queue ? reservations_end(queue) : runtime.queue_load_write_index_scacquire(handle);
}

static void store(const hsa_queue_t *handle, uint64_t index)
{
    const struct queue *queue = queues_find(handle);
    if (queue)
        note(queue, reservations_end(queue), index);
    if (queue && meter_is_needed())
        queue->reservations->metered_index = index;
    else
        runtime.queue_store_write_index_screlease(handle, index);
}

static uint64_t add(const hsa_queue_t *handle, uint64_t count)
{
    const struct queue *queue = queues_find(handle);
    uint64_t first = queue && meter_is_needed()
                         ? atomic_fetch_add(metered_index(queue), count)
                         : runtime.queue_add_write_index_scacq_screl(handle, count);
    if (queue)
        note(queue, first, first + count);
    return first;
}

static uint64_t exchange(const hsa_queue_t *handle, uint64_t expected, uint64_t index)
{
    const struct queue *queue = queues_find(handle);
    uint64_t found = expected;
    if (queue && meter_is_needed())
        (void)atomic_compare_exchange_strong(metered_index(queue), &found, index);
    else
        found = runtime.queue_cas_write_index_scacq_screl(handle, expected, index);
    if (queue && found == expected)
        note(queue, expected, index);
    return found;
}

void reservations_open(void)
{
    RUNTIME_HOOK(queue_store_write_index_relaxed, store);
    RUNTIME_HOOK(queue_store_write_index_screlease, store);
    RUNTIME_HOOK(queue_add_write_index_relaxed, add);
    RUNTIME_HOOK(queue_add_write_index_scacquire, add);
    RUNTIME_HOOK(queue_add_write_index_screlease, add);
    RUNTIME_HOOK(queue_add_write_index_scacq_screl, add);
    RUNTIME_HOOK(queue_cas_write_index_relaxed, exchange);
    RUNTIME_HOOK(queue_cas_write_index_scacquire, exchange);
    RUNTIME_HOOK(queue_cas_write_index_screlease, exchange);
    RUNTIME_HOOK(queue_cas_write_index_scacq_screl, exchange);
    if (meter_is_needed()) {
        RUNTIME_HOOK(queue_load_write_index_relaxed, load);
        RUNTIME_HOOK(queue_load_write_index_scacquire, load);
        meter_open();
    }
}
