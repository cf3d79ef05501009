/* The pipeline, from streams to a capture that is read back. CI also runs these under
 * ThreadSanitizer. */
#include "base/clock.h"
#include "capture/reader.h"
#include "harness.h"
#include "pipeline/pipeline.h"
#include "pipeline/queue.h"

#include <skopa/schemas.h>

#include <pthread.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

#define ORIGIN 1000
#define WRITERS 4
#define PER_WRITER 200000

enum { NUMBER, LABEL, STACK, DURATION, EXTRA, FIELDS };

static const skopa_field fields[FIELDS] = {
    {"number", NULL, SKOPA_TYPE_UNSIGNED, SKOPA_ROLE_NONE, 0},
    {"label", NULL, SKOPA_TYPE_STRING, SKOPA_ROLE_NAME, 0},
    {"stack", NULL, SKOPA_TYPE_STACK, SKOPA_ROLE_STACK, 0},
    {"duration_ns", "ns", SKOPA_TYPE_UNSIGNED, SKOPA_ROLE_DURATION, 0},
    {"extra", NULL, SKOPA_TYPE_UNSIGNED, SKOPA_ROLE_NONE, SKOPA_FIELD_OPTIONAL},
};
static const skopa_schema events = SKOPA_SCHEMA("events", SKOPA_SHAPE_SLICE, fields);

struct event {
    skopa_record header;
    skopa_value values[FIELDS];
};

static skopa_error error;
static struct pipeline *pipeline;
static struct capture_writer *writer;
static skopa_schema_id schema;
static atomic_bool unwinder_held;
static atomic_bool namer_held;

static struct reader *reader;
static const skopa_catalog *catalog;
static SKOPA_ARRAY(struct event) found;
static uint64_t lost;
static const char *loss_reason;

/* The stand-in resolver names a stack after the text in its request. */
static void unwind_text(void *self, const void *request, size_t size, skopa_buffer *trace)
{
    (void)self;
    while (atomic_load(&unwinder_held))
        usleep(1000);
    skopa_buffer_append(trace, request, strnlen(request, size) + 1);
}

static skopa_stack_id name_text(void *self, const void *trace, size_t size, struct encoder *encoder)
{
    (void)self, (void)size;
    while (atomic_load(&namer_held))
        usleep(1000);
    skopa_frame_info frame = {.size = sizeof frame, .function = trace};
    return encoder_stack(encoder, 0, encoder_frame(encoder, &frame), SKOPA_STACK_CUT);
}

static void create(size_t budget)
{
    static const struct resolver resolver = {NULL, unwind_text, name_text};
    REQUIRE_OK(pipeline = pipeline_create(ORIGIN, &resolver, budget, &error), &error);
    REQUIRE_OK(schema = pipeline_define_schema(pipeline, &events, &error), &error);
}

static void start(void)
{
    REQUIRE_OK(writer = capture_writer_create("capture", &error), &error);
    REQUIRE_OK(pipeline_start(pipeline, writer, &error), &error);
}

static skopa_stream *open_stream(uint32_t flags, const char *clock)
{
    skopa_stream_info info = {sizeof info, flags, clock, 0, NULL};
    skopa_stream *stream = pipeline_open_stream(pipeline, "tester", &info, &error);
    REQUIRE_OK(stream, &error);
    return stream;
}

static const char *string(skopa_value value)
{
    return catalog->string(catalog, (uint32_t)value.u);
}

static const char *leaf(const struct event *event)
{
    const skopa_stack *stack = catalog->stack(catalog, (uint32_t)event->values[STACK].u);
    return stack ? catalog->string(catalog, catalog->frame(catalog, stack->frame)->function) : "";
}

static void read_capture(void)
{
    REQUIRE_OK(reader = reader_open("capture", &(struct read_options){0}, &error), &error);
    catalog = reader_catalog(reader);
    for (skopa_batch batch; reader_next(reader, &batch, &error) == READ_BATCH;) {
        for (uint32_t i = 0; i < batch.count; i++) {
            const skopa_record *record = batch.records[i];
            if (strcmp(catalog->schema(catalog, record->schema)->name, "losses") == 0) {
                lost += skopa_record_values(record)[SKOPA_LOSS_COUNT].u;
                loss_reason = string(skopa_record_values(record)[SKOPA_LOSS_REASON]);
                continue;
            }
            struct event *event = SKOPA_ARRAY_PUSH(&found);
            REQUIRE(event && record->size == sizeof *event);
            memcpy(event, record, sizeof *event);
        }
    }
}

