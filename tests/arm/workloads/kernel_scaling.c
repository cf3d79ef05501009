/* kernel_scaling COMMAND: counts a shell command's instructions as `perf stat` would, in two groups
 * that each fill a PMU of two counters. The kernel rotates them. Prints each one's scaled count. */
#include "events.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define GROUPS 2

static int open_group(void)
{
    struct perf_event_attr attributes = {.config = PERF_COUNT_HW_INSTRUCTIONS,
                                         .read_format = PERF_FORMAT_TOTAL_TIME_ENABLED |
                                                        PERF_FORMAT_TOTAL_TIME_RUNNING,
                                         .disabled = 1,
                                         .inherit = 1,
                                         .enable_on_exec = 1};
    int leader = open_hardware_event(attributes, 0, -1, -1);
    attributes.disabled = 0;
    (void)open_hardware_event(attributes, 0, -1, leader);
    return leader;
}

int main(int count, char **arguments)
{
    if (count != 2)
        return 2;
    int leaders[GROUPS];
    for (int i = 0; i < GROUPS; i++)
        leaders[i] = open_group();
    /* NOLINTNEXTLINE(cert-env33-c): running a command is its job. */
    if (system(arguments[1]) != 0)
        return 1;
    for (int i = 0; i < GROUPS; i++) {
        struct {
            uint64_t value, enabled, running;
        } reading;
        if (read(leaders[i], &reading, sizeof reading) != sizeof reading)
            err(1, "read");
        printf("%.0f\n", (double)reading.value * (double)reading.enabled / (double)reading.running);
    }
    return 0;
}
