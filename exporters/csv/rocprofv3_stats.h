/* rocprofv3's stats files: the durations of each name, summed up. */
#ifndef CSV_ROCPROFV3_STATS_H
#define CSV_ROCPROFV3_STATS_H

#include "table/table.h"

#include <skopa/util/map.h>

/* All zero is empty. */
struct stats {
    skopa_map names;
};

/* `name` must outlive the stats, and equal names must be one pointer. False when out of memory. */
bool stats_add(struct stats *stats, const char *name, uint64_t duration);

bool stats_write(const struct stats *stats, const char *table_name, struct table_sink *sink,
                 skopa_error *error);
void stats_free(struct stats *stats);

#endif
