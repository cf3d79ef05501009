/* The steps of a recipe. Past its end, every byte is 0. */
#include "recipe.h"

#include "capture/encoder.h"
#include "capture/file.h"
#include "published.h"

#include <skopa/util/array.h>

#include <math.h>
#include <zstd.h>

#define MOST_IDS 16
#define PICK(cook, list) ((list)[take(cook) % SKOPA_COUNT_OF(list)])

struct cook {
    const uint8_t *at;
    const uint8_t *end;
    struct encoder *encoder;
    skopa_buffer *file;
    uint32_t sequence;
    skopa_buffer copies; /* of the chunks since the last were written */
    skopa_track_id tracks[MOST_IDS];
    skopa_stack_id stacks[MOST_IDS];
    union any_record latest[PUBLISHED_NONE];
};

static uint8_t take(struct cook *cook)
{
    return cook->at < cook->end ? *cook->at++ : 0;
}

/* Mostly small, so that ids meet. */
static uint64_t take_number(struct cook *cook)
{
    static const uint64_t edges[] = {UINT64_MAX, UINT64_MAX - 1,    INT64_MAX, UINT64_C(1) << 63,
                                     UINT32_MAX, UINT64_C(1) << 32, INT32_MAX, UINT16_MAX};
    uint8_t byte = take(cook);
    return byte < 128   ? byte % 4U
           : byte < 192 ? (byte - 128U) * UINT64_C(10000000)
           : byte < 224 ? (uint64_t)take(cook) << (byte - 192) * 2
                        : edges[byte % SKOPA_COUNT_OF(edges)];
}

/* It lasts until the next call. */
static const char *take_text(struct cook *cook)
{
    static const char *const texts[] = {NULL,          "",          "a",
                                        "b",           "a / b",     "1",
                                        "main",        "MPI_Wait",  "ns",
                                        "%",           "cycles",    "instructions",
                                        "stochastic",  "f<int>(g<", "\xff\x1b\n\"",
                                        "libgomp.so.1"};
    static char own[32];
    uint8_t byte = take(cook);
    if (byte < 224)
        return texts[byte % SKOPA_COUNT_OF(texts)];
    memset(own, 0, sizeof own);
    for (int i = 0; i < byte - 224; i++)
        own[i] = (char)take(cook);
    return own;
}

static void add_fact(struct cook *cook)
{
    static const char *const keys[] = {
        "duration_ns",    "user_ns",      "kernel_ns",     "exit_status",        "command",
        "complete",       "selection",    "start_unix_ns", "rank_count",         "host",
        "window_from_ns", "window_to_ns", "signal",        "selection_others_ns"};
    const char *key = PICK(cook, keys);
    if (take(cook) % 4) {
        encoder_number_fact(cook->encoder, key, take_number(cook));
    } else {
        const char *text = take_text(cook);
        encoder_fact(cook->encoder, key, text ? text : "");
    }
}

static void add_track(struct cook *cook)
{
    skopa_track_info info = {.size = sizeof info};
    info.kind = 1 + take(cook) % SKOPA_TRACK_GROUP;
    info.parent = PICK(cook, cook->tracks);
    info.flags = take(cook) % 4 ? 0 : SKOPA_TRACK_BORN;
    info.number = take_number(cook);
    info.parent_pid = take(cook) % 4;
    info.name = info.command = take_text(cook);
    skopa_track_id id = encoder_track(cook->encoder, &info);
    PICK(cook, cook->tracks) = id;
}

static void add_stack(struct cook *cook)
{
    skopa_frame_info frame = {.size = sizeof frame};
    frame.address = take_number(cook);
    frame.line = (uint32_t)take_number(cook);
    frame.flags = take(cook) % 4U;
    frame.module = frame.file = take_text(cook);
    frame.function = take_text(cook);
    skopa_stack_id caller = PICK(cook, cook->stacks);
    skopa_stack_id id = encoder_stack(cook->encoder, caller, encoder_frame(cook->encoder, &frame),
                                      take(cook) % (SKOPA_STACK_CUT + 1));
    PICK(cook, cook->stacks) = id;
}

