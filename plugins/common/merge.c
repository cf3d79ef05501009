/* Reads the CPUs' rings as one series in time order. */
#include "common/merge.h"

/* Puts `ring` into a list that is sorted by the time of each ring's next record. Samples come at
 * one rate on every CPU, so a ring that was just read nearly always belongs at the end. */
static void enlist(struct ring **first, struct ring **last, struct ring *ring)
{
    struct ring **place = *first && (*last)->next.time <= ring->next.time ? &(*last)->later : first;
    while (*place && (*place)->next.time <= ring->next.time)
        place = &(*place)->later;
    ring->later = *place;
    *place = ring;
    if (!ring->later)
        *last = ring;
}

bool merge_round(struct rings *rings, uint64_t horizon, const struct merge_reader *reader)
{
    struct ring *first = NULL;
    struct ring *last = NULL;
    for (size_t i = 0; i < rings->count; i++) {
        if (ring_refresh(&rings->items[i]))
            enlist(&first, &last, &rings->items[i]);
    }
    while (first && first->next.time <= horizon) {
        struct ring *ring = first;
        if (!reader->take(reader->context, &ring->next))
            return false;
        first = ring->later;
        if (ring_consume(ring))
            enlist(&first, &last, ring);
        if (ring->full_at == ring->tail) {
            ring->full_at = 0;
            reader->gap(reader->context);
        }
    }
    return true;
}

uint64_t merge_look_ahead(const struct rings *rings,
                          bool (*matches)(const void *context, const struct ring_record *record),
                          const void *context)
{
    uint64_t latest = 0;
    for (size_t i = 0; i < rings->count; i++) {
        const struct ring *ring = &rings->items[i];
        uint64_t head = ring_head(ring);
        struct ring_record record;
        for (uint64_t at = ring->tail; ring_peek(ring, at, head, &record);
             at += record.header.size) {
            if (record.time > latest && matches(context, &record))
                latest = record.time;
        }
    }
    return latest;
}

bool merge_has_gap_ahead(const struct rings *rings)
{
    for (size_t i = 0; i < rings->count; i++) {
        const struct ring *ring = &rings->items[i];
        if (ring->full_at != 0 || ring_is_full(ring))
            return true;
    }
    return false;
}

bool merge_is_pressing(const struct rings *rings)
{
    return merge_is_fuller_than(rings, 4);
}

bool merge_is_fuller_than(const struct rings *rings, unsigned eighths)
{
    for (size_t i = 0; i < rings->count; i++) {
        const struct ring *ring = &rings->items[i];
        if (ring_head(ring) - ring->tail > ring->size / 8 * eighths)
            return true;
    }
    return false;
}
