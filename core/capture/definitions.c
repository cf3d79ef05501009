/* The sections that only fill the catalog. */
#include "capture/definitions.h"

#include "capture/cursor.h"
#include "capture/format.h"

#define MAX_NOTICES 10000

static uint32_t count_of(const struct decoder *decoder, enum skopa_catalog_part part)
{
    return decoder->catalog->api.count(&decoder->catalog->api, part);
}

uint32_t definitions_ensure(struct decoder *decoder, enum skopa_catalog_part part, uint64_t id)
{
    uint32_t count = count_of(decoder, part);
    if (id <= count)
        return (uint32_t)id;
    require(decoder, id < UINT32_MAX && id - count <= decoder->lost_id_allowance);
    if (decoder->fault || !allocated(decoder, catalog_pad(decoder->catalog, part, id)))
        return 0;
    decoder->lost_id_allowance -= id - count;
    return (uint32_t)id;
}

/* Reads the first id of a section, which must come after all that are known. */
static void read_first_id(struct decoder *decoder, struct cursor *cursor,
                          enum skopa_catalog_part part)
{
    uint64_t first = read_number(decoder, cursor);
    require(decoder, first > count_of(decoder, part));
    (void)definitions_ensure(decoder, part, first - 1);
}

static void decode_facts(struct decoder *decoder, struct cursor *cursor)
{
    while (has_more(decoder, cursor)) {
        const char *key = read_text(decoder, cursor);
        const char *value = read_text(decoder, cursor);
        if (!decoder->fault)
            allocated(decoder, catalog_set_fact(decoder->catalog, key, value));
    }
}

static void decode_notices(struct decoder *decoder, struct cursor *cursor)
{
    static const skopa_notice rest = {"", "notices past the first 10,000 are left out", "", ""};
    while (has_more(decoder, cursor)) {
        skopa_notice notice;
        notice.source = read_text(decoder, cursor);
        notice.what = read_text(decoder, cursor);
        notice.remedy = read_text(decoder, cursor);
        notice.subject = read_text(decoder, cursor);
        size_t count = decoder->catalog->notices.count;
        if (!decoder->fault && count <= MAX_NOTICES)
            allocated(decoder,
                      catalog_add_notice(decoder->catalog, count < MAX_NOTICES ? &notice : &rest));
    }
}

static void decode_strings(struct decoder *decoder, struct cursor *cursor)
{
    read_first_id(decoder, cursor, SKOPA_CATALOG_STRINGS);
    while (has_more(decoder, cursor)) {
        const char *text = read_text(decoder, cursor);
        if (!decoder->fault)
            allocated(decoder, catalog_add_string(decoder->catalog, text));
    }
}

static void store_track(struct decoder *decoder, uint32_t id, skopa_track *track)
{
    struct catalog *catalog = decoder->catalog;
    if (track->parent) {
        track->pid = catalog->tracks.items[track->parent - 1].pid;
        track->tid = catalog->tracks.items[track->parent - 1].tid;
    }
    if (track->kind == SKOPA_TRACK_PROCESS)
        track->pid = (int32_t)track->number;
    if (track->kind == SKOPA_TRACK_THREAD)
        track->tid = (int32_t)track->number;
    if (id <= catalog->tracks.count)
        track->revision = catalog->tracks.items[id - 1].revision + 1;
    skopa_track *stored = SKOPA_ARRAY_REACH(&catalog->tracks, id - 1);
    if (allocated(decoder, stored != NULL))
        *stored = *track;
}

