/* Reads the CPUs' rings as one series in time order, a round at a time.
 *
 * A round takes the records stamped up to a horizon that was read from the clock before the rings'
 * heads were. Whatever a record depends on, as a sample does on its mapping, was complete before
 * that record was stamped, and so is in the same round or an earlier one. */
#ifndef COMMON_MERGE_H
#define COMMON_MERGE_H

#include "common/rings.h"

struct merge_reader {
    void *context;
    /* Returns false to leave the record where it is, and end the round. */
    bool (*take)(void *context, const struct ring_record *record);
    /* Records may be missing from here on. The kernel says how many later, perhaps much later. */
    void (*gap)(void *context);
};

/* Returns false if the reader ended the round. */
bool merge_round(struct rings *rings, uint64_t horizon, const struct merge_reader *reader);

/* The latest time among the unread records that `matches` accepts, or 0. */
uint64_t merge_look_ahead(const struct rings *rings,
                          bool (*matches)(const void *context, const struct ring_record *record),
                          const void *context);

/* Whether records may be missing among the unread ones, or after them. */
bool merge_has_gap_ahead(const struct rings *rings);

/* Whether a ring is more than half full. */
bool merge_is_pressing(const struct rings *rings);
bool merge_is_fuller_than(const struct rings *rings, unsigned eighths);

#endif
