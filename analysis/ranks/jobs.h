/* Whose a record is, when a job is read. In a plain run everything is of the rank with id 0. */
#ifndef ANALYSIS_JOBS_H
#define ANALYSIS_JOBS_H

#include "table/table.h"

#include <skopa/catalog.h>

static inline bool jobs_is_job(const skopa_catalog *catalog)
{
    return catalog->count(catalog, SKOPA_CATALOG_RANKS) > 0;
}

/* The id of a track's rank. */
static inline uint32_t jobs_rank_of(const skopa_catalog *catalog, skopa_track_id id)
{
    const skopa_track *track = catalog->track(catalog, id);
    return track ? track->rank : 0;
}

/* The rank's number; NULL in a plain run. */
struct cell jobs_rank_cell(const skopa_catalog *catalog, uint32_t rank_id);

/* A fact of that rank, or else of the plain run. Like find_fact. */
const char *jobs_fact(const skopa_catalog *catalog, uint32_t rank_id, const char *key);
/* Like facts_number, for a moment, which it puts on the job's time line. */
bool jobs_time(const skopa_catalog *catalog, uint32_t rank_id, const char *key, uint64_t *time);

/* Whether the plain run, or any rank, has a fact with that value. */
bool jobs_any(const skopa_catalog *catalog, const char *key, const char *value);

/* Appends " of rank 3"; nothing in a plain run. */
void jobs_add_owner(skopa_buffer *out, const skopa_catalog *catalog, uint32_t rank_id);

/* A table whose last so many columns only a job has. Its rows may have all the cells. */
static inline struct table jobs_table(const skopa_catalog *catalog, struct table table,
                                      size_t job_columns)
{
    table.column_count -= jobs_is_job(catalog) ? 0 : job_columns;
    return table;
}
#define JOBS_TABLE(catalog, name, columns, job_columns)                                            \
    jobs_table(catalog, (struct table)TABLE(name, columns), job_columns)
#define JOBS_RANK_COLUMN                                                                           \
    {                                                                                              \
        "rank", CELL_UNSIGNED, NULL                                                                \
    }

/* The table `ranks`. */
bool jobs_write_ranks(const skopa_catalog *catalog, struct table_sink *sink, skopa_error *error);

#endif
