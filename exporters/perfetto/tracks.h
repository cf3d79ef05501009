/* The capture's tree of tracks, as Perfetto's.
 *
 * A track is described before its first record, and again before any record that is earlier still.
 * Tasks get their names only in tracks_name_tasks, since a name may come late or change. */
#ifndef TRACKS_H
#define TRACKS_H

#include "aliases.h"
#include "lanes.h"
#include "ranks.h"

#include <skopa/util/map.h>

struct track {
    /* As first seen. In a damaged capture they may change later, which Perfetto would refuse. */
    uint32_t kind;
    int32_t pid; /* these two as in aliases.h */
    int32_t tid;
    uint32_t rank;
    bool is_rank;          /* it is the group that stands for its rank as a whole */
    skopa_track_id parent; /* an earlier ancestor where the tree is too deep */
    uint32_t depth;
    bool repeats_name; /* an earlier sibling has its name */

    uint64_t uuid; /* 0 until it is described */
    uint64_t first_time;
    uint64_t last_time;
    uint64_t named_time;
    uint32_t named_revision; /* one more than the revision whose name was written, or 0 */
    struct lanes lanes;
};

struct tracks {
    struct trace *trace;
    uint64_t run_uuid;
    SKOPA_ARRAY(struct track) all; /* by id */
    skopa_map sibling_names;
    struct aliases aliases;
};

/* `run_uuid` is a described track, which stands for track 0. */
void tracks_init(struct tracks *tracks, struct trace *trace, uint64_t run_uuid);
void tracks_free(struct tracks *tracks);

/* A track as it stands, valid until the next call. NULL when out of memory. */
struct track *tracks_get(struct tracks *tracks, skopa_track_id id);

/* The same, made ready for a record at `time`. */
struct track *tracks_use(struct tracks *tracks, skopa_track_id id, uint64_t time);

/* Describes one more lane for a track in use, and returns its uuid. */
uint64_t tracks_add_lane(struct tracks *tracks, skopa_track_id id, uint64_t time);

/* Appends the name of a track that tracks_get knows: "worker 102", "GPU 0". */
void tracks_add_name(const struct tracks *tracks, skopa_track_id id, skopa_buffer *text);

/* Appends its name after those of its ancestors below any task: "GPU 0 queue 1". Appends nothing
 * for a task or the run. */
void tracks_add_path(const struct tracks *tracks, skopa_track_id id, skopa_buffer *text);

/* Writes the names that are new since the last call, for tasks that have records. */
void tracks_name_tasks(struct tracks *tracks);

/* After the last record: names all tasks, also those without records, of the ranks drawn. */
void tracks_finish(struct tracks *tracks, const struct ranks *ranks);

#endif
