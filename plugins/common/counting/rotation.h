/* Giving the groups their turns, on a thread of its own: the collector thread has others to serve,
 * and wakes only at whole milliseconds.
 *
 * All kinds of core change turns together. In turn T each has its group T, counting round again if
 * it has fewer than another. The turns after those belong to the sampled groups. */
#ifndef COUNTING_ROTATION_H
#define COUNTING_ROTATION_H

#include "common/counting/plan.h"

/* As in the schema counter_slices. */
struct slice {
    uint64_t start;
    uint64_t end;
    uint64_t round;
    uint32_t plan;
    uint32_t group;
    bool has_counted;
    struct group_counts counts;
};

typedef SKOPA_ARRAY(struct slice) slice_list;

struct rotation_settings {
    uint64_t slice;
    uint64_t interval; /* serves instead where there is only one turn */
    bool is_attached;  /* the process runs already */
};

struct rotation_account {
    uint64_t turns;
    uint64_t duration;
    uint64_t cost; /* the thread's CPU time */
};

struct rotation;

/* Opens the plans' groups for `pid`, which waits before its exec or runs already. It borrows the
 * plans, which must have some group, and the attribution, which may be NULL. */
struct rotation *rotation_create(struct plan *plans, size_t plan_count,
                                 struct attribution *attribution, struct rotation_settings settings,
                                 pid_t pid, skopa_error *error);
void rotation_destroy(struct rotation *rotation);

/* How long it should take for every group to have a turn. */
uint64_t rotation_round_length(const struct rotation *rotation);

bool rotation_start(struct rotation *rotation, skopa_error *error);

/* Ends the current slices at `time`. The turn goes on. */
void rotation_cut(struct rotation *rotation, uint64_t time);

/* Ends the thread, the current slices and the counting. */
struct rotation_account rotation_stop(struct rotation *rotation);

/* Swaps an empty list for the slices that have ended. False if memory ran out for some. */
bool rotation_take(struct rotation *rotation, slice_list *slices);

#endif
