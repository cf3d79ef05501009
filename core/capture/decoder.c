/* Decodes the content of chunks. A fault is sticky, and reading after one gives zeros and empty
 * text, so each entry is read whole and checked once before it is stored.
 *
 * Codes that a later skopa may add are no fault: docs/capture-format.md says how each is read. */
#include "capture/decoder.h"

#include "base/schema.h"
#include "capture/format.h"

#include <endian.h>

static void require(struct decoder *decoder, bool condition)
{
    if (!condition && !decoder->fault)
        decoder->fault = DECODER_MALFORMED;
}

static bool allocated(struct decoder *decoder, bool succeeded)
{
    if (!succeeded)
        decoder->fault = DECODER_OUT_OF_MEMORY;
    return succeeded;
}

static bool has_more(const struct decoder *decoder, const struct cursor *cursor)
{
    return !decoder->fault && cursor->at < cursor->end;
}

static uint64_t read_number(struct decoder *decoder, struct cursor *cursor)
{
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64 && cursor->at < cursor->end; shift += 7) {
        unsigned char byte = *cursor->at++;
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return value;
    }
    require(decoder, false);
    return 0;
}

/* The same for records, which have most of the numbers. Their lengths are too mixed to predict, so
 * it takes two to eight bytes with no branch. */
__attribute__((always_inline)) static inline uint64_t read_quickly(struct decoder *decoder,
                                                                   struct cursor *cursor)
{
    uint64_t word = UINT64_MAX;
    if (cursor->end - cursor->at >= (ptrdiff_t)sizeof word) {
        if (*cursor->at < 0x80)
            return *cursor->at++;
        memcpy(&word, cursor->at, sizeof word);
        word = le64toh(word);
    }
    uint64_t last_bytes = ~word & UINT64_C(0x8080808080808080);
    if (!last_bytes)
        return read_number(decoder, cursor);
    cursor->at += __builtin_ctzll(last_bytes) / 8 + 1;
    word &= last_bytes ^ (last_bytes - 1);
    word = (word & UINT64_C(0x007f007f007f007f)) | (word & UINT64_C(0x7f007f007f007f00)) >> 1;
    word = (word & UINT64_C(0x00003fff00003fff)) | (word & UINT64_C(0x3fff00003fff0000)) >> 2;
    return (word & UINT64_C(0x000000000fffffff)) | (word & UINT64_C(0x0fffffff00000000)) >> 4;
}

static uint32_t read_at_most(struct decoder *decoder, struct cursor *cursor, uint32_t limit)
{
    uint64_t value = read_number(decoder, cursor);
    require(decoder, value <= limit);
    return value <= limit ? (uint32_t)value : 0;
}

/* One past `last` reads as `instead`. */
static uint32_t read_code(struct decoder *decoder, struct cursor *cursor, uint32_t last,
                          uint32_t instead)
{
    uint64_t code = read_number(decoder, cursor);
    return code <= last ? (uint32_t)code : instead;
}

static const char *read_text(struct decoder *decoder, struct cursor *cursor)
{
    const unsigned char *text = cursor->at;
    const unsigned char *end = memchr(text, 0, (size_t)(cursor->end - text));
    require(decoder, end != NULL && end - text <= SKOPA_MAX_STRING);
    if (!end)
        return "";
    cursor->at = end + 1;
    return (const char *)text;
}

/* Reads a size and that many bytes. */
static struct cursor read_bytes(struct decoder *decoder, struct cursor *cursor)
{
    uint64_t size = read_number(decoder, cursor);
    require(decoder, size <= (uint64_t)(cursor->end - cursor->at));
    struct cursor bytes = {cursor->at, cursor->at + (decoder->fault ? 0 : size)};
    cursor->at = bytes.end;
    return bytes;
}

static uint32_t count_of(const struct decoder *decoder, enum skopa_catalog_part part)
{
    return decoder->catalog->api.count(&decoder->catalog->api, part);
}

/* Returns `id` once it is in the catalog, and 0 after a fault. */
static uint32_t known(struct decoder *decoder, enum skopa_catalog_part part, uint64_t id)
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
    (void)known(decoder, part, first - 1);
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
    while (has_more(decoder, cursor)) {
        skopa_notice notice;
        notice.source = read_text(decoder, cursor);
        notice.what = read_text(decoder, cursor);
        notice.remedy = read_text(decoder, cursor);
        notice.subject = read_text(decoder, cursor);
        if (!decoder->fault)
            allocated(decoder, catalog_add_notice(decoder->catalog, &notice));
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
        track.name = known(decoder, SKOPA_CATALOG_STRINGS, read_number(decoder, cursor));
        track.command = known(decoder, SKOPA_CATALOG_STRINGS, read_number(decoder, cursor));
        track.parent_pid = (int32_t)read_at_most(decoder, cursor, UINT32_MAX);
        require(decoder, track.kind != 0 && track.parent < id);
        (void)known(decoder, SKOPA_CATALOG_TRACKS, id - 1);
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
            (void)known(decoder, SKOPA_CATALOG_STRINGS, parts[i]);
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
        stack.frame = known(decoder, SKOPA_CATALOG_FRAMES, frame);
        require(decoder, stack.frame != 0 && stack.depth < SKOPA_MAX_STACK_DEPTH);
        stack.depth++;
        skopa_stack *stored = decoder->fault ? NULL : SKOPA_ARRAY_PUSH(&catalog->stacks);
        if (!decoder->fault && allocated(decoder, stored != NULL))
            *stored = stack;
    }
}

