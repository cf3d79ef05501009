/* Made-up tasks, since Perfetto keeps samples only on threads.
 *
 * For each schema, a track at the top of the tree gets a process, which is also its main thread,
 * and each track beneath it a thread in that process. */
#ifndef STAND_INS_H
#define STAND_INS_H

#include "tracks.h"

struct thread_ids {
    int32_t pid;
    int32_t tid;
};

struct stand_ins {
    struct tracks *tracks;
    skopa_map all;
};

void stand_ins_init(struct stand_ins *stand_ins, struct tracks *tracks);
void stand_ins_free(struct stand_ins *stand_ins);

/* Finds or makes the thread for a track that tracks_get knows. False when out of memory. */
bool stand_ins_find(struct stand_ins *stand_ins, skopa_schema_id schema, skopa_track_id track,
                    struct thread_ids *ids);

/* Writes the names that are new since the last call. */
void stand_ins_name(struct stand_ins *stand_ins);

#endif
