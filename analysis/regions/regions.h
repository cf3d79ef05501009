/* What the regions of each name and category add up to, from records in any order. */
#ifndef ANALYSIS_REGIONS_H
#define ANALYSIS_REGIONS_H

#include "facts.h"
#include "regions/durations.h"

#include <skopa/util/map.h>

struct region_total {
    const char *name;     /* or NULL */
    const char *category; /* or NULL */
    uint64_t total_ns;    /* of those that ended, within the window */
    uint64_t open;
    struct durations durations; /* of those that ended, whole */
};

struct regions {
    const skopa_catalog *catalog;
    struct window window;
    skopa_map totals; /* a struct region_total by the ids of name and category */
};

struct regions regions_make(const skopa_catalog *catalog);
void regions_free(struct regions *regions);

/* False when out of memory. */
bool regions_add(struct regions *regions, const skopa_record *record);

/* The id of the record's total in `totals`, or 0. */
uint32_t regions_find(const struct regions *regions, const skopa_record *record);

static inline uint32_t regions_count(const struct regions *regions)
{
    return skopa_map_count(&regions->totals);
}

#endif
