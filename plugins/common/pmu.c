/* A core's PMU is named "cpu", or else has a file `cpus` (Arm, and hybrid x86). Those of the
 * uncore have `cpumask` instead. */
#include "common/pmu.h"

#include "common/system.h"

#include <dirent.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

static int64_t read_attribute(const char *device, const char *name)
{
    char path[PATH_MAX];
    (void)snprintf(path, sizeof path, PMU_DEVICES "/%s/%s", device, name);
    return system_number(path, -1);
}

struct pmu_cores pmu_find_cores(void)
{
    struct pmu_cores cores = {0};
    DIR *devices = opendir(PMU_DEVICES);
    if (!devices)
        return cores;
    for (struct dirent *entry; cores.count < PMU_MAX_KINDS && (entry = readdir(devices));) {
        bool of_core =
            strcmp(entry->d_name, "cpu") == 0 || read_attribute(entry->d_name, "cpus") >= 0;
        int64_t type = of_core ? read_attribute(entry->d_name, "type") : -1;
        if (type < 0)
            continue;
        (void)snprintf(cores.names[cores.count], PMU_MAX_NAME, "%.*s", PMU_MAX_NAME - 1,
                       entry->d_name);
        cores.types[cores.count++] = (uint32_t)type;
    }
    (void)closedir(devices);
    return cores;
}
