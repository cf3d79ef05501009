/* The frames of the stacks that records use, each stack written once.
 *
 * Expanded, they are the table `stack_frames`. For a database, which can join, they are two smaller
 * ones: `_stack_levels` (stack_id, depth, frame_id) and `_frames` (frame_id and the rest). */
#ifndef ANALYSIS_STACKS_H
#define ANALYSIS_STACKS_H

#include "table/table.h"

#include <skopa/catalog.h>

/* Defines `stack_frames` from those two. */
#define STACKS_JOIN_SQL                                                                            \
    "CREATE VIEW stack_frames AS SELECT stack_id, depth, function, module, file, line, inlined, "  \
    "address FROM _stack_levels JOIN _frames USING (frame_id)"

/* Set the first three members, and leave the rest zero. */
struct stacks {
    const skopa_catalog *catalog;
    struct table_sink *levels;
    struct table_sink *frames; /* NULL to expand */

    SKOPA_ARRAY(bool) used_stacks;       /* by id */
    SKOPA_ARRAY(bool) written_frames;    /* by id */
    SKOPA_ARRAY(skopa_stack_id) pending; /* used, and not yet written */
};

bool stacks_begin(struct stacks *stacks, skopa_error *error);

/* False when out of memory. */
bool stacks_use(struct stacks *stacks, skopa_stack_id id);

/* Writes the stacks that were first used since the last time. */
bool stacks_write(struct stacks *stacks, skopa_error *error);

bool stacks_end(struct stacks *stacks, skopa_error *error);
void stacks_free(struct stacks *stacks);

#endif
