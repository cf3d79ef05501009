/* One rank's part of a dataset, as a store of tables:
 *
 *   TABLE/_columns               the names and types, the same from every rank
 *   TABLE/rank=N/rows.csv.zst    only if the rank has a row, since files are what a large job costs
 *
 * Each lot of rows is a zstd frame of its own, so no table holds a compressor. */
#ifndef DATASET_PARTITION_H
#define DATASET_PARTITION_H

#include "folder.h"
#include "stack_hashes.h"

#include <skopa/util/map.h>

#include <zstd.h>

struct partition_table;

struct partition {
    struct table_store store;
    const skopa_export_host *host;
    struct folder folder;
    ZSTD_CCtx *compressor;
    skopa_buffer packed;
    struct stack_hashes hashes;
    skopa_map written_stacks; /* the hashes in `stack_frames` */
    SKOPA_ARRAY(struct partition_table *) tables;
};

/* Makes the host's folder. Free it even when this fails. */
bool partition_create(struct partition *partition, const skopa_export_host *host,
                      skopa_error *error);
void partition_free(struct partition *partition);

/* At the end: tells of each name in the option `tables` that no table had, as it may be mistyped.
 */
void partition_warn_of_absent(const struct partition *partition);

#endif
