/* Preloaded in skopa, this stands in for the kernel of a node with NODE_CPUS busy CPUs and no limit
 * on locked memory. An event on one CPU is an eventfd, and its ring is ordinary memory. */
#undef _FORTIFY_SOURCE /* which would define some of these functions in the headers */
#include "../files.h"
#include "player.h"

#include <sched.h>
#include <stdarg.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The C library gives its parameters reserved names. */
/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

/* The event that this thread opened last, until its ring is mapped. */
static _Thread_local struct {
    struct lane lane;
    int cpu;
    bool is_on_program;
} opened = {.lane.doorbell = -1};

EXPORT int sched_getaffinity(pid_t pid, size_t size, cpu_set_t *cpus)
{
    (void)pid;
    memset(cpus, 0, size);
    for (size_t cpu = 0; cpu < NODE_CPUS; cpu++)
        CPU_SET_S(cpu, size, cpus);
    return 0;
}

EXPORT int getrlimit(__rlimit_resource_t resource, struct rlimit *limit)
{
    *limit = (struct rlimit){RLIM_INFINITY, RLIM_INFINITY};
    return resource == RLIMIT_MEMLOCK ? 0 : prlimit(0, resource, NULL, limit);
}

EXPORT long syscall(long number, ...)
{
    va_list list;
    va_start(list, number);
    const struct perf_event_attr *first = va_arg(list, void *);
    long rest[5];
    for (int i = 0; i < 5; i++)
        rest[i] = va_arg(list, long);
    va_end(list);
    if (number != SYS_perf_event_open || !first || (int)rest[1] < 0)
        return NEXT(syscall)(number, first, rest[0], rest[1], rest[2], rest[3], rest[4]);
    opened.lane = (struct lane){*first, eventfd(0, EFD_CLOEXEC), NULL};
    opened.cpu = (int)rest[1];
    opened.is_on_program = (pid_t)rest[0] > 0;
    return opened.lane.doorbell;
}

EXPORT void *mmap(void *address, size_t size, int protection, int flags, int descriptor,
                  off_t offset)
{
    static struct lane lanes[NODE_CPUS];
    if (descriptor < 0 || descriptor != opened.lane.doorbell)
        return NEXT(mmap)(address, size, protection, flags, descriptor, offset);
    struct perf_event_mmap_page *control =
        NEXT(mmap)(NULL, size, protection, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    if (control != MAP_FAILED && opened.is_on_program) {
        control->data_offset = (uint64_t)sysconf(_SC_PAGESIZE);
        control->data_size = size - control->data_offset;
        lanes[opened.cpu] = opened.lane;
        lanes[opened.cpu].control = control;
        if (opened.cpu == NODE_CPUS - 1)
            player_start(lanes);
    }
    opened.lane.doorbell = -1;
    return control;
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
