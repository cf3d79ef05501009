/* The copy engine, with the packets that ROCr writes for gfx9. Its indices count bytes. */
#include "driver.h"

#include <string.h>

enum operation {
    SDMA_NOP = 0,
    SDMA_COPY = 1,
    SDMA_FENCE = 5,
    SDMA_TRAP = 6,
    SDMA_POLL = 8,
    SDMA_ATOMIC_ADD = 10,
    SDMA_FILL = 11,
    SDMA_TIMESTAMP = 13
};

enum { COPY_RECTANGLE = 4 };

/* Sizes and pitches are stored less one. */

struct header {
    uint32_t operation : 8, variant : 8, nop_words : 14;
};

struct linear_copy {
    uint32_t header;
    uint32_t bytes : 30;
    uint32_t swaps;
    struct wide source, target;
};

/* In elements. */
struct surface {
    struct wide base;
    uint32_t x : 14, : 2, y : 14, : 2;
    uint32_t z : 11, : 2, row_pitch : 19;
    uint32_t slice_pitch : 28;
};

struct rectangle_copy {
    uint32_t : 29, element_shift : 3;
    struct surface source, target;
    uint32_t width : 14, : 2, height : 14, : 2;
    uint32_t depth : 11;
};

struct fence {
    uint32_t header;
    struct wide address;
    uint32_t value;
};

struct trap {
    uint32_t header;
    uint32_t event : 28;
};

struct poll {
    uint32_t : 31, is_of_memory : 1; /* or else of a register, to flush a cache */
    struct wide address;
    uint32_t value, mask, retries;
};

struct atomic_add {
    uint32_t header;
    struct wide address, amount, comparand;
    uint32_t interval;
};

struct fill {
    uint32_t header;
    struct wide address;
    uint32_t value;
    uint32_t bytes : 22;
};

struct timestamp {
    uint32_t header;
    struct wide address;
};

/* Each of these runs a packet and gives its size. */

static size_t copy_linear(const struct queue *queue, const struct linear_copy *packet)
{
    uint64_t start = clock_now();
    size_t bytes = (size_t)packet->bytes + 1;
    memmove(memory_at(wide_value(packet->target)), memory_at(wide_value(packet->source)), bytes);
    log_copy(queue, bytes, start, clock_now());
    return sizeof *packet;
}

static void *row_at(const struct surface *surface, size_t y, size_t z, unsigned element_shift)
{
    size_t element = surface->x + (surface->y + y) * ((size_t)surface->row_pitch + 1) +
                     (surface->z + z) * ((size_t)surface->slice_pitch + 1);
    return memory_at(wide_value(surface->base) + (element << element_shift));
}

static size_t copy_rectangle(const struct queue *queue, const struct rectangle_copy *packet)
{
    uint64_t start = clock_now();
    size_t row_bytes = ((size_t)packet->width + 1) << packet->element_shift;
    size_t bytes = 0;
    for (size_t z = 0; z <= packet->depth; z++) {
        for (size_t y = 0; y <= packet->height; y++, bytes += row_bytes)
            memmove(row_at(&packet->target, y, z, packet->element_shift),
                    row_at(&packet->source, y, z, packet->element_shift), row_bytes);
    }
    log_copy(queue, bytes, start, clock_now());
    return sizeof *packet;
}

static size_t fence(const struct fence *packet)
{
    STORE((uint32_t *)pointer(wide_value(packet->address)), packet->value);
    return sizeof *packet;
}

static size_t trap(const struct trap *packet)
{
    event_set(packet->event);
    return sizeof *packet;
}

static size_t poll(const struct queue *queue, const struct poll *packet)
{
    const uint32_t *word = pointer(wide_value(packet->address));
    uint64_t since = clock_now();
    while (packet->is_of_memory && (LOAD(word) & packet->mask) != packet->value &&
           queue_pause(queue, since))
        continue;
    return sizeof *packet;
}

static size_t atomic_add(const struct atomic_add *packet)
{
    uint64_t *value = pointer(wide_value(packet->address));
    __atomic_fetch_add(value, wide_value(packet->amount), __ATOMIC_SEQ_CST);
    return sizeof *packet;
}

static size_t fill(const struct fill *packet)
{
    uint32_t *words = memory_at(wide_value(packet->address));
    for (size_t i = 0; i <= packet->bytes / sizeof *words; i++)
        words[i] = packet->value;
    return sizeof *packet;
}

static size_t timestamp(const struct queue *queue, const struct timestamp *packet)
{
    STORE((uint64_t *)pointer(wide_value(packet->address)), gpu_ticks(queue->gpu, clock_now()));
    return sizeof *packet;
}

static size_t run_packet(const struct queue *queue, const void *packet)
{
    const struct header *header = packet;
    switch (header->operation) {
    case SDMA_NOP:
        return ((size_t)header->nop_words + 1) * sizeof(uint32_t);
    case SDMA_COPY:
        return header->variant == COPY_RECTANGLE ? copy_rectangle(queue, packet)
                                                 : copy_linear(queue, packet);
    case SDMA_FENCE:
        return fence(packet);
    case SDMA_TRAP:
        return trap(packet);
    case SDMA_POLL:
        return poll(queue, packet);
    case SDMA_ATOMIC_ADD:
        return atomic_add(packet);
    case SDMA_FILL:
        return fill(packet);
    case SDMA_TIMESTAMP:
        return timestamp(queue, packet);
    default:
        log_unknown("SDMA packet", header->operation);
    }
}

void sdma_process(struct queue *queue)
{
    for (uint64_t index = 0; !LOAD(&queue->is_stopping);) {
        for (uint64_t since = clock_now(); index >= LOAD(queue->write_index);) {
            if (!queue_pause(queue, since))
                return;
        }
        index += run_packet(queue, queue->ring + index % queue->ring_size);
        STORE(queue->read_index, index);
    }
}
