/* Describes and names tracks. */
#include "tracks.h"

#include "tasks.h"

#include <skopa/plugin.h>

#include <inttypes.h>

/* Perfetto refuses a track with more than ten ancestors. The run and a counter add two. */
#define MAX_DEPTH 8

static const skopa_track *source_of(const struct tracks *tracks, skopa_track_id id)
{
    const skopa_catalog *catalog = tracks->trace->catalog;
    return catalog->track(catalog, id);
}

/* NULL for no string, and for an empty one. */
static const char *text_of(const struct tracks *tracks, skopa_string_id id)
{
    const skopa_catalog *catalog = tracks->trace->catalog;
    const char *text = catalog->string(catalog, id);
    return text && *text ? text : NULL;
}

static bool is_task(const struct tracks *tracks, skopa_track_id id)
{
    uint32_t kind = tracks->all.items[id].kind;
    return kind == SKOPA_TRACK_PROCESS || kind == SKOPA_TRACK_THREAD;
}

void tracks_init(struct tracks *tracks, struct trace *trace, uint64_t run_uuid)
{
    *tracks = (struct tracks){.trace = trace, .run_uuid = run_uuid, .aliases = aliases_make()};
}

void tracks_free(struct tracks *tracks)
{
    for (size_t i = 0; i < tracks->all.count; i++)
        lanes_free(&tracks->all.items[i].lanes);
    SKOPA_ARRAY_FREE(&tracks->all);
    skopa_map_free(&tracks->sibling_names);
    aliases_free(&tracks->aliases);
}

/* Adds the track with the next id, whose parent is therefore known. */
static bool add_next(struct tracks *tracks)
{
    skopa_track_id id = (skopa_track_id)tracks->all.count;
    const skopa_track *source = source_of(tracks, id);
    struct track *track = trace_allocated(tracks->trace, SKOPA_ARRAY_PUSH(&tracks->all));
    if (!track)
        return false;
    if (!source) {
        track->uuid = tracks->run_uuid;
        return true;
    }
    track->kind = source->kind;
    track->pid = source->pid ? source->pid : source->tid;
    track->tid = source->tid;
    track->rank = source->rank;
    track->is_rank = source->rank && !source->parent && source->kind == SKOPA_TRACK_GROUP;
    if (!aliases_apply(&tracks->aliases, track->rank, &track->pid) ||
        !aliases_apply(&tracks->aliases, track->rank, &track->tid))
        return trace_had_memory(tracks->trace, false);
    const struct track *parent = &tracks->all.items[source->parent];
    track->parent = parent->depth < MAX_DEPTH ? source->parent : parent->parent;
    track->depth = tracks->all.items[track->parent].depth + 1;
    if (is_task(tracks, id) || !source->name)
        return true;
    uint32_t key[] = {track->parent, source->name};
    bool added;
    void *known = skopa_map_put(&tracks->sibling_names, key, sizeof key, &added);
    track->repeats_name = !added;
    return trace_allocated(tracks->trace, known) != NULL;
}

struct track *tracks_get(struct tracks *tracks, skopa_track_id id)
{
    while (tracks->all.count <= id) {
        if (!add_next(tracks))
            return NULL;
    }
    return &tracks->all.items[id];
}

void tracks_add_name(const struct tracks *tracks, skopa_track_id id, skopa_buffer *text)
{
    static const char *const kinds[] = {[SKOPA_TRACK_PROCESS] = "process",
                                        [SKOPA_TRACK_THREAD] = "thread",
                                        [SKOPA_TRACK_DEVICE] = "device",
                                        [SKOPA_TRACK_QUEUE] = "queue"};
    const skopa_track *source = source_of(tracks, id);
    if (!source) {
        skopa_buffer_add_text(text, "run");
        return;
    }
    if (tracks->all.items[id].is_rank) {
        ranks_add_name(tracks->trace->catalog, source->rank, false, text);
        return;
    }
    const char *name = text_of(tracks, source->name);
    const char *kind = source->kind < SKOPA_COUNT_OF(kinds) ? kinds[source->kind] : NULL;
    skopa_buffer_add_text(text, name ? name : kind ? kind : "group");
    /* The UI would merge siblings of one name. */
    if (!name || is_task(tracks, id) || tracks->all.items[id].repeats_name)
        skopa_buffer_printf(text, " %" PRIu64, source->number);
}

void tracks_add_path(const struct tracks *tracks, skopa_track_id id, skopa_buffer *text)
{
    if (id == 0 || is_task(tracks, id))
        return;
    size_t before = text->size;
    tracks_add_path(tracks, tracks->all.items[id].parent, text);
    if (text->size > before)
        skopa_buffer_add_char(text, ' ');
    tracks_add_name(tracks, id, text);
}

