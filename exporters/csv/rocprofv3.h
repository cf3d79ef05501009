/* The layout `rocprofv3`: HOST/PID_NAME.csv, for each process that has records of that kind. */
#ifndef CSV_ROCPROFV3_H
#define CSV_ROCPROFV3_H

#include "folder.h"

#include <skopa/exporter.h>

struct rocprofv3;

/* The folder host->path must exist. NULL on failure. */
struct rocprofv3 *rocprofv3_create(const skopa_export_host *host, struct folder *folder,
                                   skopa_error *error);
void rocprofv3_destroy(struct rocprofv3 *layout);

bool rocprofv3_consume(struct rocprofv3 *layout, const skopa_batch *batch, skopa_error *error);

/* Brings every file up to the records consumed so far. */
bool rocprofv3_flush(struct rocprofv3 *layout, skopa_error *error);

/* Flushes, and tells the user what the files leave out. */
bool rocprofv3_finish(struct rocprofv3 *layout, skopa_error *error);

#endif
