/* Preloaded into skopa, it makes the real kernel's perf_event_open look like another machine's.
 * STAND_IN says which:
 *   old-kernel    refuses what came after Linux 4.18
 *   cycles        hardware events are the CPU clock: a 1 GHz core that takes only NMI-safe clocks
 *   dead-cycles   hardware events open, and never count
 *   host-cycles   as cycles, for events that leave guests out
 *   no-cycles     hardware events do not exist */
#include <dlfcn.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define FLAGS_OF_4_18 29 /* `namespaces` is the last */

static bool is(const char *machine)
{
    const char *chosen = getenv("STAND_IN");
    return chosen && strcmp(chosen, machine) == 0;
}

/* Returns the errno of a refusal, or 0. */
static int disguise(struct perf_event_attr *attributes)
{
    __u64 flags;
    memcpy(&flags, &attributes->read_format + 1, sizeof flags);
    if (is("old-kernel"))
        return flags >> FLAGS_OF_4_18 || attributes->read_format >= PERF_FORMAT_GROUP << 1 ? EINVAL
                                                                                           : 0;
    if (attributes->type != PERF_TYPE_HARDWARE)
        return 0;
    if (is("no-cycles"))
        return ENOENT;
    if (is("host-cycles") && !attributes->exclude_guest)
        return EOPNOTSUPP;
    if (attributes->use_clockid && attributes->clockid != CLOCK_MONOTONIC &&
        attributes->clockid != CLOCK_MONOTONIC_RAW)
        return EINVAL;
    attributes->type = PERF_TYPE_SOFTWARE;
    attributes->config = is("dead-cycles") ? PERF_COUNT_SW_DUMMY : PERF_COUNT_SW_CPU_CLOCK;
    return 0;
}

__attribute__((visibility("default"))) long syscall(long sysno, ...)
{
    va_list list;
    va_start(list, sysno);
    void *first = va_arg(list, void *);
    long rest[5];
    for (int i = 0; i < 5; i++)
        rest[i] = va_arg(list, long);
    va_end(list);
    int refusal = sysno == SYS_perf_event_open && first ? disguise(first) : 0;
    if (refusal) {
        errno = refusal;
        return -1;
    }
    long (*real)(long, ...);
    void *address = dlsym(RTLD_NEXT, "syscall");
    memcpy(&real, &address, sizeof real);
    return real(sysno, first, rest[0], rest[1], rest[2], rest[3], rest[4]);
}
