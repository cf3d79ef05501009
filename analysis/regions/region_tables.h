/* The regions in order, and as the tables `region_totals` and `region_functions`. */
#ifndef ANALYSIS_REGION_TABLES_H
#define ANALYSIS_REGION_TABLES_H

#include "regions/interiors.h"

struct region_row {
    const struct region_total *total;
    const struct interior *interior;
};

/* By falling total time, after those that are still open: their time is not known. */
struct region_rows {
    SKOPA_ARRAY(struct region_row) list;
};

/* The rows borrow from the interiors and their profile. Free the list even when this fails. */
bool region_rows_build(struct region_rows *rows, const struct interiors *interiors,
                       skopa_error *error);

/* Both take the first `limit` regions. */
bool region_rows_write_totals(const struct region_rows *rows, size_t limit, struct table_sink *sink,
                              skopa_error *error);
bool region_rows_write_functions(const struct region_rows *rows, size_t limit,
                                 struct table_sink *sink, skopa_error *error);

enum {
    REGION_COUNT,
    REGION_TOTAL,
    REGION_SELF,
    REGION_MIN,
    REGION_MEDIAN,
    REGION_MAX,
    REGION_OPEN
};

/* One of those figures, or NULL where it is not known. */
struct cell region_row_figure(const struct region_row *row, int figure);

#endif
