/* A simulated machine's PMUs. The program `machine` writes this, as it lies in memory, to the file
 * MACHINE_FILE in the machine's folder; the simulator and the tests read it. */
#ifndef PMU_RIG_MACHINE_H
#define PMU_RIG_MACHINE_H

#include "work.h"

#include <sched.h>
#include <stdbool.h>
#include <stdint.h>

#define MACHINE_VARIABLE "PMU_RIG_MACHINE"
#define MACHINE_FILE "pmus"
/* The simulator's answer: the task time of the last program counted, in nanoseconds. */
#define TASK_TIME_FILE "task-time"

enum { MACHINE_MAX_PMUS = 2, PMU_MAX_EVENTS = 128 };

/* A set of counters has a bit for each. The general ones come first. */
#define GENERAL_COUNTERS UINT64_C(0xffffffff)
#define FIXED_COUNTER(number) (UINT64_C(1) << (32 + (number)))

struct pmu_event {
    char name[64];
    uint32_t type; /* PERF_TYPE_RAW, _HARDWARE or _HW_CACHE */
    uint64_t config;
    uint64_t counters;         /* those that can count it */
    uint64_t leader;           /* the raw event that must lead its group, or 0 */
    double rates[PHASE_COUNT]; /* per nanosecond */
};

struct pmu {
    char name[32];
    uint32_t type;
    uint32_t midr;  /* on Arm */
    unsigned width; /* slots in a cycle */
    cpu_set_t cpus;
    double share; /* of a program's time, that it is said to spend on these CPUs */
    uint64_t counters;
    uint64_t held; /* by someone else: a group that needs them opens, and never runs */
    bool has_interrupt;
    bool is_sluggish; /* half of a trial's time until its first reading is the hypervisor's */
    struct work work[PHASE_COUNT];
    size_t event_count;
    struct pmu_event events[PMU_MAX_EVENTS];
};

struct machine {
    const char *vendor; /* on x86; valid only in the program `machine` */
    unsigned family, model;
    size_t pmu_count;
    struct pmu pmus[MACHINE_MAX_PMUS];
};

#endif
