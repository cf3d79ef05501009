/* Builds the content of chunks. Differences start from zero in each chunk, and each chunk repeats
 * the schemas that it uses, so that its records can be read whatever other chunk is damaged. */
#include "capture/encoder.h"

#include "capture/columns.h"

#include <skopa/util/map.h>

#include <inttypes.h>

struct track_key {
    uint64_t number;
    uint32_t kind;
    skopa_track_id parent;
    uint64_t name; /* 0 for processes and threads, which may be renamed */
};

/* The newest track with a key. */
struct track_state {
    skopa_track_id id;
    skopa_string_id name;
    skopa_string_id command;
    int32_t parent_pid;
    bool born;
};

struct stack_key {
    skopa_stack_id caller;
    uint32_t frame;
    uint32_t status;
};

/* What differences in the current chunk are taken from. */
struct chunk_state {
    uint64_t frame[FRAME_PARTS];
    uint64_t stack_frame;
    uint64_t first_time;
    uint64_t last_time;
};

/* Records, as the three sections that hold them. */
struct record_set {
    skopa_buffer schemas;
    struct columns columns;
    skopa_buffer order;
};

struct encoder {
    skopa_buffer sections[SECTION_SCHEMAS]; /* the definitions */
    struct record_set records;
    struct record_set metadata; /* a second time */
    skopa_buffer columns;       /* one section of them, on its way into the content */
    skopa_buffer essentials;
    skopa_map strings;
    skopa_map tracks; /* track_key to track_state */
    skopa_map frames;
    skopa_map stacks; /* stack_key to its depth */
    skopa_track_id track_count;
    struct chunk_state chunk;
    bool has_cut_text;
    bool has_cut_stack;
    bool failed;
};

struct encoder *encoder_create(void)
{
    struct encoder *encoder = calloc(1, sizeof *encoder);
    if (!encoder)
        return NULL;
    encoder->tracks.value_size = sizeof(struct track_state);
    encoder->stacks.value_size = sizeof(uint32_t);
    uint64_t lost_frame[FRAME_PARTS] = {[FRAME_FUNCTION] = LOST_STRING};
    if (skopa_map_intern(&encoder->strings, LOST_TEXT, strlen(LOST_TEXT), NULL) != LOST_STRING ||
        skopa_map_intern(&encoder->frames, lost_frame, sizeof lost_frame, NULL) != LOST_FRAME) {
        encoder_destroy(encoder);
        return NULL;
    }
    return encoder;
}

static void free_records(struct record_set *set)
{
    skopa_buffer_free(&set->schemas);
    columns_free(&set->columns);
    skopa_buffer_free(&set->order);
}

void encoder_destroy(struct encoder *encoder)
{
    if (!encoder)
        return;
    for (size_t i = 0; i < SECTION_SCHEMAS; i++)
        skopa_buffer_free(&encoder->sections[i]);
    free_records(&encoder->records);
    free_records(&encoder->metadata);
    skopa_buffer_free(&encoder->columns);
    skopa_buffer_free(&encoder->essentials);
    skopa_map_free(&encoder->strings);
    skopa_map_free(&encoder->tracks);
    skopa_map_free(&encoder->frames);
    skopa_map_free(&encoder->stacks);
    free(encoder);
}

void encoder_fail(struct encoder *encoder)
{
    encoder->failed = true;
}

static void add_text(skopa_buffer *section, const char *text)
{
    skopa_buffer_append(section, text, strnlen(text, SKOPA_MAX_STRING));
    skopa_buffer_add_char(section, '\0');
}

static void add_difference(skopa_buffer *section, uint64_t value, uint64_t *previous)
{
    skopa_buffer_add_varint(section, difference_encode(value, *previous));
    *previous = value;
}

/* Interns a key. For a new one, returns through `section` where to define it. */
static uint32_t intern(struct encoder *encoder, skopa_map *map, enum section_kind kind,
                       const void *key, size_t size, skopa_buffer **section)
{
    bool added;
    uint32_t id = skopa_map_intern(map, key, size, &added);
    if (id == 0)
        encoder->failed = true;
    *section = added ? &encoder->sections[kind] : NULL;
    if (added && (*section)->size == 0)
        skopa_buffer_add_varint(*section, id);
    return id;
}

/* A stream or an agent may have cut it already, so one that just fits cannot be told apart. */
static void note_length(struct encoder *encoder, const char *text, size_t length)
{
    if (length < SKOPA_MAX_STRING || encoder->has_cut_text)
        return;
    encoder->has_cut_text = true;
    int shown = 0;
    while (shown < 40 && text[shown] >= ' ' && text[shown] <= '~')
        shown++;
    skopa_error notice;
    skopa_fail(&notice, SKOPA_ERROR_LIMIT, "texts are cut at 65,535 bytes; the first was '%.*s...'",
               shown, text);
    skopa_advise(&notice, "Names that differ only past that length count as one.");
    encoder_notice(encoder, "", &notice);
}

