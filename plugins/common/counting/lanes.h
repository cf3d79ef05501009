/* The sampled groups as the kernel has them. A lane is one ring and the groups that write to it.
 *
 * Each CPU has a lane, whose ring also brings the tasks and mappings. Where samples with counts can
 * be inherited, those are all. Otherwise a CPU's lane samples the cycles alone, and some threads
 * get lanes of their own, with every group. The two sorts then take turns: the first sees to it
 * that every thread has its share of the cycles, and the second tells what happens per cycle. */
#ifndef COUNTING_LANES_H
#define COUNTING_LANES_H

#include "common/counting/attribution.h"
#include "common/counting/delta.h"
#include "common/counting/sampled_group.h"
#include "common/pmu.h"
#include "common/rings.h"

#include <pthread.h>

#define LANES_MAX_GROUPS ((size_t)PMU_MAX_KINDS * ATTRIBUTION_MAX_GROUPS)
#define LANES_MAX_THREADS 32

struct lane {
    int32_t tid; /* 0 for a CPU's */
    bool has_counts;
    struct sampled_group groups[LANES_MAX_GROUPS]; /* by index; some stay closed */

    /* For whoever reads the ring. */
    struct delta_end last;
    uint64_t first_time; /* on skopa's clock */
    uint64_t first_turn;
    uint64_t busy_turn; /* of its latest sample */
    bool has_ended;
};

struct lanes {
    struct attribution_group groups[LANES_MAX_GROUPS];
    size_t group_count;
    uint64_t period;           /* in cycles */
    struct rings cpus_reserve; /* these two hold locked memory for later */
    struct rings threads_reserve;

    struct rings rings;
    struct lane *items; /* one for each ring, the CPUs' first */
    size_t cpu_count;
    bool is_by_threads; /* or else the groups are inherited */
    size_t thread_room; /* how many may have lanes; not for the turns, since it may shrink */

    pthread_mutex_t lock; /* against the turns, for changes to `items` and the count of rings */
    bool has_had_turn[LANES_MAX_GROUPS];
    bool is_threads_turn[LANES_MAX_GROUPS]; /* of each group's latest turn */
};

/* Sets locked memory aside, before any collector attaches and takes what there is. */
void lanes_init(struct lanes *lanes, const struct attribution_group *groups, size_t count,
                uint64_t period);
bool lanes_open(struct lanes *lanes, pid_t pid, enum attribution_method method, skopa_error *error);
void lanes_close(struct lanes *lanes);

/* [any one thread] */
void lanes_switch(struct lanes *lanes, size_t index, bool on);
struct group_counts lanes_take_cycles(struct lanes *lanes, size_t index);

/* The index of the group that took a sample, or `group_count`. */
size_t lanes_find_group(const struct lanes *lanes, const struct lane *lane, uint64_t id);

/* Appends a lane for a thread. There must be room. False with errno set. */
bool lanes_add_thread(struct lanes *lanes, int32_t pid, int32_t tid);
/* The last lane takes its place. */
void lanes_remove_thread(struct lanes *lanes, size_t index);

#endif
