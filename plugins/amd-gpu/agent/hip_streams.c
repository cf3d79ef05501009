/* An open hash table whose addresses stay for good, so that a search needs no lock. Each word is
 * only ever read for itself, so all its accesses are relaxed. */
#include "hip_streams.h"

#include <stdatomic.h>
#include <stddef.h>

enum { NULL_STREAM, LEGACY_STREAM, PER_THREAD_STREAM }; /* HIP's own values of hipStream_t */
enum { SLOT_BITS = 12, SLOT_COUNT = 1 << SLOT_BITS, SEARCH_LIMIT = 64, DEFAULT_NUMBER = 1 };

static struct slot {
    _Atomic uintptr_t stream;
    _Atomic uint32_t number; /* 0 until its first use */
} slots[SLOT_COUNT];

static _Atomic uint32_t last_number = DEFAULT_NUMBER;
static _Thread_local _Atomic uint32_t own_stream_number;

/* Takes a free slot if the stream has none. NULL when there is no room. */
static struct slot *slot_of(uintptr_t stream)
{
    size_t first = (size_t)(stream * UINT64_C(0x9e3779b97f4a7c15) >> (64 - SLOT_BITS));
    for (size_t i = 0; i < SEARCH_LIMIT; i++) {
        struct slot *slot = &slots[(first + i) % SLOT_COUNT];
        uintptr_t found = atomic_load_explicit(&slot->stream, memory_order_relaxed);
        if (found == 0 &&
            atomic_compare_exchange_strong_explicit(&slot->stream, &found, stream,
                                                    memory_order_relaxed, memory_order_relaxed))
            return slot;
        if (found == stream)
            return slot;
    }
    return NULL;
}

static uint32_t number_at(_Atomic uint32_t *place)
{
    uint32_t number = atomic_load_explicit(place, memory_order_relaxed);
    if (number != 0)
        return number;
    uint32_t next = atomic_fetch_add_explicit(&last_number, 1, memory_order_relaxed) + 1;
    return atomic_compare_exchange_strong_explicit(place, &number, next, memory_order_relaxed,
                                                   memory_order_relaxed)
               ? next
               : number;
}

uint32_t hip_stream_number(uintptr_t stream)
{
    if (stream == NULL_STREAM || stream == LEGACY_STREAM)
        return DEFAULT_NUMBER;
    if (stream == PER_THREAD_STREAM)
        return number_at(&own_stream_number);
    struct slot *slot = slot_of(stream);
    return slot ? number_at(&slot->number) : 0;
}

void hip_stream_forget(uintptr_t stream)
{
    struct slot *slot = stream > PER_THREAD_STREAM ? slot_of(stream) : NULL;
    if (slot)
        atomic_store_explicit(&slot->number, 0, memory_order_relaxed);
}