static void note_depth(struct encoder *encoder)
{
    static const skopa_error notice = {
        .what = "stacks are cut at 65,535 frames",
        .remedy = "What ran further in counts for the innermost frame that was kept."};
    if (!encoder->has_cut_stack)
        encoder_notice(encoder, "", &notice);
    encoder->has_cut_stack = true;
}

void encoder_fact(struct encoder *encoder, const char *key, const char *value)
{
    note_length(encoder, value, strnlen(value, SKOPA_MAX_STRING));
    add_text(&encoder->sections[SECTION_FACTS], key);
    add_text(&encoder->sections[SECTION_FACTS], value);
}

void encoder_number_fact(struct encoder *encoder, const char *key, uint64_t value)
{
    char text[24];
    (void)snprintf(text, sizeof text, "%" PRIu64, value);
    encoder_fact(encoder, key, text);
}

void encoder_notice(struct encoder *encoder, const char *source, const skopa_error *notice)
{
    encoder_notice_about(encoder, source, "", notice);
}

void encoder_notice_about(struct encoder *encoder, const char *source, const char *subject,
                          const skopa_error *notice)
{
    add_text(&encoder->sections[SECTION_NOTICES], source);
    add_text(&encoder->sections[SECTION_NOTICES], notice->what);
    add_text(&encoder->sections[SECTION_NOTICES], notice->remedy);
    add_text(&encoder->sections[SECTION_NOTICES], subject);
}

skopa_string_id encoder_string(struct encoder *encoder, const char *text)
{
    if (!text)
        return 0;
    skopa_buffer *section;
    size_t size = strnlen(text, SKOPA_MAX_STRING);
    uint32_t id = intern(encoder, &encoder->strings, SECTION_STRINGS, text, size, &section);
    if (section) {
        add_text(section, text);
        note_length(encoder, text, size);
    }
    return id;
}

const char *encoder_text(const struct encoder *encoder, skopa_string_id id)
{
    return id ? skopa_map_key(&encoder->strings, id) : NULL;
}

static void define_track(struct encoder *encoder, const struct track_key *key,
                         const struct track_state *state)
{
    uint64_t parts[] = {state->id,
                        key->kind,
                        key->parent,
                        key->number,
                        state->name,
                        state->command,
                        (uint32_t)state->parent_pid};
    for (size_t i = 0; i < sizeof parts / sizeof parts[0]; i++)
        skopa_buffer_add_varint(&encoder->sections[SECTION_TRACKS], parts[i]);
}

skopa_track_id encoder_track(struct encoder *encoder, const skopa_track_info *info)
{
    bool is_task = info->kind == SKOPA_TRACK_PROCESS || info->kind == SKOPA_TRACK_THREAD;
    skopa_string_id name = encoder_string(encoder, info->name);
    skopa_string_id command = encoder_string(encoder, info->command);
    struct track_key key = {info->number, info->kind, info->parent, is_task ? 0 : name};
    struct track_state *state = skopa_map_put(&encoder->tracks, &key, sizeof key, NULL);
    if (!state) {
        encoder->failed = true;
        return 0;
    }
    /* One stream may use a task before another reports its birth, so only a second birth shows
     * that the number was reused. */
    bool born = info->flags & SKOPA_TRACK_BORN;
    struct track_state old = *state;
    if (state->id == 0 || (born && state->born))
        *state = (struct track_state){.id = ++encoder->track_count};
    state->born |= born;
    state->name = name ? name : state->name;
    state->command = command ? command : state->command;
    state->parent_pid = info->parent_pid ? info->parent_pid : state->parent_pid;
    if (state->id != old.id || state->name != old.name || state->command != old.command ||
        state->parent_pid != old.parent_pid)
        define_track(encoder, &key, state);
    return state->id;
}

uint32_t encoder_frame(struct encoder *encoder, const skopa_frame_info *frame)
{
    const char *slash = frame->module ? strrchr(frame->module, '/') : NULL;
    uint64_t parts[FRAME_PARTS];
    parts[FRAME_FUNCTION] =
        encoder_string(encoder, frame->function ? frame->function : "[unknown]");
    parts[FRAME_SYMBOL] = encoder_string(encoder, frame->symbol);
    parts[FRAME_MODULE] = encoder_string(encoder, slash && slash[1] ? slash + 1 : frame->module);
    parts[FRAME_MODULE_PATH] = encoder_string(encoder, frame->module);
    parts[FRAME_BUILD_ID] = encoder_string(encoder, frame->build_id);
    parts[FRAME_FILE] = encoder_string(encoder, frame->file);
    parts[FRAME_ADDRESS] = frame->address;
    parts[FRAME_LINE] = frame->line;
    parts[FRAME_FLAGS] = frame->flags;
    skopa_buffer *section;
    uint32_t id = intern(encoder, &encoder->frames, SECTION_FRAMES, parts, sizeof parts, &section);
    for (size_t i = 0; section && i < FRAME_PARTS; i++)
        add_difference(section, parts[i], &encoder->chunk.frame[i]);
    return id;
}

