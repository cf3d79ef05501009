/* A record as the cells of its table. */
#ifndef ANALYSIS_ROWS_H
#define ANALYSIS_ROWS_H

#include "records/layout.h"
#include "records/stacks.h"

/* Set the first three members, and leave the rest zero. */
struct rows {
    const skopa_catalog *catalog;
    const struct gpu_totals *gpu;
    struct stacks *stacks;      /* is told of each stack that a row uses */
    SKOPA_ARRAY(char *) labels; /* by track id */
};

/* Fills a cell for each of the layout's columns; `id` is the row's number. False when out of
 * memory. */
typedef bool row_describer(struct rows *rows, const struct layout *layout,
                           const skopa_record *record, uint64_t id, struct cell *cells);

row_describer rows_describe;
/* For a record of `gpu_calls`, in the layout of `regions`. */
row_describer rows_describe_call;

void rows_free(struct rows *rows);

#endif
