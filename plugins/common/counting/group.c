/* Only the leader is ever switched. The others are enabled from the start, and follow it. */
#include "common/counting/group.h"

#include "common/event.h"

#include <sched.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define READ_TRIES 8

bool group_open(struct group *group, const struct perf_event_attr *members, size_t count, pid_t pid,
                enum group_start start)
{
    *group = (struct group){0};
    for (size_t i = 0; i < count; i++) {
        struct perf_event_attr attributes = members[i];
        attributes.size = sizeof attributes;
        attributes.read_format =
            PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
        attributes.inherit = pid != 0;
        attributes.pinned = 0;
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

void group_close(struct group *group)
{
    while (group->count > 0)
        (void)close(group->descriptors[--group->count]);
}

void group_switch(const struct group *group, bool on)
{
    if (group->count > 0)
        (void)ioctl(group->descriptors[0], on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
}

bool group_take(struct group *group, struct group_counts *more)
{
    struct {
        uint64_t count;
        struct group_counts counts;
    } now;

    *more = (struct group_counts){0};
    if (group->count == 0)
        return true;
    ssize_t size = -1;
    /* The kernel answers ECHILD while a task that is starting or ending has only part of the group.
     */
    for (int tries = 0; tries < READ_TRIES; tries++) {
        size = read(group->descriptors[0], &now, sizeof now);
        if (size >= 0 || errno != ECHILD)
            break;
        (void)sched_yield();
    }
    if (size != (ssize_t)((3 + group->count) * sizeof(uint64_t))) {
        errno = size < 0 ? errno : EBUSY;
        return false;
    }
    more->enabled = event_advance_total(&group->seen.enabled, now.counts.enabled);
    more->running = event_advance_total(&group->seen.running, now.counts.running);
    for (size_t i = 0; i < group->count; i++)
        more->values[i] = event_advance_total(&group->seen.values[i], now.counts.values[i]);
    return true;
}
