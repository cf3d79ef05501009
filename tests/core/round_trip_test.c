/* Whatever schemas, values and chunks a seed makes up, the reader gives back what was written. */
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
                                     SKOPA_TYPE_STRING};
    for (unsigned id = 0; id < SCHEMAS; id++) {
        skopa_schema *schema = &trial->schemas[id];
        *schema = (skopa_schema)SKOPA_SCHEMA(test_format("schema_%u", id), SKOPA_SHAPE_INSTANT,
                                             trial->fields[id]);
        schema->field_count = id < 2 ? id * SKOPA_MAX_FIELDS : (uint32_t)below(trial, 12);
        for (unsigned i = 0; i < schema->field_count; i++)
            trial->fields[id][i] = (skopa_field){test_format("field_%u", i), NULL,
                                                 types[below(trial, 4)], SKOPA_ROLE_NONE, 0};
    }
}

/* The trial keeps the number that a string spells, and `out` gets the string's id. */
static void make_record(struct trial *trial, struct encoder *encoder, unsigned id, size_t index,
                        union any_record *out)
{
    const skopa_schema *schema = &trial->schemas[id];
    union any_record *kept = &trial->records[index];
    kept->record = (skopa_record){(uint16_t)skopa_record_size(schema->field_count),
                                  (skopa_schema_id)(1 + id * 40), 0, any_number(trial)};
    *out = *kept;
    for (uint32_t i = 0; i < schema->field_count; i++) {
        bool repeats = index > 0 && below(trial, 2);
        uint64_t value = repeats ? kept[-1].words[2 + i] : any_number(trial);
        kept->words[2 + i] = out->words[2 + i] = value;
        if (schema->fields[i].type != SKOPA_TYPE_STRING)
            continue;
        char text[24];
        (void)snprintf(text, sizeof text, "%llu", (unsigned long long)value);
        out->words[2 + i] = encoder_string(encoder, text);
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
                *value = strtoull(catalog->string(catalog, (uint32_t)*value), NULL, 10);
        }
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