static void finish_and_read(void)
{
    REQUIRE_OK(pipeline_finish(pipeline, &error), &error);
    REQUIRE_OK(capture_writer_finish(writer, &error), &error);
    pipeline_destroy(pipeline);
    capture_writer_destroy(writer);
    read_capture();
}

static void spell(char name[32], uint64_t tid, uint64_t number)
{
    snprintf(name, 32, "%u/%u", (unsigned)tid, (unsigned)(number % 1000));
}

/* Every third record has its stack deferred, with a request of up to 2 KiB. Every other stretch has
 * none, and fills batches that the unwind thread passes on whole. */
static void write_events(skopa_stream *stream, int32_t tid, uint64_t count)
{
    uint64_t seed = (uint64_t)tid;
    skopa_track_id track = skopa_stream_thread(stream, 1, tid);
    for (uint64_t number = 0; number < count; number++) {
        char name[32];
        spell(name, (uint64_t)tid, number);
        skopa_string_id label = skopa_stream_text(stream, name);
        skopa_frame_info frame = {.size = sizeof frame, .function = name};
        skopa_stack_id stack = stream->stack(stream, 0, &frame);
        void *request = NULL;
        skopa_value *values =
            number % 3 || number / 20000 % 2
                ? stream->add(stream, schema, track, ORIGIN + number)
                : stream_defer_record(stream, schema, track, ORIGIN + number,
                                      sizeof name + test_random(&seed) % 2048, &request);
        if (values) {
            values[NUMBER].u = number;
            values[LABEL].u = label;
            values[STACK].u = request ? 0 : stack;
        }
        if (request)
            memcpy(request, name, sizeof name);
        if (test_random(&seed) % 5000 == 0)
            stream->flush(stream);
    }
}

/* Each thread's records come in order, once, with their own names. */
static void check_events(void)
{
    uint64_t next[WRITERS + 1] = {0};
    size_t faults = 0;
    for (size_t i = 0; i < found.count; i++) {
        const struct event *event = &found.items[i];
        uint64_t tid = catalog->track(catalog, event->header.track)->number;
        uint64_t number = event->values[NUMBER].u;
        REQUIRE(tid <= WRITERS);
        char name[32];
        spell(name, tid, number);
        faults += number < next[tid] || event->header.time != number ||
                  strcmp(string(event->values[LABEL]), name) != 0 || strcmp(leaf(event), name) != 0;
        next[tid] = number + 1;
    }
    CHECK_EQUAL(faults, 0);
}

static void *write_on_own_thread(void *stream)
{
    static atomic_int tids = 1;
    write_events(stream, ++tids, PER_WRITER);
    return NULL;
}

TEST(what_many_threads_write_is_read_in_order_or_counted_as_lost)
{
    create(8 * BATCH_SIZE);
    start();
    pthread_t threads[WRITERS - 1];
    for (size_t i = 0; i < WRITERS - 1; i++)
        REQUIRE(pthread_create(&threads[i], NULL, write_on_own_thread,
                               open_stream(SKOPA_STREAM_OWN_THREAD, NULL)) == 0);
    write_events(open_stream(0, NULL), 1, PER_WRITER);
    for (size_t i = 0; i < WRITERS - 1; i++)
        REQUIRE(pthread_join(threads[i], NULL) == 0);
    finish_and_read();
    CHECK_EQUAL(found.count + lost, WRITERS * PER_WRITER);
    CHECK(found.count > 0);
    CHECK_EQUAL(catalog->count(catalog, SKOPA_CATALOG_TRACKS), 1 + WRITERS);
    check_events();
}

TEST(a_stalled_stage_drops_the_newest_records_and_counts_them)
{
    create(4 * BATCH_SIZE);
    start();
    atomic_store(&unwinder_held, true);
    skopa_stream *stream = open_stream(0, NULL);
    write_events(stream, 1, 50000);
    CHECK(stream->congested(stream));
    atomic_store(&unwinder_held, false);
    finish_and_read();
    CHECK(lost > 40000);
    CHECK_EQUAL(found.count + lost, 50000);
    CHECK_EQUAL(found.items[1000].values[NUMBER].u, 1000);
    CHECK_CONTAINS(loss_reason, "fast enough");
    check_events();
}

