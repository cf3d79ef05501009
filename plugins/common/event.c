/* Opening and reading perf events. */
#include "common/event.h"

#include "common/refusal.h"
#include "common/seccomp.h"
#include "common/system.h"

#include <skopa/util/clock.h>

#include <sys/syscall.h>
#include <unistd.h>

/* A reading takes time itself, so on busy CPUs it may add a little more than has passed. */
#define READING_MARGIN 2
#define EXIT_MICROSECONDS 1000

struct perf_event_attr event_attributes(uint32_t type, uint64_t config)
{
    return (struct perf_event_attr){
        .size = sizeof(struct perf_event_attr),
        .type = type,
        .config = config,
        .read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
        .disabled = 1,
        .enable_on_exec = 1,
        .inherit = 1,
        .exclude_kernel = 1,
        .exclude_hv = 1,
    };
}

bool event_is_hardware(const struct perf_event_attr *attributes)
{
    return attributes->type != PERF_TYPE_SOFTWARE && attributes->type != PERF_TYPE_TRACEPOINT;
}

int event_open(const struct perf_event_attr *attributes, pid_t pid, int cpu)
{
    return event_open_in_group(attributes, pid, cpu, -1);
}

/* The kernel writes to attributes whose size it refuses, so these are a copy. */
static int call_kernel(struct perf_event_attr attributes, pid_t pid, int cpu, int leader)
{
    return (int)syscall(SYS_perf_event_open, &attributes, (long)pid, (long)cpu, (long)leader,
                        PERF_FLAG_FD_CLOEXEC);
}

int event_open_in_group(const struct perf_event_attr *attributes, pid_t pid, int cpu, int leader)
{
    if (seccomp_blocks_perf()) {
        errno = EPERM;
        return -1;
    }
    int descriptor = call_kernel(*attributes, pid, cpu, leader);
    if (descriptor >= 0 || errno != EOPNOTSUPP || attributes->exclude_guest ||
        attributes->exclude_host)
        return descriptor;
    /* Apple's cores, and a host that has lent its PMU to a virtual machine, count only if guests
     * are left out. */
    struct perf_event_attr on_host = *attributes;
    on_host.exclude_guest = 1;
    return call_kernel(on_host, pid, cpu, leader);
}

int event_open_compatibly(struct perf_event_attr *attributes, pid_t pid, int cpu)
{
    int descriptor = event_open(attributes, pid, cpu);
#ifdef PERF_RECORD_MISC_MMAP_BUILD_ID
    /* Before Linux 5.12 a mapping comes with its inode instead. */
    if (descriptor < 0 && errno == EINVAL && attributes->build_id) {
        attributes->build_id = 0;
        descriptor = event_open(attributes, pid, cpu);
    }
#endif
    return descriptor;
}

bool event_check_access(skopa_error *error)
{
    struct perf_event_attr attributes = event_attributes(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY);
    int descriptor = event_open(&attributes, 0, -1);
    if (descriptor < 0)
        return refusal_report(REFUSED_OPEN, errno, &attributes, "perf events", error);
    (void)close(descriptor);
    return true;
}

bool event_read(int descriptor, struct event_count *count, skopa_error *error)
{
    ssize_t size = read(descriptor, count, sizeof *count);
    if (size < 0)
        return skopa_fail_errno(error, errno, "cannot read a perf event");
    /* A pinned event that found no counter reads as the end of a file. */
    return size == sizeof *count ||
           skopa_fail(error, SKOPA_ERROR_LIMIT, "another tool holds the counters");
}

bool event_must_read_again(uint64_t *read_at, uint64_t before, uint64_t now)
{
    uint64_t time = skopa_clock_read(CLOCK_MONOTONIC);
    uint64_t passed = time - *read_at;
    *read_at = time;
    if (now <= before || (now - before) / system_cpu_count() / READING_MARGIN <= passed)
        return false;
    (void)usleep(EXIT_MICROSECONDS);
    return true;
}

uint64_t event_advance_total(uint64_t *seen, uint64_t now)
{
    uint64_t more = now > *seen ? now - *seen : 0;
    *seen += more;
    return more;
}

struct event_count event_advance(struct event_count *seen, struct event_count now)
{
    return (struct event_count){event_advance_total(&seen->value, now.value),
                                event_advance_total(&seen->enabled, now.enabled),
                                event_advance_total(&seen->running, now.running)};
}
