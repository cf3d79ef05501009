/* Adding up the records of the schema `regions`. */
#include "regions/regions.h"

#include "table/number.h"

#include <skopa/schemas.h>

struct key {
    skopa_string_id name;
    skopa_string_id category;
};

static struct key key_of(const skopa_record *record)
{
    const skopa_value *values = skopa_record_values(record);
    return (struct key){(skopa_string_id)values[SKOPA_REGION_NAME].u,
                        (skopa_string_id)values[SKOPA_REGION_CATEGORY].u};
}

struct regions regions_make(const skopa_catalog *catalog)
{
    return (struct regions){.catalog = catalog,
                            .window = facts_window(catalog),
                            .totals.value_size = sizeof(struct region_total)};
}

void regions_free(struct regions *regions)
{
    for (uint32_t id = 1; id <= regions_count(regions); id++) {
        struct region_total *total = skopa_map_value(&regions->totals, id);
        free(total->durations.words);
    }
    skopa_map_free(&regions->totals);
}

bool regions_add(struct regions *regions, const skopa_record *record)
{
    struct key key = key_of(record);
    bool added;
    struct region_total *total = skopa_map_put(&regions->totals, &key, sizeof key, &added);
    if (!total)
        return false;
    if (added) {
        total->name = regions->catalog->string(regions->catalog, key.name);
        total->category = regions->catalog->string(regions->catalog, key.category);
    }
    uint64_t duration = skopa_record_values(record)[SKOPA_REGION_DURATION].u;
    if (duration == SKOPA_MISSING_UNSIGNED) {
        total->open++;
        return true;
    }
    total->total_ns = number_sum(total->total_ns,
                                 window_part(&regions->window, record->time, duration, duration));
    return durations_add(&total->durations, duration);
}

uint32_t regions_find(const struct regions *regions, const skopa_record *record)
{
    struct key key = key_of(record);
    return skopa_map_find(&regions->totals, &key, sizeof key);
}
