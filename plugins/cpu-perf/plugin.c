/* cpu-perf: perf's and libpfm4's events on any processor, and the metrics of x86 cores. */
#include "pfm.h"
#include "x86.h"

#include "common/metrics/collector.h"
#include "common/system.h"

/* The first lines are enough, and the kernel takes long to write those of a large machine. */
static bool identify(struct kinds *kinds, skopa_error *error)
{
    (void)error;
    char cpuinfo[512];
    (void)system_read_start("/proc/cpuinfo", cpuinfo, sizeof cpuinfo);
    for (size_t i = 0; i < kinds->count; i++)
        kinds->items[i].core = x86_core(cpuinfo, kinds->items[i].pmu);
    return true;
}

static const char *const cores[] = {X86_ANY_CORE,     "zen2",       "zen3",     "zen4",
                                    "zen5",           "zen6",       "skylake",  "icelake",
                                    "sapphirerapids", "goldencove", "lioncove", "gracemont",
                                    "crestmont",      "skymont",    NULL};

const struct family plugin_family = {.cores = cores, .identify = identify, .library = &pfm_library};

static const skopa_option options[] = {
    METRICS_OPTIONS("task-clock, page-faults, cycles, instructions")};

const skopa_plugin skopa_plugin_entry = SKOPA_EXTENDED_COLLECTOR_PLUGIN(
    "cpu-perf", SKOPA_VERSION, "Counts hardware and software events, as totals and over time",
    SKOPA_OPTIONS(options), &metrics_collector, metrics_extension);
