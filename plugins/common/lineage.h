/* Tells whether a task that was born while events were being opened has inherited them.
 *
 * The kernel does not say. So each thread gets one witness before its events and another after, and
 * a witness writes a record whenever a task that has it gets a CPU. A task with the second has all
 * the events. One that has run without the first has none. */
#ifndef COMMON_LINEAGE_H
#define COMMON_LINEAGE_H

#include "common/rings.h"

#include <skopa/util/map.h>

enum lineage_side { LINEAGE_BEFORE, LINEAGE_AFTER, LINEAGE_SIDES };

enum heritage {
    HERITAGE_NONE,
    HERITAGE_ALL,
    HERITAGE_UNCLEAR, /* perhaps some of them */
    HERITAGE_NOT_YET, /* the task has not run */
    HERITAGE_GONE
};

/* All zero may be closed. */
struct lineage {
    struct rings rings[LINEAGE_SIDES];
    skopa_map seen; /* by tid: a bit for each side */
    SKOPA_ARRAY(int) descriptors;
    bool has_gaps;
};

bool lineage_open(struct lineage *lineage, int32_t pid);

/* False with errno set. */
bool lineage_mark(struct lineage *lineage, enum lineage_side side, int32_t tid);

enum heritage lineage_ask(struct lineage *lineage, int32_t pid, int32_t tid);

void lineage_close(struct lineage *lineage);

#endif
