/* Records by column: the bytes that the format's page gives, any mixture of schemas, bad bytes. */
#include "capture/decoder.h"
#include "capture/encoder.h"
#include "process.h"

static const skopa_field fields[] = {
    {"n", NULL, SKOPA_TYPE_UNSIGNED, SKOPA_ROLE_NONE, 0},
    {"s", NULL, SKOPA_TYPE_STRING, SKOPA_ROLE_NONE, 0},
};

struct row {
    skopa_record header;
    skopa_value values[SKOPA_MAX_FIELDS];
};

/* Schema 1 has no field, 2 has one, and 200 both. */
static void add_rows(struct encoder *encoder, const struct row *rows, size_t count)
{
    skopa_schema_id id = rows->header.schema;
    skopa_schema schema = SKOPA_SCHEMA(id == 1   ? "a"
                                       : id == 2 ? "b"
                                                 : "c",
                                       SKOPA_SHAPE_INSTANT, fields);
    schema.field_count = id < 3 ? id - 1U : 2;
    encoder_records(encoder, &schema, &rows->header, sizeof *rows, count);
}

static skopa_buffer take(struct encoder *encoder)
{
    skopa_buffer content = {0};
    skopa_error error;
    REQUIRE_OK(encoder_take(encoder, &content, &(struct chunk_header){0}, &error), &error);
    CHECK_EQUAL(encoder_pending(encoder), 0);
    (void)test_keep(content.data);
    return content;
}

TEST(records_are_stored_as_in_the_example_of_the_format)
{
    struct encoder *encoder = encoder_create();
    REQUIRE(encoder);
    add_rows(encoder, &(struct row){{0, 2, 1, 10}, {{.u = 100}}}, 1);
    add_rows(encoder, &(struct row){{0, 1, 3, 11}, {{0}}}, 1);
    add_rows(encoder, &(struct row){{0, 2, 1, 15}, {{.u = 99}}}, 1);
    const char expected[] = "\x08\x10"
                            "\x01\x01\x06\x01\x16"
                            "\x02\x02\x02\x00\x02\x14\x0a\x03\xc8\x01\x01"
                            "\x09\x03\x02\x01\x02";
    size_t size = sizeof expected - 1;
    skopa_buffer content = take(encoder);
    REQUIRE(content.size > size);
    CHECK(memcmp(content.data + content.size - size, expected, size) == 0);
    encoder_destroy(encoder);
}

/* Its number stays for a while, then leaps to one of any length. */
static struct row row_at(skopa_schema_id schema, uint64_t index)
{
    uint64_t number = index / 5 * UINT64_C(0x9e3779b97f4a7c15) >> index / 5 % 64;
    return (struct row){{0, schema, 0, index ^ 3}, {{.u = number}, {.u = index % 2}}};
}

/* Long runs lie between many short ones. */
static size_t run_length(size_t run)
{
    return run % 1000 == 7 ? 40 : 1 + run % 4;
}

static skopa_schema_id run_schema(size_t run)
{
    return run % 3 == 0 ? 200 : (skopa_schema_id)(run % 3);
}

static skopa_buffer encode_runs(struct encoder *encoder, size_t runs)
{
    static struct row rows[40];
    for (size_t run = 0, index = 0; run < runs; run++) {
        for (size_t i = 0; i < run_length(run); i++)
            rows[i] = row_at(run_schema(run), index++);
        add_rows(encoder, rows, run_length(run));
    }
    return take(encoder);
}

static void check_runs(skopa_buffer content, size_t runs)
{
    struct catalog catalog;
    REQUIRE(catalog_init(&catalog));
    struct decoder decoder = {.catalog = &catalog};
    decoder_begin(&decoder, content.data, content.size);
    struct row row;
    for (size_t run = 0, index = 0; run < runs; run++) {
        for (size_t i = 0; i < run_length(run); i++) {
            const skopa_schema *schema = decoder_next(&decoder, &row.header);
            struct row expected = row_at(run_schema(run), index++);
            REQUIRE(schema && row.header.schema == expected.header.schema);
            REQUIRE(row.header.time == expected.header.time);
            for (uint32_t field = 0; field < schema->field_count; field++)
                REQUIRE(row.values[field].u == expected.values[field].u);
        }
    }
    CHECK(!decoder_next(&decoder, &row.header));
    CHECK_EQUAL(decoder.fault, DECODER_SOUND);
    decoder_free(&decoder);
    catalog_free(&catalog);
}

TEST(mixed_schemas_come_back_in_order_from_each_chunk_alone)
{
    struct encoder *encoder = encoder_create();
    REQUIRE(encoder);
    const size_t runs[] = {4000, 1, 4000, 8};
    for (size_t i = 0; i < sizeof runs / sizeof runs[0]; i++)
        check_runs(encode_runs(encoder, runs[i]), runs[i]);
    encoder_destroy(encoder);
}

/* Returns whether the decoder found a fault. */
static bool decode_anything(const char *bytes, size_t size)
{
    struct catalog catalog;
    REQUIRE(catalog_init(&catalog));
    struct decoder decoder = {.catalog = &catalog};
    decoder_begin(&decoder, bytes, size);
    struct row row;
    for (const skopa_schema *schema; (schema = decoder_next(&decoder, &row.header));) {
        REQUIRE(schema == catalog.api.schema(&catalog.api, row.header.schema));
        REQUIRE(row.header.track == 0);
        for (uint32_t i = 0; i < schema->field_count; i++)
            REQUIRE(schema->fields[i].type != SKOPA_TYPE_STRING ||
                    row.values[i].u <= catalog.strings.count);
    }
    decoder_free(&decoder);
    catalog_free(&catalog);
    return decoder.fault == DECODER_MALFORMED;
}

TEST(no_byte_of_content_brings_out_an_unknown_id)
{
    struct encoder *encoder = encoder_create();
    REQUIRE(encoder);
    skopa_buffer content = encode_runs(encoder, 7);
    encoder_destroy(encoder);
    char *bytes = test_keep(malloc(content.size));
    for (size_t at = 0; at < content.size; at++) {
        memcpy(bytes, content.data, content.size);
        for (unsigned value = 0; value < 256; value++) {
            bytes[at] = (char)value;
            (void)decode_anything(bytes, content.size);
        }
    }
}

#define IS_MALFORMED(text) decode_anything(text, sizeof(text) - 1)
#define SCHEMA_1 "\7\5\1a\0\2\0"

TEST(columns_that_do_not_fit_their_records_are_a_fault)
{
    CHECK(!IS_MALFORMED(SCHEMA_1 "\10\5\1\1\0\1\0\11\1\1"));
    CHECK(IS_MALFORMED(SCHEMA_1 "\10\5\1\1\0\1\0\11\2\1\1")); /* they run out */
    CHECK(IS_MALFORMED(SCHEMA_1 "\10\5\1\1\0\2\0\11\1\1"));   /* one passes its section's end */
    CHECK(IS_MALFORMED(SCHEMA_1 "\10\6\1\0\0\1\0\0"));        /* they come twice */
    CHECK(IS_MALFORMED(SCHEMA_1 "\10\3\2\0\0"));              /* they have no schema */
    CHECK(IS_MALFORMED(SCHEMA_1 "\11\1\1"));                  /* there are none */
}