/* An id keeps one schema, and a name one id, for the whole capture. */
static bool schema_agrees(const struct catalog *catalog, uint32_t id, const skopa_schema *schema)
{
    const skopa_schema *old = catalog->api.schema(&catalog->api, id);
    if (old)
        return strcmp(old->name, schema->name) == 0 && old->field_count == schema->field_count &&
               schema_is_compatible(old, schema);
    return !catalog_find_schema(catalog, schema->name);
}

static void store_schema(struct decoder *decoder, uint32_t id, const skopa_schema *schema)
{
    require(decoder, schema_agrees(decoder->catalog, id, schema));
    if (decoder->fault)
        return;
    skopa_schema **stored = SKOPA_ARRAY_REACH(&decoder->catalog->schemas, id - 1);
    if (stored && !*stored)
        *stored = schema_copy(schema);
    if (!allocated(decoder, stored && *stored))
        return;
    struct decoder_schema *state = &decoder->schemas.items[id];
    state->schema = *stored;
    for (uint32_t i = 0; i < schema->field_count; i++) {
        state->strings |= (uint64_t)(schema->fields[i].type == SKOPA_TYPE_STRING) << i;
        state->stacks |= (uint64_t)(schema->fields[i].type == SKOPA_TYPE_STACK) << i;
    }
}

static void announce_later(struct decoder *decoder, uint32_t id, const char *name, const char *part)
{
    bool *is_announced = SKOPA_ARRAY_REACH(&decoder->is_announced, id);
    if (!allocated(decoder, is_announced != NULL) || *is_announced)
        return;
    *is_announced = true;
    char what[160];
    (void)snprintf(what, sizeof what, "%s of %.63s are left out: they are of a later skopa's kind",
                   part, name);
    const skopa_notice notice = {"", what, "Open the capture with the skopa that recorded it.", ""};
    allocated(decoder, catalog_add_notice(decoder->catalog, &notice));
}

/* Returns how many come before the first that only a later skopa can read. */
static uint32_t read_fields(struct decoder *decoder, struct cursor *cursor, uint32_t count,
                            skopa_field fields[SKOPA_MAX_FIELDS])
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count && !decoder->fault; i++) {
        skopa_field field = {.name = read_text(decoder, cursor)};
        field.unit = read_text(decoder, cursor);
        field.type = (uint16_t)read_code(decoder, cursor, SKOPA_TYPE_STACK, UINT16_MAX);
        field.role = (uint16_t)read_code(decoder, cursor, SKOPA_ROLE_UNSELECTED, SKOPA_ROLE_NONE);
        field.flags = (uint32_t)(read_number(decoder, cursor) & SKOPA_FIELD_OPTIONAL);
        if (kept == i && kept < SKOPA_MAX_FIELDS && field.type != UINT16_MAX)
            fields[kept++] = field;
    }
    return kept;
}

static void decode_schemas(struct decoder *decoder, struct cursor *cursor)
{
    while (has_more(decoder, cursor)) {
        skopa_field fields[SKOPA_MAX_FIELDS];
        skopa_schema schema = SKOPA_SCHEMA(NULL, 0, fields);
        uint32_t id = read_at_most(decoder, cursor, SKOPA_MAX_SCHEMAS);
        schema.name = read_text(decoder, cursor);
        schema.shape = read_code(decoder, cursor, SKOPA_SHAPE_METADATA, UINT32_MAX);
        uint32_t count = read_at_most(decoder, cursor, UINT16_MAX);
        schema.field_count = read_fields(decoder, cursor, count, fields);
        skopa_error ignored;
        bool is_later = schema.shape == UINT32_MAX || schema.field_count < count;
        bool is_usable = schema_check(&schema, &ignored);
        struct decoder_schema *state = SKOPA_ARRAY_REACH(&decoder->schemas, id);
        if (!allocated(decoder, state != NULL))
            return;
        require(decoder, id != 0 && !state->is_defined && (is_usable || is_later));
        if (decoder->fault)
            return;
        *state = (struct decoder_schema){.is_defined = true, .stored_fields = count};
        if (is_later)
            announce_later(decoder, id, schema.name, is_usable ? "some fields" : "the records");
        if (is_usable)
            store_schema(decoder, id, &schema);
    }
}

/* NULL unless this chunk defines it. */
static struct decoder_schema *find_schema(const struct decoder *decoder, uint64_t id)
{
    bool is_defined = id < decoder->schemas.count && decoder->schemas.items[id].is_defined;
    return is_defined ? &decoder->schemas.items[id] : NULL;
}

