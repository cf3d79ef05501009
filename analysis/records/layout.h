/* The table that a schema's records become: its name and its columns.
 *
 * The columns are the time, pid, tid and track, then the fields in order; a stack field gives two.
 * A published schema's own `pid` and `tid` fill those two columns, and have no others. A table that
 * AMD's rocpd has too calls its time `start`, and ends with the columns of rocpd.h.
 * In a job, `rank` comes last of all.
 * A name that skopa uses itself gets "plugin_" before it. What a name becomes depends on its own
 * schema alone, so it is the same in every capture. */
#ifndef ANALYSIS_LAYOUT_H
#define ANALYSIS_LAYOUT_H

#include "records/rocpd.h"

#include <skopa/record.h>
#include <skopa/util/map.h>

enum { LAYOUT_TIME, LAYOUT_PID, LAYOUT_TID, LAYOUT_TRACK, LAYOUT_FIELDS };

#define LAYOUT_MAX_COLUMNS (LAYOUT_FIELDS + 2 * SKOPA_MAX_FIELDS + ROCPD_MAX_COLUMNS + 1)

struct layout {
    struct table table;
    const skopa_schema *schema;
    enum published kind;
    int pid_field; /* or -1, when the track tells */
    int tid_field;
    bool has_rank;
    char *name;
    skopa_map names; /* of the columns */
    struct column columns[];
};

/* The schema must outlive it. NULL when out of memory. */
struct layout *layout_create(const skopa_catalog *catalog, const skopa_schema *schema);
void layout_destroy(struct layout *layout);

/* How many columns a field has among the fields' own. */
static inline size_t layout_field_width(const struct layout *layout, uint32_t index)
{
    if ((int)index == layout->pid_field || (int)index == layout->tid_field)
        return 0;
    return skopa_schema_field(layout->schema, index)->type == SKOPA_TYPE_STACK ? 2 : 1;
}

#endif
