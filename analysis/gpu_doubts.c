/* The causes for which GPU work can be missing from a capture. */
#include "gpu_doubts.h"

#include "findings.h"
#include "number.h"

#define FILTER_SUFFIX ".filter"

/* The next fact PLUGIN.filter after the one with that id, or 0. */
static uint32_t next_filter(const skopa_catalog *catalog, uint32_t id)
{
    while (++id <= catalog->count(catalog, SKOPA_CATALOG_FACTS)) {
        const skopa_fact *fact = catalog->fact(catalog, id);
        const char *suffix = strrchr(fact->key, '.');
        if (suffix && strcmp(suffix, FILTER_SUFFIX) == 0 && *fact->value)
            return id;
    }
    return 0;
}

/* A loss does not say what its records were, so all count but those known to be of the CPU. */
static uint64_t count_lost(const struct profile *profile)
{
    uint64_t count = 0;
    for (uint32_t id = 1; id <= skopa_map_count(&profile->losses); id++) {
        const struct loss *loss = skopa_map_value(&profile->losses, id);
        count = number_sum(count, findings_is_sampler(loss->source) ? 0 : loss->count);
    }
    return count;
}

static bool is_complete(const skopa_catalog *catalog)
{
    uint64_t complete = 0;
    return facts_number(catalog, "complete", &complete) && complete;
}

bool gpu_doubts_exist(const struct profile *profile)
{
    return next_filter(profile->catalog, 0) || facts_selection(profile->catalog) ||
           count_lost(profile) > 0 || !is_complete(profile->catalog);
}

void gpu_doubts_describe(const struct profile *profile, skopa_buffer *out)
{
    const skopa_catalog *catalog = profile->catalog;
    const char *joint = "";
    for (uint32_t id = 0; (id = next_filter(catalog, id)) != 0; joint = "; ")
        skopa_buffer_printf(out, "%skernels were filtered (%s)", joint,
                            catalog->fact(catalog, id)->value);
    if (facts_selection(catalog)) {
        skopa_buffer_printf(out, "%sonly work launched in the selection was kept", joint);
        joint = "; ";
    }
    if (count_lost(profile) > 0) {
        skopa_buffer_printf(out, "%srecords were lost", joint);
        joint = "; ";
    }
    if (!is_complete(catalog))
        skopa_buffer_printf(out, "%sthe capture is incomplete", joint);
}
