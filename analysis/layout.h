/* The table that a schema's records become: its name and its columns.
 *
 * The columns are the time, pid, tid and track, then the fields in order; a stack field gives two.
 * A table that AMD's rocpd has too calls its time `start`, and has `end` as its last column.
 * A name that skopa uses itself gets "plugin_" before it. What a name becomes depends on its own
 * schema alone, so it is the same in every capture. */
#ifndef ANALYSIS_LAYOUT_H
#define ANALYSIS_LAYOUT_H

#include "table.h"

#include <skopa/record.h>
#include <skopa/util/map.h>

enum { LAYOUT_TIME, LAYOUT_PID, LAYOUT_TID, LAYOUT_TRACK, LAYOUT_FIELDS };

#define LAYOUT_MAX_COLUMNS (LAYOUT_FIELDS + 2 * SKOPA_MAX_FIELDS + 1)

struct layout {
    struct table table;
    const skopa_schema *schema;
    bool has_end;
    char *name;
    skopa_map names; /* of the columns */
    struct column columns[];
};

/* The schema must outlive it. NULL when out of memory. */
struct layout *layout_create(const skopa_schema *schema);
void layout_destroy(struct layout *layout);

#endif
