/* What is counted on one kind of core: its events' verdicts, and its groups. */
#ifndef COUNTING_PLAN_H
#define COUNTING_PLAN_H

#include "common/counting/attribution.h"
#include "common/counting/group.h"
#include "common/counting/trial.h"

struct plan {
    struct trial trial;
    struct packing packing;
    struct group *groups; /* one for each of the packing's */
    uint32_t first_id;    /* its groups are numbered from here in the run */
    size_t sampled_count; /* the first so many are also sampled */
    size_t first_sampled; /* the index of the first of those in the attribution */
};

/* False when out of memory. */
bool plan_make(struct plan *plan, const struct order *order, uint32_t first_id);
void plan_free(struct plan *plan);

static inline size_t plan_group_count(const struct plan *plan)
{
    return plan->packing.groups.count;
}

/* The sampling turns' slices belong to one more group, after the last, of the cycles alone. */
static inline const struct members *plan_members(const struct plan *plan, size_t group)
{
    static const struct members cycles = {1, {0}};
    return group < plan_group_count(plan) ? &plan->packing.groups.items[group] : &cycles;
}

/* The group at `first` starts with the exec; on a running process all are off. One that cannot be
 * opened stays closed and counts nothing, and events that are in no other become unusable. False
 * when out of memory. */
bool plan_open(struct plan *plan, pid_t pid, bool is_running, size_t first);

struct attribution_group plan_describe(const struct plan *plan, size_t group);

#endif
