/* Pairs the begins and ends of one thread and category. A region that lost either is left out, and
 * never takes another's. */
#ifndef MARKERS_NESTING_H
#define MARKERS_NESTING_H

#include "journal.h"

#include <skopa/util/array.h>

struct level {
    uint64_t start;
    uint64_t unknown_below; /* open regions with no level, between this one and the one before */
    uint32_t name;
};

/* Set the first two members, and leave the rest zero. */
struct nesting {
    uint32_t category;
    skopa_track_id track;
    uint64_t depth;   /* of all open regions */
    uint64_t unknown; /* those with no level, above the last that has one */
    SKOPA_ARRAY(struct level) levels;
};

void nesting_begin(struct nesting *nesting, struct journal *journal, uint64_t time, uint32_t name);
void nesting_end(struct nesting *nesting, struct journal *journal, uint64_t time);

/* So many ends and then so many begins were dropped. */
void nesting_skip(struct nesting *nesting, uint64_t ends, uint64_t begins);

/* Writes what is left as open; or counts it as lost, if its ends may have been dropped. */
void nesting_finish(const struct nesting *nesting, struct journal *journal, bool is_in_doubt);

#endif
