/* How hard it is for the recorder to get a CPU, from /proc. */
#include "crowding.h"

#include "common/system.h"

#include <skopa/util/clock.h>

#include <sched.h>
#include <stdlib.h>
#include <string.h>

/* A busy task's turn, unless the tick is longer. */
#define TURN (3 * SKOPA_MILLISECOND)
/* Fewer make no queue that matters. */
#define FEW_TASKS 30

/* The number after so many spaces, or 0. */
static uint64_t read_field(const char *path, int spaces)
{
    char text[128];
    const char *field = system_read_start(path, text, sizeof text) == 0 && *text ? text : NULL;
    for (; field && spaces > 0; spaces--)
        field = strchr(field + 1, ' ');
    return field ? strtoull(field, NULL, 10) : 0;
}

uint64_t crowding_waited(void)
{
    return read_field("/proc/thread-self/schedstat", 1);
}

uint64_t crowding_queue(uint64_t tasks, uint64_t tick)
{
    cpu_set_t cpus;
    if (tasks < FEW_TASKS || sched_getaffinity(0, sizeof cpus, &cpus) != 0)
        return 0;
    /* This count is of the whole machine, where others' tasks may have CPUs of their own. */
    uint64_t runnable = read_field("/proc/loadavg", 3);
    return (runnable < tasks ? runnable : tasks) * (tick > TURN ? tick : TURN) /
           (uint64_t)CPU_COUNT(&cpus);
}
