/* Answers as the kernel's PMU drivers do, from the machine's file. */
#include "simulator.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

static const struct machine *load_machine(void)
{
    static struct machine machine;
    if (machine.pmu_count > 0)
        return &machine;
    char path[PATH_MAX];
    const char *folder = getenv(MACHINE_VARIABLE);
    (void)snprintf(path, sizeof path, "%s/" MACHINE_FILE, folder ? folder : ".");
    FILE *file = fopen(path, "re");
    if (!file || fread(&machine, sizeof machine, 1, file) != 1) {
        (void)fprintf(stderr, "simulated PMU: cannot read %s\n", path);
        abort();
    }
    (void)fclose(file);
    return &machine;
}

static bool is_generic(const struct perf_event_attr *attributes)
{
    return attributes->type == PERF_TYPE_HARDWARE || attributes->type == PERF_TYPE_HW_CACHE;
}

/* An event that names no PMU goes to the first that takes it. */
const struct pmu *hardware_find_pmu(const struct perf_event_attr *attributes, int cpu)
{
    const struct machine *machine = load_machine();
    uint64_t type = is_generic(attributes) ? attributes->config >> 32 : attributes->type;
    for (size_t i = 0; i < machine->pmu_count; i++) {
        const struct pmu *pmu = &machine->pmus[i];
        if ((type == pmu->type || type == 0 || (type == PERF_TYPE_RAW && pmu->midr)) &&
            (cpu < 0 || CPU_ISSET((size_t)cpu, &pmu->cpus)))
            return pmu;
    }
    return NULL;
}

const struct pmu_event *hardware_find_event(const struct pmu *pmu,
                                            const struct perf_event_attr *attributes)
{
    static const struct pmu_event unknown = {.type = PERF_TYPE_RAW, .counters = GENERAL_COUNTERS};
    uint32_t type = is_generic(attributes) ? attributes->type : PERF_TYPE_RAW;
    uint64_t config = is_generic(attributes) ? attributes->config & UINT32_MAX : attributes->config;
    for (size_t i = 0; i < pmu->event_count; i++) {
        if (pmu->events[i].type == type && pmu->events[i].config == config)
            return &pmu->events[i];
    }
    return is_generic(attributes) ? NULL : &unknown;
}

/* As the kernel does: the most restricted event chooses first, and a fixed counter if it can. */
bool hardware_assign(const struct pmu_event *const *events, size_t count, uint64_t *available)
{
    uint64_t left = *available;
    for (int choices = 0; choices <= 64; choices++) {
        for (size_t i = 0; i < count; i++) {
            if (__builtin_popcountll(events[i]->counters & *available) != choices)
                continue;
            uint64_t usable = events[i]->counters & left;
            if (!usable)
                return false;
            left &= ~(UINT64_C(1) << (63 - __builtin_clzll(usable)));
        }
    }
    *available = left;
    return true;
}