/* Of so many stacks whose names are held up, how many the pipeline takes. */
static uint64_t defer_unnamed(uint64_t count, size_t backlog, uint64_t patience)
{
    create(2 * BATCH_SIZE);
    pipeline_set_backlog(pipeline, backlog);
    start();
    atomic_store(&namer_held, true);
    pipeline_wait_until(pipeline, clock_now() + patience);
    skopa_stream *stream = open_stream(0, NULL);
    skopa_track_id track = skopa_stream_thread(stream, 1, 1);
    for (uint64_t number = 0; number < count; number++) {
        char name[32];
        spell(name, 1, number);
        skopa_string_id label = skopa_stream_text(stream, name);
        void *request;
        skopa_value *values =
            stream_defer_record(stream, schema, track, ORIGIN + number, sizeof name, &request);
        if (!values)
            continue;
        values[NUMBER].u = number;
        values[LABEL].u = label;
        memcpy(request, name, sizeof name);
    }
    atomic_store(&namer_held, false);
    finish_and_read();
    CHECK_EQUAL(found.count + lost, count);
    check_events();
    return found.count;
}

TEST(stacks_that_wait_for_their_names_pass_the_budget_and_none_is_lost)
{
    CHECK_EQUAL(defer_unnamed(30000, 32 * BATCH_SIZE, 30 * SKOPA_SECOND), 30000);
}

/* The queues then hold fewer than 8 batches, and a record takes over 64 bytes. */
TEST(past_the_backlog_they_are_dropped_and_counted)
{
    CHECK(defer_unnamed(60000, BATCH_SIZE, 100 * SKOPA_MILLISECOND) < 8 * BATCH_SIZE / 64);
}

TEST(a_stream_that_may_wait_loses_nothing)
{
    create(2 * BATCH_SIZE);
    start();
    pipeline_wait_until(pipeline, UINT64_MAX);
    write_events(open_stream(0, NULL), 1, PER_WRITER);
    finish_and_read();
    CHECK_EQUAL(found.count, PER_WRITER);
    check_events();
}

TEST(a_request_larger_than_a_batch_passes)
{
    create(PIPELINE_BUDGET);
    start();
    void *request;
    REQUIRE(stream_defer_record(open_stream(0, NULL), schema, 0, ORIGIN, 8 << 20, &request));
    memcpy(memset(request, 1, 8 << 20), "deep", 5);
    finish_and_read();
    REQUIRE(found.count == 1);
    CHECK_TEXT(leaf(&found.items[0]), "deep");
}

TEST(times_and_durations_on_a_device_clock_come_out_in_nanoseconds)
{
    create(PIPELINE_BUDGET);
    start();
    skopa_stream *stream = open_stream(0, "device");
    CHECK(stream->add(stream, schema, 0, 5));
    stream->synchronize(stream, 100, ORIGIN + 5000);
    stream->synchronize(stream, 200, ORIGIN + 9000);
    stream->add(stream, schema, 0, 125)[DURATION].u = 50;
    finish_and_read();
    REQUIRE(found.count == 1);
    CHECK_EQUAL(found.items[0].header.time, 6000);
    CHECK_EQUAL(found.items[0].values[DURATION].u, 2000);
    CHECK_EQUAL(lost, 1);
    CHECK_CONTAINS(loss_reason, "before it synchronized");
}

