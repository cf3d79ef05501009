/* Interning in the arena. A name is written whole before one compare-and-swap makes it visible, so
 * a process that dies midway harms nobody, and ids hold across threads, forks and execs. */
#include "agent.h"

#include <skopa/util/map.h>

/* Reached only when the table is nearly full. */
#define MAX_PROBES 256

_Static_assert(ARENA_NAME_SLOTS < SKOPA_NAME_LIMIT, "modules put ids in their tags");

static bool is_equal(const struct names *names, uint64_t word, uint32_t hash, const void *bytes,
                     uint32_t size)
{
    uint32_t offset = (uint32_t)word - 1;
    return word >> 32 == hash && offset <= ARENA_NAME_BYTES - sizeof size - size &&
           memcmp(names->bytes + offset, &size, sizeof size) == 0 &&
           memcmp(names->bytes + offset + sizeof size, bytes, size) == 0;
}

/* The word for a slot, or 0 when the bytes have run out. */
static uint64_t store(struct names *names, uint32_t hash, const void *bytes, uint32_t size)
{
    uint64_t offset =
        atomic_fetch_add_explicit(&names->used, sizeof size + size, memory_order_relaxed);
    if (offset > ARENA_NAME_BYTES - sizeof size - size)
        return 0;
    memcpy(names->bytes + offset, &size, sizeof size);
    memcpy(names->bytes + offset + sizeof size, bytes, size);
    return (uint64_t)hash << 32 | (offset + 1);
}

static uint32_t intern(const void *bytes, size_t size, bool may_add)
{
    struct names *names = &connection.commons->names;
    uint32_t length = size < SKOPA_MAX_STRING ? (uint32_t)size : SKOPA_MAX_STRING;
    uint32_t hash = skopa_map_hash(bytes, length);
    uint64_t own = 0;
    for (uint32_t probe = 0; probe < MAX_PROBES; probe++) {
        uint32_t index = (hash + probe) % ARENA_NAME_SLOTS;
        /* Acquire, here and in skopa: pairs with the release below, which publishes the bytes. */
        uint64_t word = atomic_load_explicit(&names->slots[index], memory_order_acquire);
        if (word == 0) {
            if (!may_add || (!own && !(own = store(names, hash, bytes, length))))
                return 0;
            if (atomic_compare_exchange_strong_explicit(&names->slots[index], &word, own,
                                                        memory_order_acq_rel, memory_order_acquire))
                return index + 1;
        }
        if (is_equal(names, word, hash, bytes, length))
            return index + 1;
    }
    return 0;
}

uint32_t names_intern(const skopa_outlet *api, const void *bytes, size_t size)
{
    (void)api;
    return intern(bytes, size, true);
}

uint32_t names_intern_sparingly(const void *bytes, size_t size)
{
    uint64_t used = atomic_load_explicit(&connection.commons->names.used, memory_order_relaxed);
    return intern(bytes, size, used < ARENA_NAME_BYTES / 2);
}
