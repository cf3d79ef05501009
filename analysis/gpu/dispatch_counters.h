/* The table of each dispatch's GPU counters and metrics. It has the name and the columns of the
 * view `counters_collection` in AMD's rocpd. */
#ifndef ANALYSIS_DISPATCH_COUNTERS_H
#define ANALYSIS_DISPATCH_COUNTERS_H

#include "gpu/gpu_readings.h"
#include "gpu/gpu_totals.h"

const struct table *dispatch_counters_table(const skopa_catalog *catalog);

/* `id` is the row's number. */
bool dispatch_counters_write(const struct gpu_totals *totals, const struct gpu_value *value,
                             uint64_t id, struct table_sink *sink, skopa_error *error);

/* A number of the dispatch's record in `kernels`, and the product of three from `field` on. */
struct cell dispatch_field(const struct gpu_value *value, int field);
struct cell dispatch_volume(const struct gpu_value *value, int field);

#endif
