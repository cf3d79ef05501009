/* The scheduler's totals for a thread. */
#include "schedstat.h"

#include "common/procfs.h"

#include <skopa/util/proc.h>

#include <unistd.h>

bool schedstat_read(int32_t pid, int32_t tid, struct schedstat *stat)
{
    char text[96];
    if (procfs_read_start(pid, tid, "schedstat", text, sizeof text) != 0 || !*text)
        return false;
    char *at = text;
    stat->run_time = strtoull(at, &at, 10);
    stat->delay = strtoull(at, &at, 10);
    stat->arrivals = strtoull(at, &at, 10);
    return true;
}

/* Some kernels have the file, and show zeros in it. */
bool schedstat_exists(void)
{
    struct schedstat own;
    return schedstat_read(getpid(), getpid(), &own) && own.arrivals > 0;
}

char schedstat_read_state(int32_t pid, int32_t tid, uint32_t *cpu)
{
    skopa_proc_stat stat;
    if (!skopa_proc_read_stat(pid, tid, &stat) || skopa_proc_has_ended(&stat))
        return 0;
    *cpu = stat.cpu;
    return stat.state;
}