/* Describes a device, queue or group, or a lane of one. */
static void describe_row(struct tracks *tracks, skopa_track_id id, uint64_t uuid, uint64_t time)
{
    const struct track *track = &tracks->all.items[id];
    bool stands_alone = track->parent == 0 && (track->kind == SKOPA_TRACK_DEVICE || track->is_rank);
    uint64_t parent = stands_alone ? 0 : tracks->all.items[track->parent].uuid;
    skopa_buffer name = {0};
    /* Within a process, older UIs flatten the tree. They also part a device from its rank. */
    if (track->pid || tracks->all.items[track->parent].is_rank)
        tracks_add_path(tracks, id, &name);
    else
        tracks_add_name(tracks, id, &name);
    struct trace *trace = tracks->trace;
    trace_close_packet(trace,
                       trace_open_track(trace, time, uuid, parent, trace_text(trace, &name)));
    skopa_buffer_free(&name);
}

static struct task task_of(const struct track *track)
{
    return (struct task){.uuid = track->uuid,
                         .is_thread = track->kind == SKOPA_TRACK_THREAD,
                         .pid = track->pid,
                         .tid = track->tid};
}

static void describe(struct tracks *tracks, skopa_track_id id, uint64_t time)
{
    struct track *track = &tracks->all.items[id];
    if (!track->uuid)
        track->uuid = trace_new_uuid(tracks->trace);
    track->first_time = time;
    if (is_task(tracks, id)) {
        struct task task = task_of(track);
        task_describe(tracks->trace, time, &task);
    } else {
        describe_row(tracks, id, track->uuid, time);
    }
}

static void extend_life(struct tracks *tracks, skopa_track_id id, uint64_t time)
{
    struct track *track = &tracks->all.items[id];
    if (track->parent)
        extend_life(tracks, track->parent, time);
    if (!track->uuid || time < track->first_time)
        describe(tracks, id, time);
    if (time > track->last_time)
        track->last_time = time;
}

struct track *tracks_use(struct tracks *tracks, skopa_track_id id, uint64_t time)
{
    struct track *track = tracks_get(tracks, id);
    if (track)
        extend_life(tracks, id, time);
    return track;
}

uint64_t tracks_add_lane(struct tracks *tracks, skopa_track_id id, uint64_t time)
{
    if (!is_task(tracks, id)) {
        uint64_t uuid = trace_new_uuid(tracks->trace);
        describe_row(tracks, id, uuid, time);
        return uuid;
    }
    skopa_buffer name = {0};
    tracks_add_name(tracks, id, &name);
    skopa_buffer_add_text(&name, " (overlap)");
    uint64_t uuid = trace_add_track(tracks->trace, time, tracks->all.items[id].uuid,
                                    trace_text(tracks->trace, &name));
    skopa_buffer_free(&name);
    return uuid;
}

static void name_task(struct tracks *tracks, skopa_track_id id)
{
    struct track *track = &tracks->all.items[id];
    const skopa_track *source = source_of(tracks, id);
    if (track->named_revision == source->revision + 1)
        return;
    struct task task = task_of(track);
    task.name = text_of(tracks, source->name);
    task.command = text_of(tracks, source->command);
    task.renamed = track->named_revision != 0;
    track->named_revision = source->revision + 1;
    /* Always at one time, so that a new name sorts after the one that it replaces. */
    if (!task.renamed)
        track->named_time = track->first_time;
    skopa_buffer name = {0};
    if (track->rank && !task.is_thread) {
        ranks_add_name(tracks->trace->catalog, track->rank, true, &name);
        skopa_buffer_printf(&name, ": %s", task.name ? task.name : "process");
        task.name = trace_text(tracks->trace, &name);
    }
    task_describe(tracks->trace, track->named_time, &task);
    skopa_buffer_free(&name);
}

void tracks_name_tasks(struct tracks *tracks)
{
    for (skopa_track_id id = 1; id < tracks->all.count; id++) {
        if (tracks->all.items[id].uuid && is_task(tracks, id))
            name_task(tracks, id);
    }
}

/* A task with no records has no known time of life. After the last record of its process, or else
 * of the run, it cannot take over the records of another that had its number. */
void tracks_finish(struct tracks *tracks, const struct ranks *ranks)
{
    const skopa_catalog *catalog = tracks->trace->catalog;
    if (!tracks_get(tracks, catalog->count(catalog, SKOPA_CATALOG_TRACKS)))
        return;
    tracks_name_tasks(tracks);
    uint64_t end = 0;
    for (size_t id = 0; id < tracks->all.count; id++) {
        if (tracks->all.items[id].last_time > end)
            end = tracks->all.items[id].last_time;
    }
    for (skopa_track_id id = 1; id < tracks->all.count; id++) {
        const struct track *track = &tracks->all.items[id];
        if (track->uuid || !is_task(tracks, id) || catalog->is_left_out(catalog, id) ||
            !ranks_are_drawing(ranks, track->rank))
            continue;
        extend_life(tracks, id, track->parent ? tracks->all.items[track->parent].last_time : end);
        name_task(tracks, id);
    }
}
