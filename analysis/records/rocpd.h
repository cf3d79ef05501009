/* What makes `kernels`, `memory_copies` and `regions` answer queries written for the views of those
 * names in AMD's rocpd, schema 3: further columns, and AMD's spelling of some values. */
#ifndef ANALYSIS_ROCPD_H
#define ANALYSIS_ROCPD_H

#include "gpu/gpu_totals.h"
#include "published.h"

#define ROCPD_MAX_COLUMNS 16
#define ROCPD_MARKER_CATEGORY "MARKER_CORE_RANGE_API"

/* The columns that follow a schema's fields. Most schemas have none. */
struct table rocpd_columns(enum published kind);

/* One row of such a table. */
struct rocpd_row {
    uint64_t id;
    struct cell pid;
    uint32_t rank; /* its id */
    uint64_t start;
    const skopa_value *values; /* of the table's schema */
    uint64_t call;             /* for a region that is a call, its corr_id; else missing */
    bool is_call;
};

/* Fills a cell for each of those columns. */
void rocpd_describe(enum published kind, const struct rocpd_row *row,
                    const struct gpu_totals *totals, struct cell *cells);

/* What tells a process from all others, even those of other hosts. */
struct cell rocpd_guid(const skopa_catalog *catalog, uint32_t rank_id, struct cell pid);

/* AMD's word for a copy's direction, and for a call's category. What has none stays as it is. */
const char *rocpd_direction(const char *name);
const char *rocpd_category(const char *category);

#endif
