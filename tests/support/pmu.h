/* A simulated PMU for a test: see docs/architecture/testing.md. Link test_pmu. Only the programs
 * that the test starts see it; the test itself does not. */
#ifndef PMU_H
#define PMU_H

#include "process.h"
#include "rigs/pmu/machine.h"

/* PMU_RIG_USE("neoverse-v1", "counters=2"): all that the test starts from here on runs on a fresh
 * machine with those cores and options. */
#define PMU_RIG_USE(...) pmu_rig_use(ARGUMENTS(__VA_ARGS__))
void pmu_rig_use(const char *const *description);

/* The task time of the last program that was counted, in nanoseconds. */
double pmu_rig_task_time(void);
/* What it did in all on the machine's first or second kind of core. */
double pmu_rig_quantity(size_t kind, enum quantity quantity);
/* What an event would have counted there, had it always been on. NaN if the core lacks it. */
double pmu_rig_count(size_t kind, const char *event);

#endif
