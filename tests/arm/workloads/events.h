/* Opening a hardware event without skopa's code. */
#ifndef EVENTS_H
#define EVENTS_H

#include <err.h>
#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Exits when it cannot. */
static inline int open_hardware_event(struct perf_event_attr attributes, pid_t pid, int cpu,
                                      int leader)
{
    attributes.size = sizeof attributes;
    attributes.type = PERF_TYPE_HARDWARE;
    attributes.exclude_kernel = attributes.exclude_hv = 1;
    long event = syscall(SYS_perf_event_open, &attributes, pid, cpu, leader, PERF_FLAG_FD_CLOEXEC);
    if (event < 0)
        err(1, "perf_event_open");
    return (int)event;
}

#endif
