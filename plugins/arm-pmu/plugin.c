/* arm-pmu: Arm's events by their own names, and the metrics of Neoverse cores. */
#include "midr.h"

#include "common/metrics/collector.h"
#include "common/metrics/family.h"

#include <skopa/util/file.h>

#define MAX_CPUINFO_SIZE (16 << 20)

#ifdef __aarch64__
#define CORE_WITHOUT_MIDR MIDR_ANY_CORE
#else
#define CORE_WITHOUT_MIDR NULL
#endif

/* 0 if it has none. `cpuinfo` is read when first needed: a container may hide sysfs. */
static uint32_t read_midr(int cpu, skopa_buffer *cpuinfo)
{
    char path[80];
    (void)snprintf(path, sizeof path, "/sys/devices/system/cpu/cpu%d/regs/identification/midr_el1",
                   cpu);
    skopa_buffer text = {0};
    skopa_error ignored;
    (void)skopa_file_read(path, 64, &text, &ignored);
    uint32_t midr = (uint32_t)strtoull(skopa_buffer_text(&text), NULL, 16);
    skopa_buffer_free(&text);
    if (!midr && cpuinfo->size == 0)
        (void)skopa_file_read("/proc/cpuinfo", MAX_CPUINFO_SIZE, cpuinfo, &ignored);
    const char *fields = midr ? NULL : strstr(skopa_buffer_text(cpuinfo), "CPU implementer");
    return fields ? midr_from_cpuinfo(skopa_buffer_text(cpuinfo), cpu) : midr;
}

/* Where one PMU serves unlike cores, only what the architecture defines holds for all. */
static const char *find_core(const cpu_list *cpus, skopa_buffer *cpuinfo)
{
    const char *core = NULL;
    for (size_t i = 0; i < cpus->count; i++) {
        uint32_t midr = read_midr(cpus->items[i].number, cpuinfo);
        if (midr)
            core = !core || strcmp(core, midr_core(midr)) == 0 ? midr_core(midr) : MIDR_ANY_CORE;
    }
    return core ? core : CORE_WITHOUT_MIDR;
}

static bool identify(struct kinds *kinds, skopa_error *error)
{
    cpu_list all = {0};
    skopa_buffer cpuinfo = {0};
    bool good = kinds->is_mixed || cpus_find(&all, error);
    for (size_t i = 0; good && i < kinds->count; i++) {
        struct kind *kind = &kinds->items[i];
        kind->core = find_core(kinds->is_mixed ? &kind->cpus : &all, &cpuinfo);
        if (!kind->core) {
            skopa_fail(error, SKOPA_ERROR_UNSUPPORTED, "this is not an Arm processor");
            good = skopa_advise(error, "Use cpu-perf, or the presets assess and topdown, which "
                                       "choose by the machine.");
        }
    }
    skopa_buffer_free(&cpuinfo);
    SKOPA_ARRAY_FREE(&all);
    return good;
}

static const char *const cores[] = {MIDR_ANY_CORE, "neoverse-n1",      "neoverse-v1",
                                    "neoverse-n2", "neoverse-n2-r0p0", "neoverse-v2",
                                    "neoverse-n3", "neoverse-v3",      NULL};

const struct family plugin_family = {
    .cores = cores, .identify = identify, .default_set = "topdown"};

static const skopa_option options[] = {METRICS_OPTIONS(NULL)};

const skopa_plugin skopa_plugin_entry = SKOPA_EXTENDED_COLLECTOR_PLUGIN(
    "arm-pmu", SKOPA_VERSION, "Counts the events of Arm cores, for top-down and other metrics",
    SKOPA_OPTIONS(options), &metrics_collector, metrics_extension);
