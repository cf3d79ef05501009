/* AMD's and Intel's cores. Events go by libpfm4's names, and it gives their encodings. A core newer
 * than the library borrows the table of the one before it. */
#include "cores.h"
#include "libpfm.h"

#include <linux/perf_event.h>
#include <stdio.h>
#include <string.h>

#define AMD "AuthenticAMD"
#define INTEL "GenuineIntel"
#define INSTRUCTION_COUNTER FIXED_COUNTER(0)
#define CYCLE_COUNTER FIXED_COUNTER(1)
#define SLOT_COUNTER FIXED_COUNTER(3)
#define SLOTS_CONFIG 0x400
#define ATOM_TYPE 10

struct core {
    const char *name;
    const char *vendor;
    unsigned family, model;
    const char *pmu;   /* in sysfs */
    const char *table; /* in libpfm4 */
    unsigned counters, width;
    void (*add_events)(const struct core *core, struct pmu *pmu);
};

static struct pmu_event *add(const struct core *core, struct pmu *pmu, const char *name,
                             const struct work *factors)
{
    uint64_t config;
    if (!libpfm_encode(core->table, name, &config))
        fail("libpfm4 has no %s::%s", core->table, name);
    return events_add(pmu, name, PERF_TYPE_RAW, config, factors);
}

#define ADD(name, ...) add(core, pmu, name, SUM(__VA_ARGS__))

static void add_zen2(const struct core *core, struct pmu *pmu)
{
    ADD("CYCLES_NOT_IN_HALT", [CYCLES] = 1);
    ADD("RETIRED_INSTRUCTIONS", [INSTRUCTIONS] = 1);
    ADD("RETIRED_BRANCH_INSTRUCTIONS", [BRANCHES] = 1);
    ADD("RETIRED_BRANCH_INSTRUCTIONS_MISPREDICTED", [BRANCH_MISSES] = 1);
    ADD("LS_DISPATCH:LD_DISPATCH:STORE_DISPATCH:LD_ST_DISPATCH", [L1D_ACCESSES] = 1);
    ADD(core->family < 0x1a ? ZEN2_L1D_MISSES : ZEN5_L1D_MISSES, [L1D_MISSES] = 1);
    ADD(ZEN_L1I_MISSES, [L1I_MISSES] = 1);
    ADD(ZEN_L2_HITS, [L2_ACCESSES] = 1, [L2_MISSES] = -1);
    ADD(ZEN_L2_MISSES, [L2_MISSES] = 1);
    ADD(ZEN_DTLB_WALKS, [DTLB_WALKS] = 1);
    ADD(core->family == 0x17 ? ZEN2_ITLB_WALKS : ZEN3_ITLB_WALKS, [ITLB_WALKS] = 1);
}

static void add_zen4(const struct core *core, struct pmu *pmu)
{
    double width = core->width;
    add_zen2(core, pmu);
    ADD("DISPATCH_STALLS_1:FE_NO_OPS", [FRONTEND_BOUND] = width);
    ADD("DISPATCH_STALLS_1:BE_STALLS", [BACKEND_BOUND] = width);
    ADD("RETIRED_OPS", [RETIRING] = width);
    ADD("OPS_SOURCE_DISPATCHED_FROM_DECODER:DECODER:OPCACHE:LOOP_BUFFER", [RETIRING] = width,
        [BAD_SPECULATION] = width);
}

/* The events that every Intel core has. */
static void add_architectural(const struct core *core, struct pmu *pmu)
{
    ADD("UNHALTED_CORE_CYCLES", [CYCLES] = 1)->counters |= CYCLE_COUNTER;
    ADD("INSTRUCTION_RETIRED", [INSTRUCTIONS] = 1)->counters |= INSTRUCTION_COUNTER;
    ADD("BR_INST_RETIRED:ALL_BRANCHES", [BRANCHES] = 1);
    ADD("BR_MISP_RETIRED:ALL_BRANCHES", [BRANCH_MISSES] = 1);
}

