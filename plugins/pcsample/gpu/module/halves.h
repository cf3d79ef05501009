/* Keeping the runtime's thread on the half of its buffer that the GPU fills. Pure.
 *
 * A flush turns the GPU to the other half, while that thread goes on waiting for the first to fill.
 * So flushes come in pairs. If the thread gets in between two, it is left waiting for the wrong
 * half for good, and only flushes empty the buffer. A single one then puts it right. */
#ifndef PCSAMPLE_GPU_HALVES_H
#define PCSAMPLE_GPU_HALVES_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

/* What was delivered since the last round of flushes. */
struct halves {
    atomic_size_t size;
    atomic_bool has_overflowed;
};

static inline void halves_note_delivery(struct halves *halves, size_t size, size_t lost)
{
    halves->size += size;
    if (lost > 0)
        halves->has_overflowed = true;
}

/* After a round's first flush. An overflow with no more than that flush's own half delivered shows
 * that the thread has done nothing. */
static inline bool halves_need_second_flush(const struct halves *halves, size_t half_size)
{
    return !halves->has_overflowed || halves->size > half_size;
}

static inline void halves_end_round(struct halves *halves)
{
    halves->size = 0;
    halves->has_overflowed = false;
}

#endif
