/* Arm's cores. The codes, and which core has which, are from Arm's telemetry specifications. */
#include "cores.h"

#include <linux/perf_event.h>
#include <stdio.h>
#include <string.h>

#define CYCLE_COUNTER FIXED_COUNTER(0)
#define FIRST_TYPE 8

/* The events beyond those of Armv8.0. */
enum { HAS_NEOVERSE = 1, HAS_L3 = 2, HAS_CAUSES = 4 };

static const struct core {
    const char *name;
    uint32_t midr;
    unsigned has;
    unsigned width; /* 0 without the events that count slots */
    /* The cycles of each mispredicted branch that show as stalls of either end. */
    double frontend_penalty, backend_penalty;
    double spurious_stalls; /* frontend slots in each cycle, by an erratum */
} cores[] = {
    {"neoverse-n1", 0x413fd0c1, HAS_NEOVERSE | HAS_L3, 0, 0, 0, 0},
    {"neoverse-v1", 0x411fd401, HAS_NEOVERSE | HAS_L3, 8, 4, 0, 0},
    {"neoverse-n2-r0p0", 0x410fd490, HAS_NEOVERSE | HAS_L3, 5, 1, 3, 1},
    {"neoverse-n2-r0p2", 0x410fd492, HAS_NEOVERSE | HAS_L3, 5, 1, 3, 1},
    {"cobalt-100", 0x6d0fd490, HAS_NEOVERSE | HAS_L3, 5, 1, 3, 1},
    {"neoverse-n2", 0x410fd493, HAS_NEOVERSE | HAS_L3, 5, 1, 3, 0},
    {"neoverse-v2", 0x410fd4f1, HAS_NEOVERSE | HAS_L3, 8, 1, 3, 0},
    {"neoverse-n3", 0x410fd8e0, HAS_NEOVERSE | HAS_L3 | HAS_CAUSES, 5, 0, 0, 0},
    {"neoverse-v3", 0x410fd841, HAS_NEOVERSE | HAS_CAUSES, 10, 0, 0, 0},
    {"cortex-a72", 0x410fd083, 0, 0, 0, 0, 0},
};

static const struct {
    const char *name;
    uint16_t code;
    enum quantity quantity;
    unsigned needs;
} plain_events[] = {
    {"L1I_CACHE_REFILL", 0x01, L1I_MISSES, 0},
    {"L1I_TLB_REFILL", 0x02, ITLB_MISSES, 0},
    {"L1D_CACHE_REFILL", 0x03, L1D_MISSES, 0},
    {"L1D_CACHE", 0x04, L1D_ACCESSES, 0},
    {"L1D_TLB_REFILL", 0x05, DTLB_MISSES, 0},
    {"INST_RETIRED", 0x08, INSTRUCTIONS, 0},
    {"BR_MIS_PRED", 0x10, EXECUTED_BRANCH_MISSES, 0},
    {"L1I_CACHE", 0x14, L1I_ACCESSES, 0},
    {"L2D_CACHE", 0x16, L2_ACCESSES, 0},
    {"L2D_CACHE_REFILL", 0x17, L2_MISSES, 0},
    {"INST_SPEC", 0x1b, EXECUTED, 0},
    {"BR_RETIRED", 0x21, BRANCHES, HAS_NEOVERSE},
    {"BR_MIS_PRED_RETIRED", 0x22, BRANCH_MISSES, HAS_NEOVERSE},
    {"STALL_FRONTEND", 0x23, FRONTEND_STALLS, HAS_NEOVERSE},
    {"STALL_BACKEND", 0x24, BACKEND_STALLS, HAS_NEOVERSE},
    {"L1D_TLB", 0x25, DTLB_ACCESSES, HAS_NEOVERSE},
    {"L1I_TLB", 0x26, ITLB_ACCESSES, HAS_NEOVERSE},
    {"L3D_CACHE_REFILL", 0x2a, L3_MISSES, HAS_L3},
    {"L3D_CACHE", 0x2b, L3_ACCESSES, HAS_L3},
    {"L2D_TLB_REFILL", 0x2d, L2_TLB_MISSES, HAS_NEOVERSE},
    {"L2D_TLB", 0x2f, L2_TLB_ACCESSES, HAS_NEOVERSE},
    {"DTLB_WALK", 0x34, DTLB_WALKS, HAS_NEOVERSE},
    {"ITLB_WALK", 0x35, ITLB_WALKS, HAS_NEOVERSE},
    {"LL_CACHE_RD", 0x36, LAST_LEVEL_READS, HAS_NEOVERSE},
    {"LL_CACHE_MISS_RD", 0x37, LAST_LEVEL_READ_MISSES, HAS_NEOVERSE},
    {"LD_SPEC", 0x70, LOADS, 0},
    {"ST_SPEC", 0x71, STORES, 0},
    {"ASE_SPEC", 0x74, VECTOR_OPERATIONS, 0},
    {"VFP_SPEC", 0x75, SCALAR_OPERATIONS, 0},
    {"DSB_SPEC", 0x7d, BARRIERS, 0},
    {"STALL_FRONTEND_FLUSH", 0x8162, FLUSH_STALLS, HAS_CAUSES},
    {"STALL_BACKEND_MEMBOUND", 0x8164, MEMORY_STALLS, HAS_CAUSES},
};

