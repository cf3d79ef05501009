/* hold_counters COUNT COMMAND: holds that many programmable counters of CPU 0 with pinned events,
 * as a system-wide profiler does, while a shell command runs. It needs root. */
#include "events.h"

#include <stdlib.h>

int main(int count, char **arguments)
{
    if (count != 3)
        return 2;
    const struct perf_event_attr attributes = {.config = PERF_COUNT_HW_INSTRUCTIONS, .pinned = 1};
    for (long held = strtol(arguments[1], NULL, 10); held > 0; held--)
        (void)open_hardware_event(attributes, -1, 0, -1);
    /* NOLINTNEXTLINE(cert-env33-c): running a command is its job. */
    return system(arguments[2]) != 0;
}
