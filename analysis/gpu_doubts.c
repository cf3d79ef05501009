/* The causes for which GPU work can be missing from a capture. */
#include "gpu_doubts.h"

#include "findings.h"
#include "number.h"

#include <skopa/plugin.h>

#define FILTER ".filter"
#define UNTRACED ".untraced"
#define NO_COPIES ".no_copies"

/* The next fact PLUGIN`ending` after the one with that id, or 0. */
static uint32_t next_fact(const skopa_catalog *catalog, const char *ending, uint32_t id)
{
    while (++id <= catalog->count(catalog, SKOPA_CATALOG_FACTS)) {
        const skopa_fact *fact = catalog->fact(catalog, id);
        const char *suffix = strrchr(fact->key, '.');
        if (suffix && strcmp(suffix, ending) == 0 && *fact->value)
            return id;
    }
    return 0;
}

static bool is_complete(const skopa_catalog *catalog)
{
    uint64_t complete = 0;
    return facts_number(catalog, "complete", &complete) && complete;
}

bool gpu_doubts_lack_copies(const struct profile *profile)
{
    return next_fact(profile->catalog, NO_COPIES, 0) != 0;
}

bool gpu_doubts_exist(const struct profile *profile)
{
    return next_fact(profile->catalog, FILTER, 0) || next_fact(profile->catalog, UNTRACED, 0) ||
           gpu_doubts_lack_copies(profile) || facts_selection(profile->catalog) ||
           profile_may_have_lost(profile, SKOPA_SUBJECT_GPU_WORK) > 0 ||
           !is_complete(profile->catalog);
}

void gpu_doubts_describe(const struct profile *profile, skopa_buffer *out)
{
    const skopa_catalog *catalog = profile->catalog;
    const char *joint = "";
    for (uint32_t id = 0; (id = next_fact(catalog, FILTER, id)) != 0; joint = "; ")
        skopa_buffer_printf(out, "%skernels were filtered (%s)", joint,
                            catalog->fact(catalog, id)->value);
    const struct {
        bool holds;
        const char *text;
    } causes[] = {
        {gpu_doubts_lack_copies(profile), "copies were not recorded"},
        {next_fact(catalog, UNTRACED, 0) != 0, "a process may have run untraced"},
        {facts_selection(catalog) != NULL, "only work launched in the selection was kept"},
        {profile_may_have_lost(profile, SKOPA_SUBJECT_GPU_WORK) > 0, "records were lost"},
        {!is_complete(catalog), "the capture is incomplete"}};
    for (size_t i = 0; i < SKOPA_COUNT_OF(causes); i++) {
        if (causes[i].holds) {
            skopa_buffer_printf(out, "%s%s", joint, causes[i].text);
            joint = "; ";
        }
    }
}