TEST(an_older_form_of_a_schema_shares_its_table_with_later_fields_missing)
{
    REQUIRE_OK(pipeline = pipeline_create(ORIGIN, NULL, PIPELINE_BUDGET, &error), &error);
    skopa_schema older = events;
    older.field_count--;
    skopa_schema_id older_id = pipeline_define_schema(pipeline, &older, &error);
    schema = pipeline_define_schema(pipeline, &events, &error);
    REQUIRE_OK(older_id && schema, &error);
    CHECK_EQUAL(pipeline_define_schema(pipeline, &older, &error), older_id);
    older.shape = SKOPA_SHAPE_INSTANT;
    CHECK(!pipeline_define_schema(pipeline, &older, &error));
    CHECK_TEXT(error.what, "schema events already exists with other fields");
    start();
    skopa_stream *stream = open_stream(0, NULL);
    stream->add(stream, older_id, 0, ORIGIN)[NUMBER].u = 1;
    stream->add(stream, schema, 0, ORIGIN)[EXTRA].u = 2;
    finish_and_read();
    REQUIRE(found.count == 2);
    CHECK_EQUAL(found.items[0].header.schema, found.items[1].header.schema);
    CHECK(found.items[0].values[EXTRA].u == SKOPA_MISSING_UNSIGNED);
    CHECK_EQUAL(found.items[1].values[EXTRA].u, 2);
}

static void check_refused(skopa_field field, const char *name, const char *message)
{
    skopa_field pair[] = {fields[LABEL], field};
    skopa_schema bad = SKOPA_SCHEMA(name, SKOPA_SHAPE_COUNTER, pair);
    CHECK(!pipeline_define_schema(pipeline, &bad, &error));
    CHECK_CONTAINS(error.what, message);
}

TEST(a_schema_that_breaks_a_rule_is_refused_with_the_rule)
{
    create(PIPELINE_BUDGET);
    skopa_field value = {"value", NULL, SKOPA_TYPE_REAL, SKOPA_ROLE_VALUE, 0};
    check_refused(value, "../escape", "cannot name a schema");
    check_refused(fields[NUMBER], "bad", "is a counter with no field in the VALUE role");
    check_refused(fields[LABEL], "bad", "field 2 of schema bad has the name of an earlier field");
    value.type = SKOPA_TYPE_STRING;
    check_refused(value, "bad", "has a role that does not fit its type");
    pipeline_destroy(pipeline);
}

TEST(ids_that_a_stream_never_gave_do_no_harm)
{
    create(PIPELINE_BUDGET);
    start();
    skopa_stream *stream = open_stream(0, NULL);
    CHECK(!stream->add(stream, 999, 0, ORIGIN));
    skopa_value *values = stream->add(stream, schema, 12345, 0);
    values[LABEL].u = values[STACK].u = UINT64_C(1) << 40;
    stream->fact(stream, "mode", "careless");
    finish_and_read();
    REQUIRE(found.count == 1);
    CHECK_EQUAL(found.items[0].header.track, 0);
    CHECK_EQUAL(found.items[0].values[LABEL].u | found.items[0].values[STACK].u, 0);
    CHECK_CONTAINS(loss_reason, "never defined");
    CHECK_TEXT(catalog->find_fact(catalog, "tester.mode"), "careless");
}

TEST(a_failing_write_ends_the_recording_and_keeps_what_was_written)
{
    create(2 * BATCH_SIZE);
    signal(SIGXFSZ, SIG_IGN);
    struct rlimit limit;
    REQUIRE(getrlimit(RLIMIT_FSIZE, &limit) == 0);
    limit.rlim_cur = 3 << 20;
    REQUIRE(setrlimit(RLIMIT_FSIZE, &limit) == 0);
    start();
    pipeline_wait_until(pipeline, UINT64_MAX);
    skopa_stream *stream = open_stream(0, NULL);
    for (uint64_t seed = 1; pipeline_is_sound(pipeline);)
        stream->add(stream, schema, 0, ORIGIN)[NUMBER].u = test_random(&seed);
    CHECK(!pipeline_finish(pipeline, &error));
    CHECK_TEXT(error.what, "cannot write capture: file too large");
    read_capture();
    CHECK(found.count > 100000);
    CHECK_TEXT(catalog->find_fact(catalog, "complete"), "0");
}

TEST(names_that_find_no_room_are_not_taken_for_a_lack_of_memory)
{
    pipeline = pipeline_create(0, NULL, BATCH_SIZE, &error);
    REQUIRE_OK(pipeline, &error);
    for (int i = 0; i < 10000 && pipeline_is_sound(pipeline); i++)
        (void)skopa_stream_text(pipeline_own_stream(pipeline), test_format("%01000d", i));
    CHECK(!pipeline_finish(pipeline, &error));
    CHECK_CONTAINS(error.what, "names came faster than they could be written");
    pipeline_destroy(pipeline);
}
