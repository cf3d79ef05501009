/* A process's double buffer: opening it on first use, and waiting when it is full. */
#include "agent.h"

#include <skopa/ext/channels.h>

static void *try_begin(const struct outlet *outlet, const struct slot *slot, size_t body_size)
{
    return skopa_double_buffer_begin((void *)slot_memory(outlet, slot),
                                     (uint32_t)outlet->entry->buffer_size, body_size);
}

static struct slot *open_shared(struct outlet *outlet)
{
    struct slot *slot =
        outlet->entry->kind == SKOPA_CHANNEL_DOUBLE_BUFFERS ? slot_open(outlet, 0) : NULL;
    if (!slot)
        return NULL;
    void *body = introduction_is_due(outlet) ? try_begin(outlet, slot, INTRODUCTION_SIZE) : NULL;
    if (body) {
        (void)introduction_write(body);
        skopa_double_buffer_commit(body, RESERVED_TAG(TAG_PROCESS), INTRODUCTION_SIZE);
    }
    struct slot *first = NULL;
    /* Pairs with the load in shared_begin. Of threads that race here, all but one give theirs back.
     */
    if (atomic_compare_exchange_strong(&connection.image->shared_slots[outlet->index], &first,
                                       slot))
        return slot;
    slot_close(outlet, slot);
    return first;
}

static void *begin_slowly(struct outlet *outlet, struct slot *slot, size_t body_size)
{
    if (!slot)
        slot = open_shared(outlet);
    void *body = NULL;
    if (slot && skopa_message_size(body_size) <= outlet->entry->buffer_size) {
        _Atomic uint64_t *remembered = &connection.image->shared_gave_up_at[outlet->index];
        uint64_t gave_up_at = *remembered;
        uint64_t deadline = 0;
        while (!(body = try_begin(outlet, slot, body_size)) &&
               slot_wait(outlet, slot, &deadline, &gave_up_at))
            ;
        if (!body)
            *remembered = gave_up_at;
    }
    if (!body)
        slot_count_drop(outlet, slot);
    return body;
}

void *shared_begin(const skopa_outlet *api, size_t body_size)
{
    struct outlet *outlet = outlet_of(api);
    struct slot *slot = atomic_load(&connection.image->shared_slots[outlet->index]);
    void *body = slot ? try_begin(outlet, slot, body_size) : NULL;
    if (!body) {
        int saved_errno = errno;
        body = begin_slowly(outlet, slot, body_size);
        errno = saved_errno;
    }
    return body;
}

void shared_promise(const skopa_outlet *api, int32_t change)
{
    struct outlet *outlet = outlet_of(api);
    struct slot *slot = atomic_load(&connection.image->shared_slots[outlet->index]);
    if (!slot) {
        int saved_errno = errno;
        slot = open_shared(outlet);
        errno = saved_errno;
    }
    if (slot)
        atomic_fetch_add_explicit(&slot->promised, change, memory_order_relaxed);
}
