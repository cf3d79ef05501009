/* A lookup in a large map misses the cache three times, each waiting for the last. Done for many
 * keys together, step by step, the misses overlap. */
#ifndef BASE_PREFETCH_H
#define BASE_PREFETCH_H

#include <skopa/util/map.h>

#define PREFETCH_KEYS 32

/* For up to PREFETCH_KEYS keys of one size, which lie in a row and are about to be looked up. */
static inline void prefetch_keys(const skopa_map *map, const void *keys, size_t size, size_t count)
{
    uint32_t hashes[PREFETCH_KEYS];
    uint32_t ids[PREFETCH_KEYS];
    const size_t mask = map->slot_count - 1;
    if (skopa_map_count(map) == 0)
        return;
    for (size_t i = 0; i < count; i++) {
        hashes[i] = skopa_map_hash((const char *)keys + i * size, size);
        __builtin_prefetch(&map->slots[hashes[i] & mask]);
    }
    for (size_t i = 0; i < count; i++) {
        size_t at = hashes[i] & mask;
        while (map->slots[at].id && map->slots[at].hash != hashes[i])
            at = (at + 1) & mask;
        ids[i] = map->slots[at].id ? map->slots[at].id : 1;
        __builtin_prefetch(&map->entries.items[ids[i] - 1]);
    }
    for (size_t i = 0; i < count; i++) {
        __builtin_prefetch(map->entries.items[ids[i] - 1]);
        __builtin_prefetch((const char *)skopa_map_key(map, ids[i]) + size - 1);
    }
}

#endif
