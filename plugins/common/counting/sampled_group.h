/* A perf group whose first member takes samples, and how to read those.
 *
 * A sample's counts are running totals of the one copy of the group that overflowed: where the
 * group is inherited, of one thread on one CPU. They stand still while the thread is switched out,
 * and while the group is off. Its two times are of that copy too. `enabled` alone goes on while the
 * thread runs on another CPU or the group is crowded off the PMU, and neither while it is off. */
#ifndef COUNTING_SAMPLED_GROUP_H
#define COUNTING_SAMPLED_GROUP_H

#include "common/counting/group.h"
#include "common/ring.h"

#include <skopa/ext/stacks.h>

struct sampled_place {
    pid_t task;
    int cpu;            /* on which it follows threads and children; -1 for the one thread alone */
    int ring;           /* the descriptor that it writes to, or -1 to own a ring */
    uint64_t ring_size; /* of that own ring */
    uint64_t period;    /* in the first member's counts */
    bool has_counts;    /* or else the samples only say where a thread was */
};

/* All zero is a closed one. */
struct sampled_group {
    struct group group;
    uint64_t id; /* the kernel's */
};

/* It starts off. False with errno set, and nothing open. */
bool sampled_group_open(struct sampled_group *sampled, const struct perf_event_attr *members,
                        size_t count, const struct sampled_place *place);

struct group_sample {
    skopa_snapshot snapshot; /* without its time */
    uint64_t id;             /* as in sampled_group; this and the rest are 0 without counts */
    size_t count;
    struct group_counts counts;
};

/* False for a record that is too short, or has no task or no user registers. */
bool sampled_group_read(const struct ring_record *record, bool has_counts,
                        struct group_sample *sample);

/* Adds the time that it has run and its leader's count, since the last call. After a failure the
 * next call makes up. */
void sampled_group_add_cycles(struct sampled_group *sampled, struct group_counts *sum);

#endif
