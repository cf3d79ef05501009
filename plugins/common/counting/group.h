/* A perf group: events that are on the PMU all together or not at all. */
#ifndef COUNTING_GROUP_H
#define COUNTING_GROUP_H

#include "common/spread.h"

#include <skopa/metrics.h>

#include <linux/perf_event.h>
#include <stdbool.h>
#include <sys/types.h>

struct group_counts {
    uint64_t enabled; /* task time in which it was switched on, in nanoseconds */
    uint64_t running; /* the part of that in which it counted */
    uint64_t values[SKOPA_MAX_GROUP];
};

/* All zero is a closed one. */
struct group {
    size_t count;
    int descriptors[SKOPA_MAX_GROUP];
    struct spread spread;     /* in their place, on a running process */
    struct group_counts seen; /* the sum of what group_take has given */
    uint64_t read_at;
};

enum group_start { GROUP_OFF, GROUP_ON_AT_EXEC };

/* Counts on any CPU. With `pid` 0 it is of the calling thread alone, and otherwise of that process
 * with its threads and children. Of `members` it takes the types, configs and exclusions. False
 * with errno set, and nothing open. */
bool group_open(struct group *group, const struct perf_event_attr *members, size_t count, pid_t pid,
                enum group_start start);
/* The same on a process that runs already, and off. */
bool group_attach(struct group *group, const struct perf_event_attr *members, size_t count,
                  pid_t pid, skopa_error *error);
void group_close(struct group *group);

void group_switch(const struct group *group, bool on);

/* What it has counted since the last call. False with errno set; a later call then makes up. */
bool group_take(struct group *group, struct group_counts *more);

#endif
