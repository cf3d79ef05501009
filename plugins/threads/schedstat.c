/* The scheduler's totals for a thread. */
#include "schedstat.h"

#include "common/procfs.h"

#include <unistd.h>

#define STATE_FIELD 3
#define CPU_FIELD 39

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
    char text[1024];
    (void)procfs_read_start(pid, tid, "stat", text, sizeof text);
    const char *name_end = strrchr(text, ')');
    if (!name_end || strlen(name_end) < 3 || strchr("ZX", name_end[2]))
        return 0;
    const char *at = name_end + 1;
    for (int field = STATE_FIELD; at && field < CPU_FIELD; field++)
        at = strchr(at + 1, ' ');
    *cpu = at ? (uint32_t)strtoul(at, NULL, 10) : 0;
    return name_end[2];
}
