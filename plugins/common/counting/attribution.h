/* Sampling some groups, so that their counts can be charged to functions: the records
 * `counter_samples`. The multiplexer gives each of these groups extra turns, in which the counting
 * groups are off. */
#ifndef COUNTING_ATTRIBUTION_H
#define COUNTING_ATTRIBUTION_H

#include "common/counting/group.h"
#include "common/cpus.h"

#include <skopa/collector.h>
#include <skopa/metrics.h>

#include <linux/perf_event.h>
#include <sys/types.h>

/* Each open group slows the program's creation of threads, on every CPU. */
#define ATTRIBUTION_MAX_GROUPS 4 /* for each kind of core */

struct attribution_group {
    uint32_t id;          /* as in counter_groups */
    const cpu_list *cpus; /* as in struct order */
    size_t count;
    /* Types, configs and exclusions, with which the group has run. The first is cycles. */
    struct perf_event_attr members[SKOPA_MAX_GROUP];
};

/* How samples with counts reach the program's threads: see lanes.h. */
enum attribution_method { ATTRIBUTION_AUTO, ATTRIBUTION_INHERITED, ATTRIBUTION_THREADS };
extern const char *const attribution_methods[]; /* their names, and then NULL */

struct attribution;

/* All on the collector thread, but for the last two. It copies `groups`, in which those of
 * one kind of core are together. `cycle_rate` is in cycles per nanosecond. Create it before any
 * collector attaches. A failure of the first two is told as a notice, and counting goes on. */
struct attribution *attribution_create(const skopa_host *host,
                                       const struct attribution_group *groups, size_t count,
                                       double cycle_rate, skopa_error *error);
/* It leaves every group off. */
bool attribution_attach(struct attribution *attribution, pid_t pid, skopa_error *error);
bool attribution_poll(struct attribution *attribution, skopa_error *error);
bool attribution_stop(struct attribution *attribution, skopa_error *error);
void attribution_destroy(struct attribution *attribution);

/* The shortest turn that yields several samples, in nanoseconds. */
uint64_t attribution_least_turn(const struct attribution *attribution);

/* [the rotating thread; after the program's exec, and not after attribution_stop] Turns the group
 * at `index` on or off. */
void attribution_switch(struct attribution *attribution, size_t index, bool on);

/* [likewise] The time that its latest turn has run and the cycles in that, since the last call. */
struct group_counts attribution_take_cycles(struct attribution *attribution, size_t index);

#endif