static skopa_value take_value(struct cook *cook, uint16_t type)
{
    static const double reals[] = {0, 1, -1, 0.5, 100, 1e300, -1e300, 1e-320, INFINITY, NAN};
    if (type == SKOPA_TYPE_REAL)
        return (skopa_value){.real = PICK(cook, reals)};
    return (skopa_value){.u = type == SKOPA_TYPE_STRING
                                  ? encoder_string(cook->encoder, take_text(cook))
                              : type == SKOPA_TYPE_STACK ? PICK(cook, cook->stacks)
                                                         : take_number(cook)};
}

/* With `is_variant`, it is the schema's latest record at another time and with one new value. */
static void add_record(struct cook *cook, bool is_variant)
{
    enum published kind = take(cook) % PUBLISHED_NONE;
    const skopa_schema *schema = published_schema(kind);
    skopa_record *record = &cook->latest[kind].record;
    skopa_value *values = (skopa_value *)(void *)(record + 1);
    record->size = (uint16_t)skopa_record_size(schema->field_count);
    record->schema = (skopa_schema_id)(kind + 1);
    record->track = PICK(cook, cook->tracks);
    record->time = take_number(cook);
    uint32_t changed = take(cook) % schema->field_count;
    for (uint32_t i = 0; i < schema->field_count; i++) {
        if (!is_variant || i == changed)
            values[i] = take_value(cook, skopa_schema_field(schema, i)->type);
    }
    encoder_record(cook->encoder, schema, record);
}

static void pack(skopa_buffer *file, struct chunk_header header, const skopa_buffer *content)
{
    size_t bound = ZSTD_compressBound(content->size);
    char *chunk = skopa_buffer_reserve(file, CHUNK_HEADER_SIZE + bound);
    if (!chunk)
        abort();
    header.content_size = (uint32_t)content->size;
    header.packed_size =
        (uint32_t)ZSTD_compress(chunk + CHUNK_HEADER_SIZE, bound, content->data, content->size, 1);
    chunk_header_encode(&header, (unsigned char *)chunk);
    file->size += CHUNK_HEADER_SIZE + header.packed_size;
}

/* False if the chunk is to be lost. */
static bool damage(struct cook *cook, skopa_buffer *content)
{
    enum { LOSE, CHANGE, EXTEND, FATES = 6 };
    unsigned fate = FATES - 1U - take(cook) % FATES;
    for (unsigned count = fate == CHANGE && content->size ? 1 + take(cook) % 4U : 0; count--;) {
        size_t at = (size_t)take(cook) << 8;
        at = (at | take(cook)) % content->size;
        content->data[at] = (char)take(cook);
    }
    for (unsigned count = fate == EXTEND ? take(cook) : 0; count--;)
        skopa_buffer_add_char(content, (char)take(cook));
    return fate != LOSE;
}

static void end_chunk(struct cook *cook, enum chunk_kind kind)
{
    struct chunk_header header = {CAPTURE_VERSION, CHUNK_COPIES, cook->sequence++, 0, 0, 0, 0};
    if (cook->copies.size > 0 && take(cook) % 2) {
        if (damage(cook, &cook->copies))
            pack(cook->file, header, &cook->copies);
        cook->copies.size = 0;
    }
    header.kind = (uint8_t)kind;
    skopa_buffer content = {0};
    skopa_error error;
    if (!encoder_take(cook->encoder, &content, &header, &error))
        abort();
    section_add(&cook->copies, header.sequence, encoder_essentials(cook->encoder));
    if (damage(cook, &content))
        pack(cook->file, header, &content);
    skopa_buffer_free(&content);
}

void recipe_cook(const uint8_t *bytes, size_t size, const char *rank, skopa_buffer *file)
{
    struct cook cook = {
        .at = bytes, .end = bytes + size, .encoder = encoder_create(), .file = file};
    if (!cook.encoder)
        abort();
    if (rank) {
        encoder_fact(cook.encoder, "rank", rank);
        encoder_fact(cook.encoder, "start_unix_ns", rank);
    }
    while (cook.at < cook.end) {
        unsigned step = take(&cook) % 32U;
        if (step < 20)
            add_record(&cook, step >= 12);
        else if (step < 25)
            add_track(&cook);
        else if (step < 29)
            add_stack(&cook);
        else if (step < 31)
            add_fact(&cook);
        else
            end_chunk(&cook, CHUNK_DATA);
    }
    end_chunk(&cook, CHUNK_END);
    encoder_destroy(cook.encoder);
    skopa_buffer_free(&cook.copies);
}
