/* Mapping a slot's buffer for as long as this process holds the slot. A channel's buffers span
 * gigabytes, which would count against a limit on address space that the program sets later.
 *
 * There is no descriptor to map from. But mremap with an old size of 0 maps a shared file again,
 * from the same offset and at any length, so one inaccessible anchor leads to every buffer. */
#include "agent.h"

#include <sys/mman.h>
#include <sys/resource.h>

/* Under a limit on address space, the buffers take no more than this part of it, and so does a step
 * on the way to one. */
#define ADDRESS_SPACE_SHARE 16

void buffers_prepare(struct outlet *outlet, int descriptor)
{
    void *anchor = mmap(NULL, ARENA_ALIGNMENT, PROT_NONE, MAP_SHARED | MAP_NORESERVE, descriptor,
                        (off_t)outlet->entry->buffers_offset);
    if (anchor == MAP_FAILED)
        return;
    (void)madvise(anchor, ARENA_ALIGNMENT, MADV_DONTDUMP);
    outlet->anchor = anchor;
    outlet->buffers = calloc(outlet->entry->slot_count, sizeof *outlet->buffers);
    outlet->slot_count = outlet->buffers ? outlet->entry->slot_count : 0;
}

static size_t channel_share(void)
{
    struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
    (void)getrlimit(RLIMIT_AS, &limit);
    size_t share = limit.rlim_cur / ADDRESS_SPACE_SHARE / connection.directory->channel_count;
    return (share / ARENA_ALIGNMENT + 1) * ARENA_ALIGNMENT;
}

/* Each step maps the file from where the last one ended, and gives back all but its own end. */
static unsigned char *map_from(unsigned char *anchor, size_t offset, size_t size,
                               size_t longest_step)
{
    unsigned char *reached = anchor;
    do {
        size_t step = offset < longest_step ? offset : longest_step;
        offset -= step;
        unsigned char *stretch =
            mremap(reached, 0, step + (offset ? ARENA_ALIGNMENT : size), MREMAP_MAYMOVE);
        if (reached != anchor)
            (void)munmap(reached, ARENA_ALIGNMENT);
        if (stretch == MAP_FAILED)
            return NULL;
        if (step)
            (void)munmap(stretch, step);
        reached = stretch + step;
    } while (offset);
    return reached;
}

static size_t index_of(const struct outlet *outlet, const struct slot *slot)
{
    return (size_t)(slot - outlet->control->slots);
}

bool buffer_map(struct outlet *outlet, const struct slot *slot)
{
    size_t index = index_of(outlet, slot);
    atomic_uint *count = &connection.image->buffer_counts[outlet->index];
    /* A fork has its parent's. */
    if (outlet->buffers[index]) {
        atomic_fetch_add(count, 1);
        return true;
    }
    size_t stride = outlet->entry->stride;
    size_t share = channel_share();
    size_t others = atomic_fetch_add(count, 1);
    unsigned char *buffer = others == 0 || (others + 1) * stride <= share
                                ? map_from(outlet->anchor, index * stride, stride, share)
                                : NULL;
    if (buffer && mprotect(buffer, stride, PROT_READ | PROT_WRITE) == 0) {
        outlet->buffers[index] = buffer;
        return true;
    }
    if (buffer)
        (void)munmap(buffer, stride);
    atomic_fetch_sub(count, 1);
    return false;
}

void buffer_unmap(struct outlet *outlet, const struct slot *slot)
{
    /* Forgotten first, since another thread may fork at any time. */
    unsigned char *buffer = atomic_exchange(&outlet->buffers[index_of(outlet, slot)], NULL);
    if (!buffer)
        return;
    (void)munmap(buffer, outlet->entry->stride);
    atomic_fetch_sub(&connection.image->buffer_counts[outlet->index], 1);
}

unsigned char *slot_memory(const struct outlet *outlet, const struct slot *slot)
{
    return outlet->buffers[index_of(outlet, slot)];
}
