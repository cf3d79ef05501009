/* How hard it is for the recorder to get a CPU, from /proc. */
#include "crowding.h"

#include "common/system.h"

#include <skopa/util/clock.h>

#include <fcntl.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A busy task's turn, unless the tick is longer. */
#define TURN (3 * SKOPA_MILLISECOND)
/* Fewer make no queue that matters. */
#define FEW_TASKS 30

/* The number after so many spaces, or 0. */
static uint64_t parse_field(const char *text, int spaces)
{
    const char *field = *text ? text : NULL;
    for (; field && spaces > 0; spaces--)
        field = strchr(field + 1, ' ');
    return field ? strtoull(field, NULL, 10) : 0;
}

int crowding_open_waits(void)
{
    return open("/proc/thread-self/schedstat", O_RDONLY | O_CLOEXEC);
}

uint64_t crowding_waited(int descriptor)
{
    char text[128] = "";
    return pread(descriptor, text, sizeof text - 1, 0) > 0 ? parse_field(text, 1) : 0;
}

uint64_t crowding_queue(uint64_t tasks, uint64_t tick)
{
    cpu_set_t cpus;
    if (tasks < FEW_TASKS || sched_getaffinity(0, sizeof cpus, &cpus) != 0)
        return 0;
    /* This count is of the whole machine, where others' tasks may have CPUs of their own. */
    char text[128];
    (void)system_read_start("/proc/loadavg", text, sizeof text);
    uint64_t runnable = parse_field(text, 3);
    return (runnable < tasks ? runnable : tasks) * (tick > TURN ? tick : TURN) /
           (uint64_t)CPU_COUNT(&cpus);
}
