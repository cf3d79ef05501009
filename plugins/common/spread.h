/* Perf events on every thread of a process that runs already, and of its descendants. Later tasks
 * inherit them, and no task has them twice. They count from the moment they are opened, unless
 * they are to be switched. */
#ifndef COMMON_SPREAD_H
#define COMMON_SPREAD_H

#include "common/event.h"

#include <skopa/collector.h>
#include <skopa/util/array.h>

struct spread_event {
    struct perf_event_attr attributes;
    int cpu;        /* or -1 for any */
    bool is_member; /* of the group that the first event leads */
    bool is_off;
};

/* All zero is a closed one. */
struct spread {
    SKOPA_ARRAY(int) descriptors; /* for one thread after another, each in the events' order */
    size_t barred;                /* threads of descendants that are not ours to watch */
    bool is_doubtful;             /* a task that was born meanwhile may lack the events */
};

bool spread_open(struct spread *spread, const struct spread_event *events, size_t count,
                 int32_t pid, skopa_error *error);

/* The sum over all descriptors. */
bool spread_read(const struct spread *spread, struct event_count *count, skopa_error *error);

/* Gives a notice for each kind of task that the events may lack. */
void spread_report(const struct spread *spread, const skopa_host *host);

void spread_close(struct spread *spread);

#endif
