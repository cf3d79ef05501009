/* One catalog for all ranks, and the way from a rank's ids to its ids. Equal strings, frames and
 * stacks become one; each rank's tracks stay its own, and follow its group in their order. */
#ifndef JOB_MERGE_H
#define JOB_MERGE_H

#include "job/feed.h"

struct merge {
    struct catalog catalog;
    skopa_map strings; /* in these three, an id is the catalog's */
    skopa_map frames;
    skopa_map stacks;
    skopa_map left_out;
};

/* What has to be changed in the records of one schema. */
struct conversion {
    bool is_known;
    skopa_schema_id schema; /* 0 if an earlier rank has another of that name */
    uint64_t strings;       /* these three have a bit for each such field */
    uint64_t stacks;
    uint64_t flows;
};

/* All zero. The arrays go by the ids of the rank that is being read. */
struct translation {
    uint32_t rank_id;
    skopa_track_id group;
    SKOPA_ARRAY(uint32_t) strings;
    SKOPA_ARRAY(uint32_t) frames;
    SKOPA_ARRAY(uint32_t) stacks;
    SKOPA_ARRAY(struct conversion) schemas;
    uint64_t flow_offset;
    uint64_t flow_span;
};

/* Free it even when this fails. Here and below, failure means out of memory. */
bool merge_init(struct merge *merge);
void merge_free(struct merge *merge);

/* Turns to another rank, and gives it its group if it has none. */
bool merge_begin_rank(struct merge *merge, struct translation *translation, uint32_t rank_id);

/* Takes a parcel's definitions. A repeated reading adds no tracks. */
bool merge_definitions(struct merge *merge, struct translation *translation,
                       const struct parcel *parcel);
bool merge_tracks(struct merge *merge, const struct translation *translation,
                  const struct parcel *parcel);

/* False for a record that has no schema in the job. */
bool merge_record(struct translation *translation, skopa_record *record);

void translation_free(struct translation *translation);

#endif