skopa_stack_id encoder_stack(struct encoder *encoder, skopa_stack_id caller, uint32_t frame,
                             enum skopa_stack_status status)
{
    uint32_t depth = caller ? *(uint32_t *)skopa_map_value(&encoder->stacks, caller) : 0;
    if (depth == SKOPA_MAX_STACK_DEPTH) {
        note_depth(encoder);
        return caller;
    }
    struct stack_key key = {caller, frame, caller ? 0 : status};
    skopa_buffer *section;
    uint32_t id = intern(encoder, &encoder->stacks, SECTION_STACKS, &key, sizeof key, &section);
    if (section) {
        *(uint32_t *)skopa_map_value(&encoder->stacks, id) = depth + 1;
        skopa_buffer_add_varint(section, caller ? id - caller : 0);
        if (!caller)
            skopa_buffer_add_varint(section, status);
        add_difference(section, frame, &encoder->chunk.stack_frame);
    }
    return id;
}

static void define_schema(skopa_buffer *section, skopa_schema_id id, const skopa_schema *schema)
{
    skopa_buffer_add_varint(section, id);
    add_text(section, schema->name);
    skopa_buffer_add_varint(section, schema->shape);
    skopa_buffer_add_varint(section, schema->field_count);
    for (uint32_t i = 0; i < schema->field_count; i++) {
        const skopa_field *field = skopa_schema_field(schema, i);
        add_text(section, field->name);
        add_text(section, field->unit ? field->unit : "");
        skopa_buffer_add_varint(section, field->type);
        skopa_buffer_add_varint(section, field->role);
        skopa_buffer_add_varint(section, field->flags);
    }
}

static void add_records(struct record_set *set, const skopa_schema *schema,
                        const skopa_record *first, size_t stride, size_t count)
{
    skopa_schema_id id = first->schema;
    char *end = skopa_buffer_reserve(&set->order, count * SKOPA_VARINT_MAX);
    if (!end)
        return;
    if (!columns_have(&set->columns, id))
        define_schema(&set->schemas, id, schema);
    columns_add(&set->columns, schema->field_count, first, stride, count);
    for (; count > 0; count--)
        end = skopa_varint_put(end, id);
    set->order.size = (size_t)(end - set->order.data);
}

void encoder_records(struct encoder *encoder, const skopa_schema *schema, const skopa_record *first,
                     size_t stride, size_t count)
{
    uint64_t least = encoder->records.order.size == 0 ? UINT64_MAX : encoder->chunk.first_time;
    uint64_t greatest = encoder->chunk.last_time;
    for (size_t i = 0; i < count; i++) {
        const skopa_record *record = (const void *)((const char *)first + i * stride);
        least = record->time < least ? record->time : least;
        greatest = record->time > greatest ? record->time : greatest;
    }
    encoder->chunk.first_time = least;
    encoder->chunk.last_time = greatest;
    add_records(&encoder->records, schema, first, stride, count);
    if (schema->shape == SKOPA_SHAPE_METADATA)
        add_records(&encoder->metadata, schema, first, stride, count);
}

void encoder_record(struct encoder *encoder, const skopa_schema *schema, const skopa_record *record)
{
    encoder_records(encoder, schema, record, 0, 1);
}

size_t encoder_pending(const struct encoder *encoder)
{
    const struct record_set *records = &encoder->records;
    size_t size = records->schemas.size + records->columns.size + records->order.size;
    size += encoder->failed || records->order.failed;
    for (size_t i = 0; i < SECTION_SCHEMAS; i++)
        size += encoder->sections[i].size + encoder->sections[i].failed;
    return size;
}

static void take_section(skopa_buffer *content, size_t kind, skopa_buffer *section)
{
    content->failed |= section->failed;
    if (section->size > 0)
        section_add(content, kind, section);
    section->size = 0;
}

static void take_records(struct encoder *encoder, struct record_set *set, skopa_buffer *content)
{
    columns_take(&set->columns, &encoder->columns);
    content->failed |= set->columns.failed;
    take_section(content, SECTION_SCHEMAS, &set->schemas);
    take_section(content, SECTION_COLUMNS, &encoder->columns);
    take_section(content, SECTION_RECORDS, &set->order);
}

bool encoder_take(struct encoder *encoder, skopa_buffer *content, struct chunk_header *header,
                  skopa_error *error)
{
    skopa_buffer *essentials = &encoder->essentials;
    essentials->size = 0;
    for (size_t kind = 0; kind < SECTION_SCHEMAS; kind++)
        take_section(essentials, kind, &encoder->sections[kind]);
    skopa_buffer_append(content, skopa_buffer_text(essentials), essentials->size);
    take_records(encoder, &encoder->records, content);
    take_records(encoder, &encoder->metadata, essentials);
    header->first_time = encoder->chunk.first_time;
    header->last_time = encoder->chunk.last_time;
    encoder->chunk = (struct chunk_state){0};
    encoder->failed |= content->failed || essentials->failed;
    return !encoder->failed || skopa_fail_memory(error);
}

const skopa_buffer *encoder_essentials(const struct encoder *encoder)
{
    return &encoder->essentials;
}
