/* One CPU's ring of perf records, read in place. Records are aligned to 8 bytes, so a word never
 * wraps. */
#include "common/ring.h"

#include <string.h>

#define WORD sizeof(uint64_t)
#define SAMPLE_TIME_AT (2 * WORD)
#define LEAST_RECORD_SIZE (WORD + RING_TRAILER_SIZE)

static const char *at(const struct ring *ring, uint64_t position)
{
    return ring->data + (position & (ring->size - 1));
}

uint64_t ring_head(const struct ring *ring)
{
    /* Pairs with the kernel's write barrier between a record and data_head. */
    return __atomic_load_n(&ring->control->data_head, __ATOMIC_SEQ_CST);
}

bool ring_is_full(const struct ring *ring)
{
    return ring_head(ring) - ring->tail + ring->largest >= ring->size;
}

bool ring_peek(const struct ring *ring, uint64_t position, uint64_t head,
               struct ring_record *record)
{
    if (position == head)
        return false;
    record->ring = ring;
    record->position = position;
    memcpy(&record->header, at(ring, position), sizeof record->header);
    uint64_t size = record->header.size;
    if (size < LEAST_RECORD_SIZE || size % WORD != 0 || size > head - position)
        return false;
    uint64_t time_at = record->header.type == PERF_RECORD_SAMPLE ? SAMPLE_TIME_AT : size - WORD;
    memcpy(&record->time, at(ring, position + time_at), sizeof record->time);
    return true;
}

bool ring_refresh(struct ring *ring)
{
    ring->head = ring_head(ring);
    return ring_peek(ring, ring->tail, ring->head, &ring->next);
}

bool ring_consume(struct ring *ring)
{
    uint64_t old_tail = ring->tail;
    ring->tail += ring->next.header.size;
    /* Pairs with the kernel's load of data_tail before it overwrites the record. Only this store
     * makes room, so the head after it shows the fullest that the ring has been. */
    __atomic_store_n(&ring->control->data_tail, ring->tail, __ATOMIC_SEQ_CST);
    uint64_t head = ring_head(ring);
    if (head - old_tail + ring->largest >= ring->size && ring->full_at == 0) {
        ring->full_at = head;
        ring->was_full = true;
    }
    return ring_peek(ring, ring->tail, ring->head, &ring->next);
}

bool ring_span(const struct ring_record *record, size_t offset, size_t size, const void *pieces[2],
               size_t sizes[2])
{
    size_t body_size = record->header.size - sizeof record->header;
    if (offset > body_size || size > body_size - offset)
        return false;
    const struct ring *ring = record->ring;
    const char *start = at(ring, record->position + sizeof record->header + offset);
    size_t before_end = (size_t)(ring->data + ring->size - start);
    pieces[0] = start;
    pieces[1] = ring->data;
    sizes[0] = size < before_end ? size : before_end;
    sizes[1] = size - sizes[0];
    return true;
}

bool ring_copy(const struct ring_record *record, size_t offset, size_t size, void *bytes)
{
    const void *pieces[2];
    size_t sizes[2];
    if (!ring_span(record, offset, size, pieces, sizes))
        return false;
    memcpy(bytes, pieces[0], sizes[0]);
    memcpy((char *)bytes + sizes[0], pieces[1], sizes[1]);
    return true;
}
