/* The parts of the program `machine`. */
#ifndef PMU_RIG_CORES_H
#define PMU_RIG_CORES_H

#include "machine.h"

#include <skopa/error.h>

SKOPA_PRINTF(1, 2)
_Noreturn void fail(const char *format, ...);

/* events.c. An event's rate is a sum of the work's quantities, each with a factor. */

#define SUM(...) (&(const struct work){{__VA_ARGS__}})

struct pmu_event *events_add(struct pmu *pmu, const char *name, uint32_t type, uint64_t config,
                             const struct work *factors);
/* perf's own events. `cycles` and `instructions` may also use those fixed counters. */
void events_add_generic(struct pmu *pmu, uint64_t cycle_counter, uint64_t instruction_counter);

/* arm.c, x86.c: each describes a core in `pmu`, which has its work. False if it is not theirs. */

bool arm_describe(const char *core, struct machine *machine, struct pmu *pmu);
bool x86_describe(const char *core, struct machine *machine, struct pmu *pmu);

/* sysfs.c: writes what Linux shows of the machine, into the working directory. */

void sysfs_write(const struct machine *machine);

#endif