/* A slot is stalled at one end, or else it holds an operation. Recovery from bad speculation shows
 * as stalls, and not as operations. */
static void add_slot_events(const struct core *core, struct pmu *pmu)
{
    double width = core->width;
    double flush = core->has & HAS_CAUSES ? width : 0;
    double penalty = (core->frontend_penalty + core->backend_penalty) * width;
    events_add(pmu, "STALL_SLOT_FRONTEND", PERF_TYPE_RAW, 0x3e,
               SUM([FRONTEND_BOUND] = width, [FLUSH_STALLS] = flush,
                   [EXECUTED_BRANCH_MISSES] = core->frontend_penalty * width,
                   [CYCLES] = core->spurious_stalls));
    events_add(
        pmu, "STALL_SLOT_BACKEND", PERF_TYPE_RAW, 0x3d,
        SUM([BACKEND_BOUND] = width, [EXECUTED_BRANCH_MISSES] = core->backend_penalty * width));
    events_add(pmu, "STALL_SLOT", PERF_TYPE_RAW, 0x3f,
               SUM([FRONTEND_BOUND] = width, [BACKEND_BOUND] = width, [FLUSH_STALLS] = flush,
                   [EXECUTED_BRANCH_MISSES] = penalty, [CYCLES] = core->spurious_stalls));
    events_add(pmu, "OP_RETIRED", PERF_TYPE_RAW, 0x3a, SUM([RETIRING] = width));
    events_add(pmu, "OP_SPEC", PERF_TYPE_RAW, 0x3b,
               SUM([RETIRING] = width, [BAD_SPECULATION] = width, [FLUSH_STALLS] = -flush,
                   [EXECUTED_BRANCH_MISSES] = -penalty));
    events_add(pmu, "STALL_BACKEND_MEM", PERF_TYPE_RAW, 0x4005, SUM([MEMORY_STALLS] = 1));
}

static void add_events(const struct core *core, struct pmu *pmu)
{
    events_add(pmu, "CPU_CYCLES", PERF_TYPE_RAW, 0x11, SUM([CYCLES] = 1))->counters |=
        CYCLE_COUNTER;
    for (size_t i = 0; i < sizeof plain_events / sizeof *plain_events; i++) {
        struct work factors = {0};
        factors.of[plain_events[i].quantity] = 1;
        if ((plain_events[i].needs & core->has) == plain_events[i].needs)
            events_add(pmu, plain_events[i].name, PERF_TYPE_RAW, plain_events[i].code, &factors);
    }
    /* The N3 takes its barriers for integer operations. */
    events_add(pmu, "DP_SPEC", PERF_TYPE_RAW, 0x73,
               SUM([INTEGER_OPERATIONS] = 1, [BARRIERS] = strcmp(core->name, "neoverse-n3") == 0));
    if (core->width)
        add_slot_events(core, pmu);
    events_add_generic(pmu, CYCLE_COUNTER, 0);
}

bool arm_describe(const char *core, struct machine *machine, struct pmu *pmu)
{
    for (size_t i = 0; i < sizeof cores / sizeof *cores; i++) {
        if (strcmp(core, cores[i].name) != 0)
            continue;
        unsigned number = (unsigned)(pmu - machine->pmus);
        (void)snprintf(pmu->name, sizeof pmu->name, "armv8_pmuv3_%u", number);
        pmu->type = FIRST_TYPE + number;
        pmu->midr = cores[i].midr;
        pmu->width = cores[i].width;
        pmu->counters = 0x3f | CYCLE_COUNTER;
        add_events(&cores[i], pmu);
        return true;
    }
    return false;
}
