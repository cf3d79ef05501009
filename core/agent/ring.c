/* The slow paths of a ring's writer: opening, wrapping, waiting and closing. The fast path is
 * inline in <skopa/agent.h>. The writer keeps its own head and never reads it back, and stays
 * inside its ring whatever the shared tail says. */
#include "agent.h"

#include <skopa/ext/channels.h>

#include <pthread.h>
#include <unistd.h>

/* What a skopa_ring has in `reserved`. */
struct __attribute__((may_alias)) ring_state {
    struct outlet *outlet;
    struct slot *slot; /* NULL when closed */
    skopa_ring *next;  /* among its thread's rings */
    uint64_t gave_up_at;
    bool listed;
};

_Static_assert(sizeof(struct ring_state) <= sizeof((skopa_ring *)NULL)->reserved, "it must fit");

/* Its value is the first of the thread's rings. */
static pthread_key_t thread_rings;

static struct ring_state *state_of(skopa_ring *ring)
{
    return (struct ring_state *)ring->reserved;
}

/* After a fork the slot is the parent's, and the child leaves it alone. */
static struct slot *own_slot(skopa_ring *ring)
{
    struct slot *slot = state_of(ring)->slot;
    return slot && __atomic_load_n(ring->current_image, __ATOMIC_RELAXED) == ring->image ? slot
                                                                                         : NULL;
}

/* While the thread ends there is no list, and close_thread_rings has it. */
static void unlist(skopa_ring *ring)
{
    skopa_ring *first = pthread_getspecific(thread_rings);
    for (skopa_ring **link = &first; *link; link = &state_of(*link)->next) {
        if (*link == ring) {
            *link = state_of(ring)->next;
            state_of(ring)->listed = false;
            (void)pthread_setspecific(thread_rings, first);
            return;
        }
    }
}

void ring_close(const skopa_outlet *api, skopa_ring *ring)
{
    int saved_errno = errno;
    uint32_t was_pending = ring->pending;
    ring->pending = 1;
    /* As in skopa_ring_begin: keeps a handler on this thread out of the ring meanwhile. */
    atomic_signal_fence(memory_order_seq_cst);
    struct slot *slot = own_slot(ring);
    ring->room = 0;
    state_of(ring)->slot = NULL;
    unlist(ring);
    if (slot)
        slot_close(outlet_of(api), slot);
    atomic_signal_fence(memory_order_seq_cst);
    ring->pending = was_pending;
    errno = saved_errno;
}

static void close_thread_rings(void *first)
{
    for (skopa_ring *ring = first; ring; ring = state_of(ring)->next) {
        state_of(ring)->listed = false;
        ring_close(&state_of(ring)->outlet->api, ring);
    }
}

bool rings_prepare(void)
{
    return pthread_key_create(&thread_rings, close_thread_rings) == 0;
}

void ring_detach(skopa_ring *ring)
{
    state_of(ring)->listed = true;
}

/* Commits a message from within a slow path, where `pending` must stay set. */
static void put(skopa_ring *ring, enum reserved_tag tag, size_t size)
{
    *(skopa_message *)(void *)ring->cursor = (skopa_message){(uint32_t)size, RESERVED_TAG(tag)};
    ring->cursor += size;
    ring->head += size;
    /* Release: as in skopa_ring_commit. */
    __atomic_store_n(ring->shared_head, ring->head, __ATOMIC_RELEASE);
}

static bool open_slot(struct outlet *outlet, skopa_ring *ring)
{
    struct ring_state *state = state_of(ring);
    ring->room = 0;
    state->outlet = outlet;
    state->gave_up_at = 0;
    state->slot = outlet->entry->kind == SKOPA_CHANNEL_RINGS ? slot_open(outlet, gettid()) : NULL;
    if (!state->slot)
        return false;
    ring->cursor = slot_memory(outlet, state->slot);
    ring->head = 0;
    ring->shared_head = &state->slot->head;
    ring->current_image = &connection.image->number;
    ring->image = __atomic_load_n(ring->current_image, __ATOMIC_RELAXED);
    if (!state->listed) {
        state->next = pthread_getspecific(thread_rings);
        state->listed = pthread_setspecific(thread_rings, ring) == 0;
    }
    if (introduction_is_due(outlet))
        put(ring, TAG_PROCESS,
            skopa_message_size(introduction_write(ring->cursor + sizeof(skopa_message))));
    return true;
}

bool ring_open(const skopa_outlet *api, skopa_ring *ring)
{
    int saved_errno = errno;
    ring->pending = 1;
    /* As in skopa_ring_begin. */
    atomic_signal_fence(memory_order_seq_cst);
    bool open = own_slot(ring) || open_slot(outlet_of(api), ring);
    atomic_signal_fence(memory_order_seq_cst);
    ring->pending = 0;
    errno = saved_errno;
    return open;
}

static uint64_t free_bytes(const struct outlet *outlet, skopa_ring *ring)
{
    /* Acquire: pairs with skopa's release of the tail, so the bytes are written after it read them.
     */
    uint64_t used =
        ring->head - atomic_load_explicit(&state_of(ring)->slot->tail, memory_order_acquire);
    return used <= outlet->entry->buffer_size ? outlet->entry->buffer_size - used : 0;
}

/* A message never wraps: one that would is put after padding, at the start. */
static bool find_room(const struct outlet *outlet, skopa_ring *ring, size_t size)
{
    uint64_t ring_size = outlet->entry->buffer_size;
    unsigned char *start = slot_memory(outlet, state_of(ring)->slot);
    uint64_t to_end = ring_size - ring->head % ring_size;
    uint64_t free = free_bytes(outlet, ring);
    ring->cursor = start + ring->head % ring_size;
    ring->room = 0;
    if (size > to_end) {
        if (free < to_end + size)
            return false;
        put(ring, TAG_PADDING, to_end);
        ring->cursor = start;
        free -= to_end;
        to_end = ring_size;
    }
    ring->room = free < to_end ? free : to_end;
    return size <= ring->room;
}

bool ring_make_room(const skopa_outlet *api, skopa_ring *ring, size_t size)
{
    int saved_errno = errno;
    struct outlet *outlet = outlet_of(api);
    struct ring_state *state = state_of(ring);
    bool found = false;
    if ((own_slot(ring) || open_slot(outlet, ring)) && size <= outlet->entry->buffer_size / 2) {
        uint64_t deadline = 0;
        while (!(found = find_room(outlet, ring, size)) &&
               slot_wait(outlet, state->slot, &deadline, &state->gave_up_at))
            ;
    }
    if (!found)
        slot_count_drop(outlet, state->slot);
    errno = saved_errno;
    return found;
}

void ring_refuse(const skopa_outlet *api, skopa_ring *ring)
{
    slot_count_drop(outlet_of(api), ring->current_image ? own_slot(ring) : NULL);
}

bool ring_is_congested(const skopa_outlet *api, skopa_ring *ring)
{
    const struct outlet *outlet = outlet_of(api);
    return own_slot(ring) && free_bytes(outlet, ring) < outlet->entry->buffer_size / 4;
}
