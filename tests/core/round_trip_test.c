/* Whatever schemas, values, tracks, stacks and chunks a seed makes up, the reader gives back what
 * was written. */
#include "capture/file.h"
#include "capture/writer.h"
#include "harness.h"

#define SEEDS 20
#define SCHEMAS 6
#define RECORDS 600
#define LONGEST_RUN 40

struct trial {
    uint64_t state;
    skopa_field fields[SCHEMAS][SKOPA_MAX_FIELDS];
    skopa_schema schemas[SCHEMAS];
    union any_record records[RECORDS];
};

static uint64_t below(struct trial *trial, uint64_t limit)
{
    return (test_random(&trial->state) >> 16) % limit;
}

/* Of any length, and either sign. */
static uint64_t any_number(struct trial *trial)
{
    uint64_t number = test_random(&trial->state);
    number >>= below(trial, 64);
    return below(trial, 4) ? number : ~number;
}

/* The first has no field, and the second all that it may. */
static void make_schemas(struct trial *trial)
{
    static const uint16_t types[] = {SKOPA_TYPE_UNSIGNED, SKOPA_TYPE_SIGNED, SKOPA_TYPE_REAL,
                                     SKOPA_TYPE_STRING, SKOPA_TYPE_STACK};
    for (unsigned id = 0; id < SCHEMAS; id++) {
        skopa_schema *schema = &trial->schemas[id];
        *schema = (skopa_schema)SKOPA_SCHEMA(test_format("schema_%u", id), SKOPA_SHAPE_INSTANT,
                                             trial->fields[id]);
        schema->field_count = id < 2 ? id * SKOPA_MAX_FIELDS : (uint32_t)below(trial, 12);
        for (unsigned i = 0; i < schema->field_count; i++)
            trial->fields[id][i] = (skopa_field){test_format("field_%u", i), NULL,
                                                 types[below(trial, 5)], SKOPA_ROLE_NONE, 0};
    }
}

static const char *spell(uint64_t number, char text[24])
{
    (void)snprintf(text, 24, "%llu", (unsigned long long)number);
    return text;
}

static uint64_t number_of(const skopa_catalog *catalog, uint64_t string)
{
    return strtoull(catalog->string(catalog, (uint32_t)string), NULL, 10);
}

/* Its frames are those of `number`, shifted by ever fewer bytes. So stacks share their roots. */
static skopa_stack_id make_stack(struct encoder *encoder, uint64_t number)
{
    skopa_stack_id stack = 0;
    for (int shift = 48; shift >= 0; shift -= 24) {
        uint64_t part = number >> shift;
        char function[24], file[24];
        const skopa_frame_info frame = {.size = sizeof frame,
                                        .function = spell(part, function),
                                        .file = spell(part % 7, file),
                                        .address = part * 3,
                                        .line = (uint32_t)part,
                                        .flags = part % 2 ? SKOPA_FRAME_INLINED : 0};
        stack = encoder_stack(encoder, stack, encoder_frame(encoder, &frame), number % 3);
    }
    return stack;
}

static uint64_t check_stack(const skopa_catalog *catalog, uint64_t id)
{
    const skopa_stack *stack = catalog->stack(catalog, (uint32_t)id);
    uint64_t number = number_of(catalog, catalog->frame(catalog, stack->frame)->function);
    for (int shift = 0; shift <= 48; shift += 24) {
        uint64_t part = number >> shift;
        const skopa_frame *frame = catalog->frame(catalog, stack->frame);
        REQUIRE(stack->status == number % 3 && stack->depth == 3 - shift / 24);
        REQUIRE(number_of(catalog, frame->function) == part &&
                number_of(catalog, frame->file) == part % 7);
        REQUIRE(frame->address == part * 3 && frame->line == (uint32_t)part &&
                frame->flags == (part % 2 ? SKOPA_FRAME_INLINED : 0));
        stack = catalog->stack(catalog, stack->caller);
    }
    return number;
}

/* A thread of that number and name, in a process that a few share. */
static skopa_track_id make_track(struct encoder *encoder, uint32_t number)
{
    char name[24];
    skopa_track_info info = {
        .size = sizeof info, .kind = SKOPA_TRACK_PROCESS, .number = number % 5};
    info.parent = encoder_track(encoder, &info);
    info.kind = SKOPA_TRACK_THREAD;
    info.number = number;
    info.name = spell(number, name);
    return encoder_track(encoder, &info);
}