static void add_skylake(const struct core *core, struct pmu *pmu)
{
    double width = core->width;
    add_architectural(core, pmu);
    ADD("IDQ_UOPS_NOT_DELIVERED:CORE", [FRONTEND_BOUND] = width);
    ADD("UOPS_RETIRED:RETIRE_SLOTS", [RETIRING] = width);
    /* The thread has its core to itself. */
    ADD("CPU_CLK_UNHALTED:REF_XCLK", [CYCLES] = 0.01);
    ADD("CPU_CLK_UNHALTED:ONE_THREAD_ACTIVE", [CYCLES] = 0.01);
    ADD("INT_MISC:RECOVERY_CYCLES", [FLUSH_STALLS] = 1);
    ADD("UOPS_ISSUED:ANY", [RETIRING] = width, [BAD_SPECULATION] = width, [FLUSH_STALLS] = -width);
}

/* The kernel's own names for a register that divides the slots. They take no general counter. */
static void add_share(struct pmu *pmu, const char *name, unsigned number,
                      const struct work *factors)
{
    struct pmu_event *event = events_add(pmu, name, PERF_TYPE_RAW, (0x80 + number) << 8, factors);
    event->counters = FIXED_COUNTER(16 + number);
    event->leader = SLOTS_CONFIG;
    pmu->counters |= event->counters;
}

/* Dropped operations show as the frontend's fault, and `clear_cost` slots of each clear are missing
 * from the backend's. */
static void add_slot_events(const struct core *core, struct pmu *pmu, double clear_cost)
{
    double width = core->width;
    const struct work *frontend = SUM([FRONTEND_BOUND] = width, [FLUSH_STALLS] = 1);
    const struct work *backend =
        SUM([BACKEND_BOUND] = width, [EXECUTED_BRANCH_MISSES] = -clear_cost);
    const struct work *wasted =
        SUM([BAD_SPECULATION] = width, [FLUSH_STALLS] = -1, [EXECUTED_BRANCH_MISSES] = clear_cost);
    add_architectural(core, pmu);
    ADD("TOPDOWN:SLOTS_P", [CYCLES] = width);
    ADD("UOPS_RETIRED:SLOTS", [RETIRING] = width);
    ADD("INT_MISC:UOP_DROPPING", [FLUSH_STALLS] = 1);
    ADD("INT_MISC:CLEARS_COUNT", [EXECUTED_BRANCH_MISSES] = 1);
    add(core, pmu, "IDQ_UOPS_NOT_DELIVERED:CORE", frontend);
    add(core, pmu, "TOPDOWN:BACKEND_BOUND_SLOTS", backend);
    pmu->counters |= SLOT_COUNTER;
    events_add(pmu, "slots", PERF_TYPE_RAW, SLOTS_CONFIG, SUM([CYCLES] = width))->counters =
        SLOT_COUNTER;
    add_share(pmu, "topdown-retiring", 0, SUM([RETIRING] = width));
    add_share(pmu, "topdown-bad-spec", 1, wasted);
    add_share(pmu, "topdown-fe-bound", 2, frontend);
    add_share(pmu, "topdown-be-bound", 3, backend);
}

static void add_icelake(const struct core *core, struct pmu *pmu)
{
    add_slot_events(core, pmu, core->width);
}

static void add_sapphirerapids(const struct core *core, struct pmu *pmu)
{
    add_slot_events(core, pmu, 0);
}

/* Its frontend is blamed for nothing that it dropped. */
static void add_lioncove(const struct core *core, struct pmu *pmu)
{
    double width = core->width;
    add_architectural(core, pmu);
    ADD("TOPDOWN:SLOTS_P", [CYCLES] = width);
    ADD("IDQ_UOPS_NOT_DELIVERED:CORE", [FRONTEND_BOUND] = width);
    ADD("TOPDOWN:BACKEND_BOUND_SLOTS", [BACKEND_BOUND] = width);
    ADD("UOPS_RETIRED:SLOTS", [RETIRING] = width);
}

