/* A whole capture as tables, for an exporter that only has to store them: one table for each
 * schema, which grows as the records come, and those computed from them. docs/outputs/tables.md has
 * all.
 */
#ifndef ANALYSIS_DATASET_H
#define ANALYSIS_DATASET_H

#include "table/table.h"

#include <skopa/exporter.h>

struct table_store {
    /* A sink for one more table, which the store owns; NULL on failure. Many are open at once. When
     * one begins again, for a table of the same name, the new rows replace the old. */
    struct table_sink *(*open)(struct table_store *store, skopa_error *error);
    /* It takes stacks as two tables to be joined: see stacks.h. */
    bool can_join;
};

struct dataset;

/* The host and the store must outlive it. */
struct dataset *dataset_create(const skopa_export_host *host, struct table_store *store,
                               skopa_error *error);
void dataset_destroy(struct dataset *dataset);

bool dataset_consume(struct dataset *dataset, const skopa_batch *batch, skopa_error *error);

/* Brings the computed tables up to the records consumed so far. */
bool dataset_update(struct dataset *dataset, skopa_error *error);

/* Updates, and ends every table. For regions and GPU work, it has the host read the capture again.
 */
bool dataset_finish(struct dataset *dataset, skopa_error *error);

#endif
