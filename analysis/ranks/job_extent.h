/* How much of a job a reading holds, for outputs that add its ranks up. */
#ifndef ANALYSIS_JOB_EXTENT_H
#define ANALYSIS_JOB_EXTENT_H

#include <skopa/catalog.h>
#include <skopa/util/buffer.h>

/* How many ranks gave records, once all are read. 0 for a plain run. */
uint32_t job_extent_count(const skopa_catalog *catalog);

/* Appends "4 ranks", or "3 of 8 ranks (chosen: 0-3; missing: 2; incomplete: 0, 1)". */
void job_extent_describe(const skopa_catalog *catalog, skopa_buffer *out);

#endif
