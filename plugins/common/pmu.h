/* The processor's performance monitoring units, as sysfs lists them. */
#ifndef COMMON_PMU_H
#define COMMON_PMU_H

#include <stddef.h>
#include <stdint.h>

#define PMU_DEVICES "/sys/bus/event_source/devices"
#define PMU_MAX_KINDS 8
#define PMU_MAX_NAME 64

/* One for each kind of core: none in most virtual machines, several on a hybrid processor. */
struct pmu_cores {
    size_t count;
    uint32_t types[PMU_MAX_KINDS];           /* for perf_event_attr.type */
    char names[PMU_MAX_KINDS][PMU_MAX_NAME]; /* of their folders */
};

struct pmu_cores pmu_find_cores(void);

#endif
