/* From an order to open groups. */
#include "common/counting/plan.h"

#include "common/refusal.h"

bool plan_make(struct plan *plan, const struct order *order, uint32_t first_id)
{
    *plan = (struct plan){.first_id = first_id};
    return trial_hold(&plan->trial, order) && trial_pack(&plan->trial, &plan->packing) &&
           (plan->groups = calloc(plan_group_count(plan) + 1, sizeof *plan->groups));
}

void plan_free(struct plan *plan)
{
    for (size_t i = 0; plan->groups && i < plan_group_count(plan); i++)
        group_close(&plan->groups[i]);
    free(plan->groups);
    SKOPA_ARRAY_FREE(&plan->packing.groups);
    trial_free(&plan->trial);
}

struct attribution_group plan_describe(const struct plan *plan, size_t group)
{
    const struct members *members = &plan->packing.groups.items[group];
    struct attribution_group description = {.id = plan->first_id + (uint32_t)group,
                                            .cpus = plan->trial.order->cpus,
                                            .count = members->count};
    trial_describe(&plan->trial, members, description.members);
    return description;
}

bool plan_open(struct plan *plan, pid_t pid, bool is_running, size_t first)
{
    bool is_counted[ORDER_MAX_EVENTS] = {false};
    skopa_error why = {0};
    for (size_t i = 0; i < plan_group_count(plan); i++) {
        struct attribution_group group = plan_describe(plan, i);
        if (is_running)
            (void)group_attach(&plan->groups[i], group.members, group.count, pid, &why);
        else if (!group_open(&plan->groups[i], group.members, group.count, pid,
                             i == first ? GROUP_ON_AT_EXEC : GROUP_OFF))
            refusal_report(REFUSED_OPEN, errno, &group.members[0], NULL, &why);
        for (size_t member = 0; member < plan->groups[i].count; member++)
            is_counted[plan->packing.groups.items[i].events[member]] = true;
    }
    for (size_t i = 0; i < plan->trial.order->event_count; i++) {
        struct trial_event *event = &plan->trial.events[i];
        if (is_counted[i] || event->verdict == VERDICT_UNUSABLE)
            continue;
        free(event->reason);
        event->verdict = VERDICT_UNUSABLE;
        event->reason = strdup(why.what);
        if (!event->reason)
            return false;
    }
    return true;
}
