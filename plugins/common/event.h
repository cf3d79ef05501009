/* Opening and reading perf events. */
#ifndef COMMON_EVENT_H
#define COMMON_EVENT_H

#include <skopa/error.h>

#include <linux/perf_event.h>
#include <sys/types.h>

/* What a read gives for the attributes of event_attributes, summed over all tasks so far. */
struct event_count {
    uint64_t value;
    uint64_t enabled; /* task time in which the event was wanted, in nanoseconds */
    uint64_t running; /* the part of that in which it counted */
};

/* An event of user mode that starts at its task's exec, and follows its threads and children. */
struct perf_event_attr event_attributes(uint32_t type, uint64_t config);

/* Whether the event needs one of the processor's counters. */
bool event_is_hardware(const struct perf_event_attr *attributes);

/* A close-on-exec descriptor, or -1 with errno set. `pid` 0 is the calling thread; `cpu` -1 is any.
 */
int event_open(const struct perf_event_attr *attributes, pid_t pid, int cpu);

/* The same, and takes out of `attributes` what an older kernel lacks and we can do without. */
int event_open_compatibly(struct perf_event_attr *attributes, pid_t pid, int cpu);

/* As event_open, as a member of the group that `leader` is the first of. */
int event_open_in_group(const struct perf_event_attr *attributes, pid_t pid, int cpu, int leader);

/* Whether perf events can be opened at all. */
bool event_check_access(skopa_error *error);

bool event_read(int descriptor, struct event_count *count, skopa_error *error);

/* Older kernels, such as 4.18, count a task twice if it ends during the read: all that it ever did.
 * Given the task time as it was last read, at `*read_at`, and as it reads now, this tells whether
 * it has grown by more than the CPUs can have run. If so it lets such tasks finish, and the caller
 * reads again. `*read_at` is 0 at first. */
bool event_must_read_again(uint64_t *read_at, uint64_t before, uint64_t now);

/* Returns what `now` adds to `seen`, and moves `seen` on. A read that races with a task's exit can
 * still run a little ahead of the next one, so `seen` never goes back. */
struct event_count event_advance(struct event_count *seen, struct event_count now);
uint64_t event_advance_total(uint64_t *seen, uint64_t now);

#endif
