/* The recorder reaps the program and its orphans, so what wait4 gave is its RUSAGE_CHILDREN. A
 * parent is read before its children: one that is reaped meanwhile is missed until the next update,
 * and never counted twice. */
#include "common/usage.h"

#include "common/procfs.h"

#include <skopa/util/clock.h>
#include <skopa/util/proc.h>

#include <sys/resource.h>
#include <time.h>

static void add_faults(uint64_t *sums, uint64_t minor, uint64_t major)
{
    sums[USAGE_FAULTS] += minor + major;
    sums[USAGE_MINOR_FAULTS] += minor;
    sums[USAGE_MAJOR_FAULTS] += major;
}

static void add_reaped(uint64_t *sums)
{
    struct rusage reaped = {0};
    (void)getrusage(RUSAGE_CHILDREN, &reaped);
    sums[USAGE_CPU_TIME] +=
        skopa_from_timeval(reaped.ru_utime) + skopa_from_timeval(reaped.ru_stime);
    sums[USAGE_SWITCHES] += (uint64_t)reaped.ru_nvcsw + (uint64_t)reaped.ru_nivcsw;
    add_faults(sums, (uint64_t)reaped.ru_minflt, (uint64_t)reaped.ru_majflt);
}

static void add_process(uint64_t *sums, int32_t pid)
{
    skopa_proc_stat stat;
    if (!skopa_proc_read_stat(pid, 0, &stat))
        return;
    clockid_t clock;
    struct timespec exact;
    bool is_exact = clock_getcpuclockid(pid, &clock) == 0 && clock_gettime(clock, &exact) == 0;
    sums[USAGE_CPU_TIME] += stat.children_time + (is_exact ? skopa_from_timespec(exact)
                                                           : stat.user_time + stat.kernel_time);
    add_faults(sums, stat.minor_faults, stat.major_faults);
}

static void add_switches(uint64_t *sums, int32_t pid)
{
    skopa_proc_ids threads = {0};
    skopa_proc_list_threads(pid, &threads);
    for (size_t i = 0; i < threads.count; i++)
        sums[USAGE_SWITCHES] += procfs_count_switches(pid, threads.items[i]);
    SKOPA_ARRAY_FREE(&threads);
}

void usage_start(struct usage *usage)
{
    *usage = (struct usage){0};
    add_reaped(usage->before);
}

void usage_update(struct usage *usage, bool with_switches)
{
    uint64_t sums[USAGE_KINDS] = {0};
    add_reaped(sums);
    skopa_proc_ids processes = {0};
    skopa_proc_list_descendants(&processes);
    for (size_t i = 0; i < processes.count; i++) {
        add_process(sums, processes.items[i]);
        if (with_switches)
            add_switches(sums, processes.items[i]);
    }
    SKOPA_ARRAY_FREE(&processes);
    for (size_t kind = 0; kind < USAGE_KINDS; kind++) {
        if (sums[kind] > usage->before[kind] + usage->totals[kind])
            usage->totals[kind] = sums[kind] - usage->before[kind];
    }
}
