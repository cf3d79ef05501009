/* What a collector gives the pipeline, at each limit and just past it. */
#include "capture/reader.h"
#include "harness.h"
#include "pipeline/pipeline.h"

static const skopa_field fields[] = {
    {"label", NULL, SKOPA_TYPE_STRING, SKOPA_ROLE_NAME, 0},
    {"stack", NULL, SKOPA_TYPE_STACK, SKOPA_ROLE_STACK, 0},
};
static const skopa_schema events = SKOPA_SCHEMA("events", SKOPA_SHAPE_INSTANT, fields);

static skopa_error error;

static struct pipeline *create(void)
{
    struct pipeline *pipeline = pipeline_create(0, NULL, PIPELINE_BUDGET, &error);
    REQUIRE_OK(pipeline, &error);
    return pipeline;
}

TEST(a_schema_with_too_many_fields_is_refused)
{
    static skopa_field many[SKOPA_MAX_FIELDS + 1];
    for (size_t i = 0; i < SKOPA_COUNT_OF(many); i++)
        many[i] = (skopa_field){.name = test_format("f%zu", i), .type = SKOPA_TYPE_UNSIGNED};
    skopa_schema wide = SKOPA_SCHEMA("wide", SKOPA_SHAPE_INSTANT, many);
    struct pipeline *pipeline = create();
    CHECK(!pipeline_define_schema(pipeline, &wide, &error));
    CHECK_TEXT(error.what, "schema wide has 65 fields; the limit is 64");
    wide.field_count--;
    CHECK(pipeline_define_schema(pipeline, &wide, &error));
    pipeline_destroy(pipeline);
}

TEST(one_schema_too_many_is_refused)
{
    struct pipeline *pipeline = create();
    skopa_schema schema = events;
    skopa_schema_id last = 0;
    for (int i = 0; i <= SKOPA_MAX_SCHEMAS; i++) {
        schema.name = test_format("s%d", i);
        skopa_schema_id id = pipeline_define_schema(pipeline, &schema, &error);
        last = id ? id : last;
    }
    CHECK_EQUAL(last, 4096);
    CHECK_TEXT(error.what, "a run can have at most 4096 schemas");
    pipeline_destroy(pipeline);
}

TEST(a_name_or_a_unit_of_64_bytes_is_refused)
{
    const char *name = test_format("n%063d", 0);
    skopa_field field[] = {{.name = "n", .type = SKOPA_TYPE_UNSIGNED}};
    skopa_schema schema = SKOPA_SCHEMA(name, SKOPA_SHAPE_INSTANT, field);
    struct pipeline *pipeline = create();
    CHECK(!pipeline_define_schema(pipeline, &schema, &error));
    CHECK_CONTAINS(error.remedy, "up to 62 more");
    schema.name = test_format("%.63s", name);
    field->name = name;
    CHECK(!pipeline_define_schema(pipeline, &schema, &error));
    CHECK_CONTAINS(error.what, "up to 62 more");
    field->name = schema.name;
    field->unit = name;
    CHECK(!pipeline_define_schema(pipeline, &schema, &error));
    CHECK_CONTAINS(error.what, "has a unit of more than 63 bytes");
    field->unit = schema.name;
    CHECK(pipeline_define_schema(pipeline, &schema, &error));
    pipeline_destroy(pipeline);
}

TEST(one_stream_too_many_is_refused)
{
    struct pipeline *pipeline = create();
    int opened = 1; /* skopa's own */
    while (opened < 5000 && pipeline_open_stream(pipeline, "plugin", NULL, &error))
        opened++;
    CHECK_EQUAL(opened, 4096);
    CHECK_TEXT(error.what, "a run can have at most 4096 streams");
    pipeline_destroy(pipeline);
}

/* One record, with a string and a stack that each pass their limit by one. */
static void record_too_much(void)
{
    static char text[SKOPA_MAX_STRING + 2];
    memset(text, 'x', SKOPA_MAX_STRING + 1);
    struct pipeline *pipeline = create();
    skopa_schema_id schema = pipeline_define_schema(pipeline, &events, &error);
    struct capture_writer *writer = capture_writer_create("capture", &error);
    REQUIRE_OK(schema && writer && pipeline_start(pipeline, writer, &error), &error);
    pipeline_wait_until(pipeline, UINT64_MAX);
    skopa_stream *stream = pipeline_own_stream(pipeline);
    skopa_string_id label = skopa_stream_text(stream, text);
    skopa_stack_id stack = 0;
    for (int depth = 1; depth <= SKOPA_MAX_STACK_DEPTH + 1; depth++) {
        skopa_frame_info frame = {.size = sizeof frame,
                                  .function = depth > SKOPA_MAX_STACK_DEPTH ? "over" : "within"};
        stack = stream->stack(stream, stack, &frame);
    }
    skopa_value *values = stream->add(stream, schema, skopa_stream_thread(stream, 1, 1), 1);
    REQUIRE(values);
    values[0].u = label;
    values[1].u = stack;
    REQUIRE_OK(pipeline_finish(pipeline, &error) && capture_writer_finish(writer, &error), &error);
    pipeline_destroy(pipeline);
    capture_writer_destroy(writer);
}

TEST(a_long_string_keeps_its_start_and_a_deep_stack_its_outer_frames)
{
    record_too_much();
    struct reader *reader = reader_open("capture", &(struct read_options){0}, &error);
    skopa_batch batch;
    REQUIRE_OK(reader && reader_next(reader, &batch, &error) == READ_BATCH, &error);
    REQUIRE(batch.count == 1);
    const skopa_catalog *catalog = reader_catalog(reader);
    const skopa_value *values = skopa_record_values(batch.records[0]);
    CHECK_EQUAL(strlen(catalog->string(catalog, (uint32_t)values[0].u)), 65535);
    const skopa_stack *stack = catalog->stack(catalog, (uint32_t)values[1].u);
    REQUIRE(stack);
    CHECK_TEXT(catalog->string(catalog, catalog->frame(catalog, stack->frame)->function), "within");
    size_t depth = 1;
    for (; stack->caller; depth++)
        stack = catalog->stack(catalog, stack->caller);
    CHECK_EQUAL(depth, 65535);
    REQUIRE(catalog->count(catalog, SKOPA_CATALOG_NOTICES) == 2);
    CHECK_CONTAINS(catalog->notice(catalog, 1)->what, "cut at 65,535 bytes; the first was 'xxx");
    CHECK_TEXT(catalog->notice(catalog, 2)->what, "stacks are cut at 65,535 frames");
    reader_close(reader);
}