static void decode_tracks(struct decoder *decoder, struct cursor *cursor)
{
    while (has_more(decoder, cursor)) {
        skopa_track track = {0};
        uint32_t id = read_at_most(decoder, cursor, UINT32_MAX);
        track.kind = read_code(decoder, cursor, SKOPA_TRACK_GROUP, SKOPA_TRACK_GROUP);
        track.parent = read_at_most(decoder, cursor, UINT32_MAX);
        track.number = read_number(decoder, cursor);
        track.name =
            definitions_ensure(decoder, SKOPA_CATALOG_STRINGS, read_number(decoder, cursor));
        track.command =
            definitions_ensure(decoder, SKOPA_CATALOG_STRINGS, read_number(decoder, cursor));
        track.parent_pid = (int32_t)read_at_most(decoder, cursor, UINT32_MAX);
        require(decoder, track.kind != 0 && track.parent < id);
        (void)definitions_ensure(decoder, SKOPA_CATALOG_TRACKS, id - 1);
        if (!decoder->fault)
            store_track(decoder, id, &track);
    }
}

static void decode_frames(struct decoder *decoder, struct cursor *cursor)
{
    read_first_id(decoder, cursor, SKOPA_CATALOG_FRAMES);
    uint64_t parts[FRAME_PARTS] = {0};
    while (has_more(decoder, cursor)) {
        for (size_t i = 0; i < FRAME_PARTS; i++)
            parts[i] = difference_decode(read_number(decoder, cursor), parts[i]);
        for (size_t i = FRAME_FUNCTION; i <= FRAME_FILE; i++)
            (void)definitions_ensure(decoder, SKOPA_CATALOG_STRINGS, parts[i]);
        require(decoder, parts[FRAME_FUNCTION] != 0);
        skopa_frame *frame = decoder->fault ? NULL : SKOPA_ARRAY_PUSH(&decoder->catalog->frames);
        if (decoder->fault || !allocated(decoder, frame != NULL))
            return;
        *frame = (skopa_frame){.function = (uint32_t)parts[FRAME_FUNCTION],
                               .symbol = (uint32_t)parts[FRAME_SYMBOL],
                               .module = (uint32_t)parts[FRAME_MODULE],
                               .module_path = (uint32_t)parts[FRAME_MODULE_PATH],
                               .build_id = (uint32_t)parts[FRAME_BUILD_ID],
                               .file = (uint32_t)parts[FRAME_FILE],
                               .address = parts[FRAME_ADDRESS],
                               .line = (uint32_t)parts[FRAME_LINE],
                               .flags = (uint32_t)parts[FRAME_FLAGS]};
    }
}

static void decode_stacks(struct decoder *decoder, struct cursor *cursor)
{
    struct catalog *catalog = decoder->catalog;
    read_first_id(decoder, cursor, SKOPA_CATALOG_STACKS);
    uint64_t frame = 0;
    while (has_more(decoder, cursor)) {
        uint32_t count = (uint32_t)catalog->stacks.count;
        uint32_t distance = read_at_most(decoder, cursor, count);
        skopa_stack stack = {0};
        if (distance > 0) {
            stack = catalog->stacks.items[count - distance];
            stack.caller = count + 1 - distance;
        } else {
            stack.status = (uint16_t)read_code(decoder, cursor, SKOPA_STACK_CUT, SKOPA_STACK_CUT);
        }
        frame = difference_decode(read_number(decoder, cursor), frame);
        stack.frame = definitions_ensure(decoder, SKOPA_CATALOG_FRAMES, frame);
        require(decoder, stack.frame != 0 && stack.depth < SKOPA_MAX_STACK_DEPTH);
        stack.depth++;
        skopa_stack *stored = decoder->fault ? NULL : SKOPA_ARRAY_PUSH(&catalog->stacks);
        if (!decoder->fault && allocated(decoder, stored != NULL))
            *stored = stack;
    }
}

void definitions_decode(struct decoder *decoder, uint64_t kind, struct cursor *section)
{
    static void (*const decode[SECTION_KINDS])(struct decoder *, struct cursor *) = {
        [SECTION_FACTS] = decode_facts,     [SECTION_NOTICES] = decode_notices,
        [SECTION_STRINGS] = decode_strings, [SECTION_TRACKS] = decode_tracks,
        [SECTION_FRAMES] = decode_frames,   [SECTION_STACKS] = decode_stacks};
    if (kind < SECTION_KINDS && decode[kind])
        decode[kind](decoder, section);
}
