/* The event names of perf(1). */
#include "common/metrics/aliases.h"

#include <skopa/plugin.h>

#include <ctype.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define MAX_RAW_DIGITS 16

static const struct alias generic[] = {
    {"task-clock", "CPU time, in user mode and in the kernel", PERF_TYPE_SOFTWARE,
     PERF_COUNT_SW_TASK_CLOCK},
    {"cpu-clock", "CPU time, by the CPU's timer", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK},
    {"page-faults", "Page faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS},
    {"faults", "The same as page-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS},
    {"minor-faults", "Page faults that read no disk", PERF_TYPE_SOFTWARE,
     PERF_COUNT_SW_PAGE_FAULTS_MIN},
    {"major-faults", "Page faults that read a disk", PERF_TYPE_SOFTWARE,
     PERF_COUNT_SW_PAGE_FAULTS_MAJ},
    {"context-switches", "Times that a thread left its CPU", PERF_TYPE_SOFTWARE,
     PERF_COUNT_SW_CONTEXT_SWITCHES},
    {"cs", "The same as context-switches", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES},
    {"cpu-migrations", "Times that a thread moved to another CPU", PERF_TYPE_SOFTWARE,
     PERF_COUNT_SW_CPU_MIGRATIONS},
    {"migrations", "The same as cpu-migrations", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_MIGRATIONS},
    {"alignment-faults", "Unaligned accesses that the kernel mended", PERF_TYPE_SOFTWARE,
     PERF_COUNT_SW_ALIGNMENT_FAULTS},
    {"emulation-faults", "Instructions that the kernel emulated", PERF_TYPE_SOFTWARE,
     PERF_COUNT_SW_EMULATION_FAULTS},
    {"cycles", "Cycles of the core", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES},
    {"cpu-cycles", "The same as cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES},
    {"instructions", "Instructions retired", PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS},
    {"cache-references", "Accesses to a cache, usually the last level", PERF_TYPE_HARDWARE,
     PERF_COUNT_HW_CACHE_REFERENCES},
    {"cache-misses", "Misses in a cache, usually the last level", PERF_TYPE_HARDWARE,
     PERF_COUNT_HW_CACHE_MISSES},
    {"branches", "Branches retired", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_INSTRUCTIONS},
    {"branch-instructions", "The same as branches", PERF_TYPE_HARDWARE,
     PERF_COUNT_HW_BRANCH_INSTRUCTIONS},
    {"branch-misses", "Branches mispredicted", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES},
    {"bus-cycles", "Cycles of the bus", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BUS_CYCLES},
    {"ref-cycles", "Cycles at the nominal frequency", PERF_TYPE_HARDWARE,
     PERF_COUNT_HW_REF_CPU_CYCLES},
    {"stalled-cycles-frontend", "Cycles stalled before issue", PERF_TYPE_HARDWARE,
     PERF_COUNT_HW_STALLED_CYCLES_FRONTEND},
    {"idle-cycles-frontend", "The same as stalled-cycles-frontend", PERF_TYPE_HARDWARE,
     PERF_COUNT_HW_STALLED_CYCLES_FRONTEND},
    {"stalled-cycles-backend", "Cycles stalled before retirement", PERF_TYPE_HARDWARE,
     PERF_COUNT_HW_STALLED_CYCLES_BACKEND},
    {"idle-cycles-backend", "The same as stalled-cycles-backend", PERF_TYPE_HARDWARE,
     PERF_COUNT_HW_STALLED_CYCLES_BACKEND},
};

struct words {
    const char *name;
    const char *description;
};

static const struct words caches[] = {
    [PERF_COUNT_HW_CACHE_L1D] = {"L1-dcache", "level 1 data cache"},
    [PERF_COUNT_HW_CACHE_L1I] = {"L1-icache", "level 1 instruction cache"},
    [PERF_COUNT_HW_CACHE_LL] = {"LLC", "last level cache"},
    [PERF_COUNT_HW_CACHE_DTLB] = {"dTLB", "data TLB"},
    [PERF_COUNT_HW_CACHE_ITLB] = {"iTLB", "instruction TLB"},
    [PERF_COUNT_HW_CACHE_BPU] = {"branch", "branch predictor"},
    [PERF_COUNT_HW_CACHE_NODE] = {"node", "local memory"},
};

/* By the kernel's number of the operation, and for each first the accesses and then the misses. */
static const struct words operations[] = {
    {"loads", "Loads from"},           {"load-misses", "Loads that missed"},
    {"stores", "Stores to"},           {"store-misses", "Stores that missed"},
    {"prefetches", "Prefetches into"}, {"prefetch-misses", "Prefetches that missed"},
};

bool aliases_get(size_t index, struct alias *alias)
{
    if (index < SKOPA_COUNT_OF(generic)) {
        *alias = generic[index];
        return true;
    }
    size_t cache = (index - SKOPA_COUNT_OF(generic)) / SKOPA_COUNT_OF(operations);
    size_t operation = (index - SKOPA_COUNT_OF(generic)) % SKOPA_COUNT_OF(operations);
    if (cache >= SKOPA_COUNT_OF(caches))
        return false;
    alias->type = PERF_TYPE_HW_CACHE;
    alias->config = cache | (operation / 2) << 8 | (operation % 2) << 16;
    (void)snprintf(alias->name, sizeof alias->name, "%s-%s", caches[cache].name,
                   operations[operation].name);
    (void)snprintf(alias->description, sizeof alias->description, "%s the %s",
                   operations[operation].description, caches[cache].description);
    return true;
}

static bool find_raw(const char *name, size_t length, struct alias *alias)
{
    if (length < 2 || tolower((unsigned char)name[0]) != 'r')
        return false;
    size_t start = length > 3 && strncasecmp(name + 1, "0x", 2) == 0 ? 3 : 1;
    size_t digits = length - start;
    if (digits > MAX_RAW_DIGITS || strspn(name + start, "0123456789abcdefABCDEF") != digits)
        return false;
    *alias = (struct alias){.type = PERF_TYPE_RAW, .config = strtoull(name + start, NULL, 16)};
    for (size_t i = 0; i < length; i++)
        alias->name[i] = (char)tolower((unsigned char)name[i]);
    return true;
}

bool aliases_find(const char *name, size_t length, struct alias *alias)
{
    for (size_t i = 0; aliases_get(i, alias); i++) {
        if (strlen(alias->name) == length && strncasecmp(alias->name, name, length) == 0)
            return true;
    }
    return find_raw(name, length, alias);
}
