/* The kinds of core on which the program can run. */
#include "common/metrics/kinds.h"

#include <skopa/util/file.h>

#define CONFIG_PMU_SHIFT 32
#define MAX_LIST_SIZE 65536

bool kinds_list_has(const char *list, int cpu)
{
    for (char *end;; list = end + 1) {
        long first = strtol(list, &end, 10);
        if (end == list)
            return false;
        long last = *end == '-' ? strtol(end + 1, &end, 10) : first;
        if (first <= cpu && cpu <= last)
            return true;
        if (*end != ',')
            return false;
    }
}

static bool find_cpus(struct kind *kind, const cpu_list *allowed, skopa_error *error)
{
    char path[sizeof PMU_DEVICES + PMU_MAX_NAME + sizeof "/cpus"];
    (void)snprintf(path, sizeof path, PMU_DEVICES "/%s/cpus", kind->pmu);
    skopa_buffer list = {0};
    bool good = skopa_file_read(path, MAX_LIST_SIZE, &list, error);
    for (size_t i = 0; good && i < allowed->count; i++) {
        if (!kinds_list_has(skopa_buffer_text(&list), allowed->items[i].number))
            continue;
        struct cpu *cpu = SKOPA_ARRAY_PUSH(&kind->cpus);
        good = cpu || skopa_fail_memory(error);
        if (cpu)
            *cpu = allowed->items[i];
    }
    skopa_buffer_free(&list);
    return good;
}

static int compare_types(const void *first, const void *second)
{
    uint32_t left = ((const struct kind *)first)->type;
    uint32_t right = ((const struct kind *)second)->type;
    return (left > right) - (left < right);
}

bool kinds_find(struct kinds *kinds, skopa_error *error)
{
    struct pmu_cores cores = pmu_find_cores();
    *kinds = (struct kinds){.has_pmu = cores.count > 0, .is_mixed = cores.count > 1};
    cpu_list allowed = {0};
    bool good = !kinds->is_mixed || cpus_find(&allowed, error);
    for (size_t i = 0; good && i < cores.count; i++) {
        struct kind *kind = &kinds->items[kinds->count];
        kind->type = cores.types[i];
        memcpy(kind->pmu, cores.names[i], sizeof kind->pmu);
        good = !kinds->is_mixed || find_cpus(kind, &allowed, error);
        kinds->count += !kinds->is_mixed || kind->cpus.count > 0;
    }
    SKOPA_ARRAY_FREE(&allowed);
    if (kinds->count == 0)
        *kinds = (struct kinds){.count = 1, .items[0].type = PERF_TYPE_RAW};
    qsort(kinds->items, kinds->count, sizeof *kinds->items, compare_types);
    return good;
}

void kinds_free(struct kinds *kinds)
{
    for (size_t i = 0; i < kinds->count; i++)
        SKOPA_ARRAY_FREE(&kinds->items[i].cpus);
}

bool kinds_address(const struct kinds *kinds, const struct kind *kind,
                   struct perf_event_attr *attributes)
{
    if (attributes->type == PERF_TYPE_HARDWARE || attributes->type == PERF_TYPE_HW_CACHE) {
        if (kinds->is_mixed)
            attributes->config |= (uint64_t)kind->type << CONFIG_PMU_SHIFT;
        return true;
    }
    if (attributes->type == PERF_TYPE_RAW)
        attributes->type = kind->type;
    return !kinds->is_mixed || attributes->type == kind->type;
}