static void decode_columns(struct decoder *decoder, struct cursor *cursor)
{
    while (has_more(decoder, cursor)) {
        struct decoder_schema *state = find_schema(decoder, read_number(decoder, cursor));
        if (!state || state->has_columns) {
            require(decoder, false);
            return;
        }
        size_t first = decoder->columns.count;
        size_t used = state->schema ? COLUMN_FIELDS + state->schema->field_count : 0;
        if (!allocated(decoder, SKOPA_ARRAY_RESIZE(&decoder->columns, first + used)))
            return;
        for (size_t i = 0; i < COLUMN_FIELDS + state->stored_fields && !decoder->fault; i++) {
            struct cursor bytes = read_bytes(decoder, cursor);
            if (i < used)
                decoder->columns.items[first + i] = (struct decoder_column){bytes, 0};
        }
        state->has_columns = true;
        state->first_column = (uint32_t)first;
    }
}

void decoder_begin(struct decoder *decoder, const void *content, size_t size)
{
    static void (*const decode[SECTION_KINDS])(struct decoder *, struct cursor *) = {
        [SECTION_FACTS] = decode_facts,     [SECTION_NOTICES] = decode_notices,
        [SECTION_STRINGS] = decode_strings, [SECTION_TRACKS] = decode_tracks,
        [SECTION_FRAMES] = decode_frames,   [SECTION_STACKS] = decode_stacks,
        [SECTION_SCHEMAS] = decode_schemas, [SECTION_COLUMNS] = decode_columns};
    decoder->fault = DECODER_SOUND;
    decoder->records = (struct cursor){0};
    decoder->schemas.count = 0;
    decoder->columns.count = 0;
    struct cursor cursor = {content, (const unsigned char *)content + size};
    while (has_more(decoder, &cursor)) {
        uint64_t kind = read_number(decoder, &cursor);
        struct cursor section = read_bytes(decoder, &cursor);
        if (decoder->fault)
            return;
        if (kind == SECTION_RECORDS)
            decoder->records = section;
        else if (kind < SECTION_KINDS && decode[kind])
            decode[kind](decoder, &section);
    }
}

/* Makes known the ids in those `fields`, of a part that has `count` so far. */
static inline void check_ids(struct decoder *decoder, const skopa_value *values, uint64_t fields,
                             enum skopa_catalog_part part, size_t count)
{
    for (; fields; fields &= fields - 1) {
        uint64_t id = values[__builtin_ctzll(fields)].u;
        if (id > count)
            (void)known(decoder, part, id);
    }
}

__attribute__((always_inline)) static inline uint64_t next_value(struct decoder *decoder,
                                                                 struct decoder_column *column)
{
    column->value = difference_decode(read_quickly(decoder, &column->rest), column->value);
    return column->value;
}

const skopa_schema *decoder_next(struct decoder *decoder, skopa_record *record)
{
    uint64_t id;
    const struct decoder_schema *state;
    do {
        if (!has_more(decoder, &decoder->records))
            return NULL;
        id = read_quickly(decoder, &decoder->records);
        state = find_schema(decoder, id);
        if (!state || !state->has_columns) {
            require(decoder, false);
            return NULL;
        }
    } while (!state->schema);
    struct decoder_column *columns = &decoder->columns.items[state->first_column];
    uint32_t field_count = state->schema->field_count;
    skopa_value track = {.u = next_value(decoder, &columns[COLUMN_TRACK])};
    uint64_t time = next_value(decoder, &columns[COLUMN_TIME]);
    *record = (skopa_record){(uint16_t)skopa_record_size(field_count), (skopa_schema_id)id,
                             (skopa_track_id)track.u, time};
    skopa_value *values = (skopa_value *)(record + 1);
    columns += COLUMN_FIELDS;
    for (uint32_t i = 0; i < field_count; i++)
        values[i].u = next_value(decoder, &columns[i]);
    const struct catalog *catalog = decoder->catalog;
    check_ids(decoder, &track, 1, SKOPA_CATALOG_TRACKS, catalog->tracks.count);
    check_ids(decoder, values, state->strings, SKOPA_CATALOG_STRINGS, catalog->strings.count);
    check_ids(decoder, values, state->stacks, SKOPA_CATALOG_STACKS, catalog->stacks.count);
    return decoder->fault ? NULL : state->schema;
}

bool decoder_split(struct cursor *content, uint64_t *kind, struct cursor *section)
{
    struct decoder decoder = {0};
    *kind = read_number(&decoder, content);
    *section = read_bytes(&decoder, content);
    return !decoder.fault;
}

void decoder_free(struct decoder *decoder)
{
    SKOPA_ARRAY_FREE(&decoder->is_announced);
    SKOPA_ARRAY_FREE(&decoder->schemas);
    SKOPA_ARRAY_FREE(&decoder->columns);
}
