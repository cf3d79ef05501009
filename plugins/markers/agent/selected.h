/* Which of a thread's open regions are selected ones, so that each `enter` of the selection gets
 * its `leave`. Every function does nothing for a region that is not selected. */
#ifndef MARKERS_SELECTED_H
#define MARKERS_SELECTED_H

#include <stdbool.h>
#include <stdint.h>

#define MAX_SELECTED_DEPTH 64

/* All zero is a thread outside any. */
struct selected {
    unsigned range_count;
    unsigned stops_seen;
    unsigned count;
    struct {
        unsigned category;
        uint32_t depth;
    } regions[MAX_SELECTED_DEPTH];
};

static inline bool selected_is_inside(const struct selected *selected)
{
    return selected->count > 0 || selected->range_count > 0;
}

void selected_begin(struct selected *selected, unsigned category, uint32_t depth, uint32_t name);
void selected_end(struct selected *selected, unsigned category, uint32_t depth);

void selected_start(struct selected *selected, unsigned category, uint64_t range, uint32_t name);
void selected_stop(struct selected *selected, unsigned category, uint64_t range);

/* Only a thread itself can leave the selection. This leaves its ranges that others have stopped. */
void selected_catch_up(struct selected *selected);

/* The thread ends. */
void selected_forget(struct selected *selected);

#endif
