/* What a sampled group counted between two samples of one ring. Pure. */
#ifndef COUNTING_DELTA_H
#define COUNTING_DELTA_H

#include "common/counting/group.h"

/* All zero is none, which is what a loss or throttling leaves. */
struct delta_end {
    int32_t tid;
    uint64_t group;
    uint64_t turn;
    uint64_t time;
    struct group_counts totals;
};

/* False unless both ends are of one thread, group and turn, and the group missed no more than
 * `slack` nanoseconds of what the thread did between them. */
bool delta_between(const struct delta_end *first, const struct delta_end *second, uint64_t slack,
                   uint64_t values[SKOPA_MAX_GROUP]);

#endif
