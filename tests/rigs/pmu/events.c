/* Adding events to a PMU, and those that the kernel offers on every one. */
#include "cores.h"

#include <linux/perf_event.h>
#include <stdio.h>

struct pmu_event *events_add(struct pmu *pmu, const char *name, uint32_t type, uint64_t config,
                             const struct work *factors)
{
    if (pmu->event_count == PMU_MAX_EVENTS)
        fail("too many events");
    struct pmu_event *event = &pmu->events[pmu->event_count++];
    *event = (struct pmu_event){.type = type, .config = config, .counters = GENERAL_COUNTERS};
    (void)snprintf(event->name, sizeof event->name, "%s", name);
    for (size_t phase = 0; phase < PHASE_COUNT; phase++) {
        for (size_t i = 0; i < QUANTITY_COUNT; i++)
            event->rates[phase] += factors->of[i] * pmu->work[phase].of[i];
    }
    return event;
}

#define HARDWARE(name) PERF_TYPE_HARDWARE, PERF_COUNT_HW_##name
#define CACHE_READS(cache, result)                                                                 \
    PERF_TYPE_HW_CACHE, PERF_COUNT_HW_CACHE_##cache | PERF_COUNT_HW_CACHE_RESULT_##result << 16

static const struct {
    const char *name;
    uint32_t type;
    uint32_t config;
    enum quantity quantity;
} generic[] = {
    {"cycles", HARDWARE(CPU_CYCLES), CYCLES},
    {"instructions", HARDWARE(INSTRUCTIONS), INSTRUCTIONS},
    {"branches", HARDWARE(BRANCH_INSTRUCTIONS), BRANCHES},
    {"branch-misses", HARDWARE(BRANCH_MISSES), BRANCH_MISSES},
    {"cache-references", HARDWARE(CACHE_REFERENCES), L3_ACCESSES},
    {"cache-misses", HARDWARE(CACHE_MISSES), L3_MISSES},
    {"stalled-cycles-frontend", HARDWARE(STALLED_CYCLES_FRONTEND), FRONTEND_STALLS},
    {"stalled-cycles-backend", HARDWARE(STALLED_CYCLES_BACKEND), BACKEND_STALLS},
    {"L1-dcache-loads", CACHE_READS(L1D, ACCESS), L1D_ACCESSES},
    {"L1-dcache-load-misses", CACHE_READS(L1D, MISS), L1D_MISSES},
    {"L1-icache-loads", CACHE_READS(L1I, ACCESS), L1I_ACCESSES},
    {"L1-icache-load-misses", CACHE_READS(L1I, MISS), L1I_MISSES},
    {"LLC-loads", CACHE_READS(LL, ACCESS), LAST_LEVEL_READS},
    {"LLC-load-misses", CACHE_READS(LL, MISS), LAST_LEVEL_READ_MISSES},
    {"dTLB-loads", CACHE_READS(DTLB, ACCESS), DTLB_ACCESSES},
    {"dTLB-load-misses", CACHE_READS(DTLB, MISS), DTLB_WALKS},
    {"iTLB-loads", CACHE_READS(ITLB, ACCESS), ITLB_ACCESSES},
    {"iTLB-load-misses", CACHE_READS(ITLB, MISS), ITLB_WALKS},
};

void events_add_generic(struct pmu *pmu, uint64_t cycle_counter, uint64_t instruction_counter)
{
    for (size_t i = 0; i < sizeof generic / sizeof *generic; i++) {
        struct work factors = {0};
        factors.of[generic[i].quantity] = 1;
        events_add(pmu, generic[i].name, generic[i].type, generic[i].config, &factors)->counters |=
            generic[i].quantity == CYCLES         ? cycle_counter
            : generic[i].quantity == INSTRUCTIONS ? instruction_counter
                                                  : 0;
    }
}
