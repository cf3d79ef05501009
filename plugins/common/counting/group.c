/* Only the leader is ever switched. The others are enabled from the start, and follow it. */
#include "common/counting/group.h"

#include "common/event.h"

#include <sched.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define READ_TRIES 8

static struct perf_event_attr as_member(struct perf_event_attr attributes, pid_t pid)
{
    attributes.size = sizeof attributes;
    attributes.read_format =
        PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
    attributes.inherit = pid != 0;
    attributes.pinned = 0;
    return attributes;
}

bool group_open(struct group *group, const struct perf_event_attr *members, size_t count, pid_t pid,
                enum group_start start)
{
    *group = (struct group){0};
    for (size_t i = 0; i < count; i++) {
        struct perf_event_attr attributes = as_member(members[i], pid);
        attributes.disabled = i == 0;
        attributes.enable_on_exec = i == 0 && start == GROUP_ON_AT_EXEC;
        int descriptor = event_open_in_group(&attributes, pid, -1, i ? group->descriptors[0] : -1);
        if (descriptor < 0) {
            int failure = errno;
            group_close(group);
            errno = failure;
            return false;
        }
        group->descriptors[group->count++] = descriptor;
    }
    return true;
}

bool group_attach(struct group *group, const struct perf_event_attr *members, size_t count,
                  pid_t pid, skopa_error *error)
{
    *group = (struct group){0};
    struct spread_event events[SKOPA_MAX_GROUP] = {0};
    for (size_t i = 0; i < count; i++)
        events[i] = (struct spread_event){.attributes = as_member(members[i], pid),
                                          .cpu = -1,
                                          .is_member = i > 0,
                                          .is_off = i == 0};
    if (!spread_open(&group->spread, events, count, pid, error))
        return false;
    group->count = group->spread.descriptors.count > 0 ? count : 0;
    return true;
}

static bool is_spread(const struct group *group)
{
    return group->spread.descriptors.count > 0;
}

void group_close(struct group *group)
{
    while (group->count > 0 && !is_spread(group))
        (void)close(group->descriptors[--group->count]);
    group->count = 0;
    spread_close(&group->spread);
}

static size_t leader_count(const struct group *group)
{
    if (group->count == 0)
        return 0;
    return is_spread(group) ? group->spread.descriptors.count / group->count : 1;
}

static int leader_at(const struct group *group, size_t index)
{
    return is_spread(group) ? group->spread.descriptors.items[index * group->count]
                            : group->descriptors[0];
}

void group_switch(const struct group *group, bool on)
{
    for (size_t i = 0; i < leader_count(group); i++)
        (void)ioctl(leader_at(group, i), on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
}

static bool add_counts(int leader, size_t count, struct group_counts *sum)
{
    struct {
        uint64_t count;
        struct group_counts counts;
    } now;

    ssize_t size = -1;
    /* The kernel answers ECHILD while a task that is starting or ending has only part of the group.
     */
    for (int tries = 0; tries < READ_TRIES; tries++) {
        size = read(leader, &now, sizeof now);
        if (size >= 0 || errno != ECHILD)
            break;
        (void)sched_yield();
    }
    if (size != (ssize_t)((3 + count) * sizeof(uint64_t))) {
        errno = size < 0 ? errno : EBUSY;
        return false;
    }
    sum->enabled += now.counts.enabled;
    sum->running += now.counts.running;
    for (size_t i = 0; i < count; i++)
        sum->values[i] += now.counts.values[i];
    return true;
}

static bool read_counts(const struct group *group, struct group_counts *sum)
{
    *sum = (struct group_counts){0};
    for (size_t i = 0; i < leader_count(group); i++) {
        if (!add_counts(leader_at(group, i), group->count, sum))
            return false;
    }
    return true;
}

bool group_take(struct group *group, struct group_counts *more)
{
    struct group_counts now;
    *more = (struct group_counts){0};
    if (!read_counts(group, &now) ||
        (event_must_read_again(&group->read_at, group->seen.enabled, now.enabled) &&
         !read_counts(group, &now)))
        return false;
    more->enabled = event_advance_total(&group->seen.enabled, now.enabled);
    more->running = event_advance_total(&group->seen.running, now.running);
    for (size_t i = 0; i < group->count; i++)
        more->values[i] = event_advance_total(&group->seen.values[i], now.values[i]);
    return true;
}
