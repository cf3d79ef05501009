/* Decodes a chunk's schemas and records. Codes that a later skopa may add are no fault:
 * docs/architecture/capture-format.md says how each is read. */
#include "capture/decoder.h"

#include "base/schema.h"
#include "capture/cursor.h"
#include "capture/definitions.h"
#include "capture/format.h"

#include <endian.h>

/* read_number for records, which have most of the numbers. Their lengths are too mixed to predict,
 * so it takes two to eight bytes with no branch. */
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
        if (kind == SECTION_SCHEMAS)
            decode_schemas(decoder, &section);
        else if (kind == SECTION_COLUMNS)
            decode_columns(decoder, &section);
        else if (kind == SECTION_RECORDS)
            decoder->records = section;
        else
            definitions_decode(decoder, kind, &section);
    }
}

/* Makes known the ids in those `fields`, of a part that has `count` so far. */
static inline void check_ids(struct decoder *decoder, const skopa_value *values, uint64_t fields,
                             enum skopa_catalog_part part, size_t count)
{
    for (; fields; fields &= fields - 1) {
        uint64_t id = values[__builtin_ctzll(fields)].u;
        if (id > count)
            (void)definitions_ensure(decoder, part, id);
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
