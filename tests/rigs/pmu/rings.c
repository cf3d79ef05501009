/* The counts in samples. A ring cannot be written to, so one that gets such samples is replaced,
 * where its reader has mapped it, by plain memory, and the records are copied there. */
#include "simulator.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define BEFORE_COUNTS                                                                              \
    (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |                \
     PERF_SAMPLE_ADDR | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU |                 \
     PERF_SAMPLE_PERIOD)
#define WORD sizeof(uint64_t)

struct ring {
    struct ring *next;
    int descriptor;
    size_t size; /* of the mapping */
    struct perf_event_mmap_page *shown;
    struct perf_event_mmap_page *real; /* NULL while that is shown */
    size_t counts_at;                  /* in a sample, in words */
};

static struct ring *rings;
static atomic_int replaced_count;

bool rings_are_replaced(void)
{
    return replaced_count > 0;
}

/* Far below where the kernel puts things, so that no other thread takes a ring's place while it is
 * being replaced. */
void *rings_place(size_t size)
{
    static atomic_uintptr_t next = UINT64_C(1) << 45;
    uintptr_t number = atomic_fetch_add(&next, size + (size_t)sysconf(_SC_PAGESIZE));
    void *address;
    memcpy(&address, &number, sizeof address);
    return address;
}

void rings_note(int descriptor, void *address, size_t size)
{
    struct ring *ring = malloc(sizeof *ring);
    if (!ring)
        abort();
    *ring = (struct ring){rings, descriptor, size, address, NULL, 0};
    rings = ring;
}

void rings_forget(const void *address)
{
    struct ring **link = &rings;
    while (*link && (*link)->shown != address)
        link = &(*link)->next;
    struct ring *ring = *link;
    if (!ring)
        return;
    if (ring->real) {
        (void)kernel_unmap(ring->real, ring->size);
        replaced_count--;
    }
    *link = ring->next;
    free(ring);
}

void rings_replace(int descriptor, uint64_t sample_type)
{
    struct ring *ring = rings;
    while (ring && ring->descriptor != descriptor)
        ring = ring->next;
    if (!ring || ring->real)
        return;
    /* It is moved, since Linux 7.3 charges a second mapping of a ring to the user's allowance of
     * locked memory, and gives that back only when the user's last process has ended. */
    int plain = MAP_PRIVATE | MAP_ANONYMOUS;
    void *room = kernel_map(NULL, ring->size, plain, -1);
    ring->real = mremap(ring->shown, ring->size, ring->size, MREMAP_MAYMOVE | MREMAP_FIXED, room);
    if (ring->real == MAP_FAILED ||
        kernel_map(ring->shown, ring->size, plain | MAP_FIXED_NOREPLACE, -1) != ring->shown)
        abort();
    *ring->shown = *ring->real;
    ring->shown->data_head = ring->shown->data_tail;
    ring->counts_at = 1 + (size_t)__builtin_popcountll(sample_type & BEFORE_COUNTS);
    replaced_count++;
}

static uint64_t *word_at(struct perf_event_mmap_page *page, uint64_t position)
{
    return (uint64_t *)page + (page->data_offset + position % page->data_size) / WORD;
}

/* Records keep their positions, so the kernel's room is the reader's. */
static void copy_records(struct ring *ring)
{
    static union {
        struct perf_event_header header;
        uint64_t words[(UINT16_MAX + 1) / WORD];
    } record;

    uint64_t head = __atomic_load_n(&ring->real->data_head, __ATOMIC_ACQUIRE);
    for (uint64_t at = ring->shown->data_head; at != head; at += record.header.size) {
        record.words[0] = *word_at(ring->real, at);
        for (size_t i = 1; i < record.header.size / WORD; i++)
            record.words[i] = *word_at(ring->real, at + i * WORD);
        if (record.header.type == PERF_RECORD_SAMPLE)
            groups_sample(record.words + ring->counts_at);
        for (size_t i = 0; i < record.header.size / WORD; i++)
            *word_at(ring->shown, at + i * WORD) = record.words[i];
    }
    __atomic_store_n(&ring->shown->data_head, head, __ATOMIC_RELEASE);
    __atomic_store_n(&ring->real->data_tail,
                     __atomic_load_n(&ring->shown->data_tail, __ATOMIC_ACQUIRE), __ATOMIC_RELEASE);
}

void rings_catch_up(void)
{
    for (struct ring *ring = rings; ring; ring = ring->next) {
        if (ring->real)
            copy_records(ring);
    }
}