/* libpfm4 4.13 has none of Intel's small cores, so these codes are from Intel's own event lists. */
static void add_small_core(const struct core *core, struct pmu *pmu, uint64_t frontend,
                           uint64_t backend, uint64_t retiring)
{
    double width = core->width;
    add_architectural(core, pmu);
    events_add(pmu, "TOPDOWN_FE_BOUND.ALL", PERF_TYPE_RAW, frontend, SUM([FRONTEND_BOUND] = width));
    events_add(pmu, "TOPDOWN_BE_BOUND.ALL", PERF_TYPE_RAW, backend, SUM([BACKEND_BOUND] = width));
    events_add(pmu, "TOPDOWN_RETIRING.ALL", PERF_TYPE_RAW, retiring, SUM([RETIRING] = width));
    events_add(pmu, "TOPDOWN_BAD_SPECULATION.ALL", PERF_TYPE_RAW, 0x73,
               SUM([BAD_SPECULATION] = width));
}

static void add_gracemont(const struct core *core, struct pmu *pmu)
{
    add_small_core(core, pmu, 0x71, 0x74, 0xc2);
}

static void add_crestmont(const struct core *core, struct pmu *pmu)
{
    add_small_core(core, pmu, 0x71, 0x74, 0x72);
}

static void add_skymont(const struct core *core, struct pmu *pmu)
{
    add_small_core(core, pmu, 0x19c, 0x2a4, 0x2c2);
}

static const struct core cores[] = {
    {"zen2", AMD, 0x17, 0x31, "cpu", "amd64_fam17h_zen2", 6, 0, add_zen2},
    {"zen3", AMD, 0x19, 0x01, "cpu", "amd64_fam19h_zen3", 6, 0, add_zen2},
    {"zen4", AMD, 0x19, 0x11, "cpu", "amd64_fam19h_zen4", 6, 6, add_zen4},
    {"zen5", AMD, 0x1a, 0x02, "cpu", "amd64_fam19h_zen4", 6, 8, add_zen4},
    {"haswell", INTEL, 6, 0x3f, "cpu", "hsw_ep", 4, 0, add_architectural},
    {"skylake", INTEL, 6, 0x55, "cpu", "skx", 4, 4, add_skylake},
    {"icelake", INTEL, 6, 0x6a, "cpu", "icx", 8, 5, add_icelake},
    {"sapphirerapids", INTEL, 6, 0x8f, "cpu", "spr", 8, 6, add_sapphirerapids},
    {"goldencove", INTEL, 6, 0x97, "cpu_core", "spr", 8, 6, add_sapphirerapids},
    {"gracemont", INTEL, 6, 0x97, "cpu_atom", "spr", 6, 5, add_gracemont},
    {"crestmont", INTEL, 6, 0xaf, "cpu", "spr", 8, 6, add_crestmont},
    {"lioncove", INTEL, 6, 0xbd, "cpu_core", "spr", 10, 8, add_lioncove},
    {"skymont", INTEL, 6, 0xbd, "cpu_atom", "spr", 8, 8, add_skymont},
};

bool x86_describe(const char *core, struct machine *machine, struct pmu *pmu)
{
    for (const struct core *known = cores; known < cores + sizeof cores / sizeof *cores; known++) {
        if (strcmp(core, known->name) != 0)
            continue;
        uint64_t fixed =
            strcmp(known->vendor, INTEL) == 0 ? CYCLE_COUNTER | INSTRUCTION_COUNTER : 0;
        machine->vendor = known->vendor;
        machine->family = known->family;
        machine->model = known->model;
        (void)snprintf(pmu->name, sizeof pmu->name, "%s", known->pmu);
        pmu->type = strcmp(known->pmu, "cpu_atom") == 0 ? ATOM_TYPE : PERF_TYPE_RAW;
        pmu->width = known->width;
        pmu->counters = ((UINT64_C(1) << known->counters) - 1) | fixed;
        known->add_events(known, pmu);
        events_add_generic(pmu, fixed & CYCLE_COUNTER, fixed & INSTRUCTION_COUNTER);
        return true;
    }
    return false;
}
