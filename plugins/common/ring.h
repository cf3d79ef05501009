/* One CPU's ring of perf records, read in place.
 *
 * Positions count bytes since the ring began, and never wrap. The events that write to it have
 * sample_id_all, and samples that start with RING_SAMPLE_TYPE and hold no id, stream id or CPU, so
 * that every record's time is at a known place. */
#ifndef COMMON_RING_H
#define COMMON_RING_H

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define RING_SAMPLE_TYPE (PERF_SAMPLE_TID | PERF_SAMPLE_TIME)
#define RING_TRAILER_SIZE 16 /* what sample_id_all adds to the other records */

struct ring;

/* Its bytes are valid until it is consumed. */
struct ring_record {
    const struct ring *ring;
    uint64_t position;
    uint64_t time;
    struct perf_event_header header;
};

struct ring {
    int descriptor;
    int cpu;
    struct perf_event_mmap_page *control;
    const char *data;
    uint64_t size;    /* a power of two */
    uint64_t largest; /* no record needs more room */

    uint64_t tail;
    uint64_t head;           /* as of the last ring_refresh */
    struct ring_record next; /* at the tail, if that is before the head */
    uint64_t full_at;        /* records may be missing at this position; 0 for none */
    bool was_full;           /* ever */
    struct ring *later;      /* for merging */
};

/* Where the kernel has written up to. */
uint64_t ring_head(const struct ring *ring);

/* Whether the next record may find no room. */
bool ring_is_full(const struct ring *ring);

/* The record at `position`; false at `head`. */
bool ring_peek(const struct ring *ring, uint64_t position, uint64_t head,
               struct ring_record *record);

/* Takes in what the kernel has written. Returns whether `next` holds a record. */
bool ring_refresh(struct ring *ring);

/* Gives the room of `next` back to the kernel. Returns whether `next` holds another record. */
bool ring_consume(struct ring *ring);

/* Points at `size` bytes from `offset` past the record's header, in two pieces since they may wrap.
 * False if the record is too short. */
bool ring_span(const struct ring_record *record, size_t offset, size_t size, const void *pieces[2],
               size_t sizes[2]);

/* The same, copied. */
bool ring_copy(const struct ring_record *record, size_t offset, size_t size, void *bytes);

#endif