static uint32_t check_track(const skopa_catalog *catalog, skopa_track_id id)
{
    const skopa_track *track = catalog->track(catalog, id);
    REQUIRE(track->kind == SKOPA_TRACK_THREAD && number_of(catalog, track->name) == track->number);
    REQUIRE(catalog->track(catalog, track->parent)->number == track->number % 5);
    return (uint32_t)track->number;
}

/* The trial keeps the number that a string, a stack or a track is made of, and `out` gets its id.
 */
static void make_record(struct trial *trial, struct encoder *encoder, unsigned id, size_t index,
                        union any_record *out)
{
    const skopa_schema *schema = &trial->schemas[id];
    union any_record *kept = &trial->records[index];
    kept->record = (skopa_record){(uint16_t)skopa_record_size(schema->field_count),
                                  (skopa_schema_id)(1 + id * 40), 0, any_number(trial)};
    kept->record.track = (uint32_t)below(trial, 200);
    *out = *kept;
    out->record.track = make_track(encoder, kept->record.track);
    for (uint32_t i = 0; i < schema->field_count; i++) {
        bool repeats = index > 0 && below(trial, 2);
        uint64_t value = repeats ? kept[-1].words[2 + i] : any_number(trial);
        kept->words[2 + i] = out->words[2 + i] = value;
        char text[24];
        if (schema->fields[i].type == SKOPA_TYPE_STRING)
            out->words[2 + i] = encoder_string(encoder, spell(value, text));
        if (schema->fields[i].type == SKOPA_TYPE_STACK)
            out->words[2 + i] = make_stack(encoder, value);
    }
}

static void write_trial(struct trial *trial, const char *path)
{
    skopa_error error;
    struct capture_writer *writer = capture_writer_create(path, &error);
    REQUIRE_OK(writer, &error);
    struct encoder *encoder = capture_writer_encoder(writer);
    for (size_t index = 0; index < RECORDS;) {
        static union any_record run[LONGEST_RUN];
        unsigned id = (unsigned)below(trial, SCHEMAS);
        size_t length = 1 + below(trial, below(trial, 8) ? 3 : LONGEST_RUN);
        size_t count = 0;
        while (count < length && index < RECORDS)
            make_record(trial, encoder, id, index++, &run[count++]);
        encoder_records(encoder, &trial->schemas[id], &run->record, sizeof *run, count);
        if (below(trial, 40) == 0)
            REQUIRE_OK(capture_writer_flush(writer, &error), &error);
    }
    REQUIRE_OK(capture_writer_finish(writer, &error), &error);
    capture_writer_destroy(writer);
}

static void check_trial(const struct trial *trial, const char *path)
{
    skopa_error error;
    struct capture_file *file =
        capture_file_open(path, &(struct read_options){0}, (struct file_place){0}, &error);
    REQUIRE_OK(file, &error);
    const skopa_catalog *catalog = &capture_file_catalog(file)->api;
    union any_record read;
    for (size_t index = 0; index < RECORDS; index++) {
        REQUIRE(capture_file_next(file, &read.record, &error) == READ_BATCH);
        const skopa_schema *schema = catalog->schema(catalog, read.record.schema);
        for (uint32_t i = 0; i < schema->field_count; i++) {
            uint64_t *value = &read.words[2 + i];
            if (schema->fields[i].type == SKOPA_TYPE_STRING)
                *value = number_of(catalog, *value);
            if (schema->fields[i].type == SKOPA_TYPE_STACK)
                *value = check_stack(catalog, *value);
        }
        read.record.track = check_track(catalog, read.record.track);
        REQUIRE(memcmp(read.words, trial->records[index].words, read.record.size) == 0);
    }
    CHECK_EQUAL(capture_file_next(file, &read.record, &error), READ_END);
    CHECK_EQUAL(catalog->count(catalog, SKOPA_CATALOG_NOTICES), 0);
    capture_file_close(file);
}

TEST(seeded_schemas_and_values_come_back_bit_for_bit)
{
    static struct trial trial;
    for (unsigned seed = 1; seed <= SEEDS; seed++) {
        const char *path = test_format("seed-%u", seed);
        trial.state = seed;
        make_schemas(&trial);
        write_trial(&trial, path);
        check_trial(&trial, path);
    }
}
