/* Keeping what a run declared. A later record for the same member or metric replaces the earlier,
 * except that in a job the first rank that can give a metric defines it. */
#include "counters/definitions.h"

#include "ranks/jobs.h"

struct definitions definitions_make(const skopa_catalog *catalog)
{
    return (struct definitions){.catalog = catalog,
                                .is_job = jobs_is_job(catalog),
                                .groups.value_size = sizeof(struct group_definition),
                                .metrics.value_size = sizeof(struct metric_definition)};
}

void definitions_free(struct definitions *definitions)
{
    skopa_map_free(&definitions->groups);
    skopa_map_free(&definitions->metrics);
}

const char *definitions_text(const skopa_catalog *catalog, skopa_value value)
{
    const char *text = catalog->string(catalog, (skopa_string_id)value.u);
    return text && *text ? text : NULL;
}

bool definitions_add_member(struct definitions *definitions, const skopa_record *record)
{
    const skopa_value *values = skopa_record_values(record);
    uint64_t id = values[SKOPA_MEMBER_GROUP].u;
    uint64_t position = values[SKOPA_MEMBER_POSITION].u;
    definitions->is_cut |= id >= MOST_COUNTER_GROUPS;
    if (id >= MOST_COUNTER_GROUPS || position >= SKOPA_MAX_GROUP)
        return true;
    bool added;
    struct group_definition *group = skopa_map_put(&definitions->groups, &id, sizeof id, &added);
    if (!group)
        return false;
    const char *core = definitions_text(definitions->catalog, values[SKOPA_MEMBER_CORE]);
    const char *name = definitions_text(definitions->catalog, values[SKOPA_MEMBER_NAME]);
    definitions->groups_differ |=
        definitions->is_job && !added &&
        (group->core != core || (group->names[position] && group->names[position] != name));
    group->id = id;
    group->core = core;
    group->round_ns = values[SKOPA_MEMBER_ROUND].u;
    group->names[position] = name;
    return true;
}

bool definitions_add_metric(struct definitions *definitions, const skopa_record *record)
{
    const skopa_catalog *catalog = definitions->catalog;
    const skopa_value *values = skopa_record_values(record);
    const uint64_t key[] = {values[SKOPA_METRIC_NAME].u, values[SKOPA_METRIC_CORE].u};
    if (definitions_metric_count(definitions) == MOST_COUNTER_METRICS &&
        !skopa_map_get(&definitions->metrics, key, sizeof key)) {
        definitions->is_cut = true;
        return true;
    }
    struct metric_definition *metric = skopa_map_put(&definitions->metrics, key, sizeof key, NULL);
    if (!metric || (definitions->is_job && metric->formula && !metric->reason))
        return metric != NULL;
    const char *name = definitions_text(catalog, values[SKOPA_METRIC_NAME]);
    *metric = (struct metric_definition){
        .name = name ? name : "[unnamed]",
        .core = definitions_text(catalog, values[SKOPA_METRIC_CORE]),
        .formula = definitions_text(catalog, values[SKOPA_METRIC_FORMULA]),
        .unit = definitions_text(catalog, values[SKOPA_METRIC_UNIT]),
        .minimum = values[SKOPA_METRIC_MINIMUM].real,
        .maximum = values[SKOPA_METRIC_MAXIMUM].real,
        .section = definitions_text(catalog, values[SKOPA_METRIC_SECTION]),
        .parent = definitions_text(catalog, values[SKOPA_METRIC_PARENT]),
        .description = definitions_text(catalog, values[SKOPA_METRIC_DESCRIPTION]),
        .reason = definitions_text(catalog, values[SKOPA_METRIC_REASON])};
    return true;
}

size_t definitions_group_count(const struct definitions *definitions)
{
    return skopa_map_count(&definitions->groups);
}

const struct group_definition *definitions_group(const struct definitions *definitions,
                                                 size_t index)
{
    return skopa_map_value(&definitions->groups, (uint32_t)index + 1);
}

const struct group_definition *definitions_find_group(const struct definitions *definitions,
                                                      uint64_t id)
{
    return skopa_map_get(&definitions->groups, &id, sizeof id);
}

size_t definitions_metric_count(const struct definitions *definitions)
{
    return skopa_map_count(&definitions->metrics);
}

const struct metric_definition *definitions_metric(const struct definitions *definitions,
                                                   size_t index)
{
    return skopa_map_value(&definitions->metrics, (uint32_t)index + 1);
}

int group_position(const struct group_definition *group, skopa_formula_name name)
{
    for (int i = 0; i < SKOPA_MAX_GROUP; i++) {
        if (group->names[i] &&
            skopa_formula_name_is(name, group->names[i], strlen(group->names[i])))
            return i;
    }
    return -1;
}
