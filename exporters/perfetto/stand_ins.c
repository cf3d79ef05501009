/* Numbers and names the made-up tasks. Their ids are never reused, so any time describes them. */
#include "stand_ins.h"

#include "tasks.h"

/* Above PID_MAX_LIMIT, so that no real task has the number. */
#define FIRST_ID 5000000

struct stand_in_key {
    uint32_t schema;
    skopa_track_id track;
};

struct stand_in {
    struct thread_ids ids;
    uint64_t thread_uuid;
    uint64_t process_uuid;   /* 0 unless it is a main thread */
    uint32_t named_revision; /* one more than the track's revision whose name was written, or 0 */
};

void stand_ins_init(struct stand_ins *stand_ins, struct tracks *tracks)
{
    *stand_ins = (struct stand_ins){.tracks = tracks, .all.value_size = sizeof(struct stand_in)};
}

void stand_ins_free(struct stand_ins *stand_ins)
{
    skopa_map_free(&stand_ins->all);
}

bool stand_ins_find(struct stand_ins *stand_ins, skopa_schema_id schema, skopa_track_id track,
                    struct thread_ids *ids)
{
    struct trace *trace = stand_ins->tracks->trace;
    struct stand_in_key key = {schema, track};
    bool added;
    struct stand_in *stand_in =
        trace_allocated(trace, skopa_map_put(&stand_ins->all, &key, sizeof key, &added));
    if (!stand_in)
        return false;
    if (added) {
        int32_t tid = (int32_t)(FIRST_ID + skopa_map_count(&stand_ins->all) - 1);
        skopa_track_id parent = stand_ins->tracks->all.items[track].parent;
        struct thread_ids above = {tid, tid};
        if (parent && !stand_ins_find(stand_ins, schema, parent, &above))
            return false;
        *stand_in = (struct stand_in){.ids = {above.pid, tid},
                                      .thread_uuid = trace_new_uuid(trace),
                                      .process_uuid = parent ? 0 : trace_new_uuid(trace)};
    }
    *ids = stand_in->ids;
    return true;
}

static void name_stand_in(struct tracks *tracks, const struct stand_in_key *key,
                          const struct stand_in *stand_in)
{
    struct trace *trace = tracks->trace;
    skopa_buffer name = {0};
    skopa_buffer_printf(&name, "%s: ", trace->catalog->schema(trace->catalog, key->schema)->name);
    const struct track *track = &tracks->all.items[key->track];
    if (track->rank && !track->parent && !track->is_rank) {
        ranks_add_name(trace->catalog, track->rank, false, &name);
        skopa_buffer_add_char(&name, ' ');
    }
    tracks_add_name(tracks, key->track, &name);
    struct task task = {.uuid = stand_in->process_uuid,
                        .pid = stand_in->ids.pid,
                        .tid = stand_in->ids.tid,
                        .name = trace_text(trace, &name),
                        .renamed = stand_in->named_revision != 0};
    if (task.uuid)
        task_describe(trace, 0, &task);
    task.uuid = stand_in->thread_uuid;
    task.is_thread = true;
    task_describe(trace, 0, &task);
    skopa_buffer_free(&name);
}

void stand_ins_name(struct stand_ins *stand_ins)
{
    const skopa_catalog *catalog = stand_ins->tracks->trace->catalog;
    for (uint32_t id = 1; id <= skopa_map_count(&stand_ins->all); id++) {
        const struct stand_in_key *key = skopa_map_key(&stand_ins->all, id);
        struct stand_in *stand_in = skopa_map_value(&stand_ins->all, id);
        const skopa_track *source = catalog->track(catalog, key->track);
        uint32_t revision = (source ? source->revision : 0) + 1;
        if (stand_in->named_revision != revision)
            name_stand_in(stand_ins->tracks, key, stand_in);
        stand_in->named_revision = revision;
    }
}
