/* The filter, fed by hand with times of the test's choosing. CI also runs these under
 * ThreadSanitizer. */
#include "agent/switchboard.h"
#include "base/clock.h"
#include "capture/reader.h"
#include "harness.h"
#include "pipeline/filter.h"
#include "pipeline/pipeline.h"
#include "pipeline/stream.h"

#include <skopa/schemas.h>

#include <pthread.h>

#define PID 7
#define WRITERS 3
#define PER_WRITER 20000

enum { NUMBER, DURATION, UNSELECTED };

static const skopa_field fields[] = {
    {"number", NULL, SKOPA_TYPE_UNSIGNED, SKOPA_ROLE_NONE, 0},
    {"duration_ns", "ns", SKOPA_TYPE_UNSIGNED, SKOPA_ROLE_DURATION, SKOPA_FIELD_OPTIONAL},
    {"unselected_ns", "ns", SKOPA_TYPE_UNSIGNED, SKOPA_ROLE_UNSELECTED, 0},
};
static const skopa_schema events = SKOPA_SCHEMA("events", SKOPA_SHAPE_SLICE, fields);

static skopa_error error;
static struct pipeline *pipeline;
static struct capture_writer *writer;
static skopa_stream *transitions;
static skopa_schema_id schema;

static skopa_stream *open_stream(uint32_t flags)
{
    skopa_stream_info info = {sizeof info, flags, NULL, 0, NULL};
    skopa_stream *stream = pipeline_open_stream(pipeline, "vendor", &info, &error);
    REQUIRE_OK(stream, &error);
    return stream;
}

static void start(void)
{
    REQUIRE_OK(pipeline = pipeline_create(0, NULL, PIPELINE_BUDGET, &error), &error);
    REQUIRE_OK(schema = pipeline_define_schema(pipeline, &events, &error), &error);
    struct item_selection item = {.scope = SCOPE_THREAD, .has_regions = true, .is_open = true};
    item.schema = pipeline_define_schema(pipeline, skopa_schema_selection(), &error);
    transitions = open_stream(0);
    stream_send(transitions, ITEM_SELECTION, &item, sizeof item);
    REQUIRE_OK(writer = capture_writer_create("capture", &error), &error);
    REQUIRE_OK(pipeline_start(pipeline, writer, &error), &error);
    pipeline_flush(pipeline);
}

static void pass(enum transition kind, uint32_t value, uint64_t time)
{
    struct item_transition item = {time, value, (uint16_t)kind, true};
    stream_send(transitions, ITEM_TRANSITION, &item, sizeof item);
}

static void advance(uint64_t watermark)
{
    stream_send(transitions, ITEM_WATERMARK, &watermark, sizeof watermark);
    pipeline_flush(pipeline);
}

/* Thread 0 is the run as a whole. */
static void add(skopa_stream *stream, uint64_t number, int32_t tid, uint64_t time,
                uint64_t duration)
{
    skopa_value *values =
        stream->add(stream, schema, tid ? skopa_stream_thread(stream, PID, tid) : 0, time);
    REQUIRE(values);
    values[NUMBER].u = number;
    values[DURATION].u = duration;
}

/* "NUMBER:UNSELECTED " for each event in the capture. */
static const char *read_back(void)
{
    struct reader *reader = reader_open("capture", &(struct read_options){0}, &error);
    REQUIRE_OK(reader, &error);
    skopa_buffer text = {0};
    for (skopa_batch batch; reader_next(reader, &batch, &error) == READ_BATCH;) {
        for (uint32_t i = 0; i < batch.count; i++) {
            const skopa_value *values = skopa_record_values(batch.records[i]);
            if (batch.records[i]->size == skopa_record_size(events.field_count))
                skopa_buffer_printf(&text, "%u:%u ", (unsigned)values[NUMBER].u,
                                    (unsigned)values[UNSELECTED].u);
        }
    }
    reader_close(reader);
    return test_keep(skopa_buffer_take(&text));
}

static const char *finish(void)
{
    REQUIRE_OK(pipeline_finish(pipeline, &error), &error);
    REQUIRE_OK(capture_writer_finish(writer, &error), &error);
    pipeline_destroy(pipeline);
    capture_writer_destroy(writer);
    return read_back();
}

static void add_cases(skopa_stream *stream)
{
    add(stream, 1, 8, 99, 0);
    add(stream, 2, 8, 100, 0);
    add(stream, 3, 8, 200, 0);
    add(stream, 4, 9, 120, 0);
    add(stream, 5, 0, 250, 0);
    add(stream, 6, 0, 0, 100);
    add(stream, 7, 0, 100, 200);
    add(stream, 8, 0, 60, 100);
    add(stream, 9, 9, 50, 100);
    add(stream, 10, 9, 50, 101);
    add(stream, 11, 8, 10, SKOPA_MISSING_UNSIGNED);
}

TEST(records_are_judged_alike_before_and_after_their_transitions)
{
    for (int records_first = 0; records_first < 2; records_first++) {
        start();
        skopa_stream *stream = open_stream(0);
        if (records_first)
            add_cases(stream);
        pipeline_flush(pipeline);
        pass(TRANSITION_ENTER, 9, 150);
        pass(TRANSITION_LEAVE, 9, 300);
        pass(TRANSITION_ENTER, 8, 100);
        pass(TRANSITION_LEAVE, 8, 200);
        advance(1000);
        if (!records_first)
            add_cases(stream);
        CHECK_TEXT(finish(), "2:0 5:0 7:0 8:40 10:50 11:790 ");
        REQUIRE(remove("capture") == 0);
    }
}

TEST(a_preselected_stream_keeps_everything)
{
    start();
    add(open_stream(SKOPA_STREAM_PRESELECTED), 1, 8, 50, 10);
    add(open_stream(0), 2, 8, 50, 10);
    advance(1000);
    CHECK_TEXT(finish(), "1:0 ");
}

TEST(a_turn_that_was_overtaken_changes_nothing)
{
    start();
    pass(TRANSITION_ENTER, 8, 0);
    pass(TRANSITION_TURN, 2, 100);
    pass(TRANSITION_TURN, 1, 101);
    pass(TRANSITION_TURN, 3, 300);
    advance(1000);
    skopa_stream *stream = open_stream(0);
    add(stream, 1, 8, 200, 0);
    add(stream, 2, 8, 400, 0);
    CHECK_TEXT(finish(), "1:0 ");
}

TEST(a_record_reaches_the_file_even_if_no_watermark_follows)
{
    start();
    pass(TRANSITION_ENTER, 8, 0);
    advance(10);
    add(open_stream(0), 1, 8, 50, 0);
    pipeline_flush(pipeline);
    for (int tries = 0; tries < 600 && (tries < 2 || !*read_back()); tries++)
        usleep(100000);
    CHECK_TEXT(read_back(), "1:0 ");
    CHECK_TEXT(finish(), "1:0 ");
}

static void *write_events(void *stream)
{
    for (uint64_t time = 0; time < PER_WRITER; time++)
        add(stream, time % 4, 8, time, 0);
    ((skopa_stream *)stream)->flush(stream);
    return NULL;
}

TEST(a_collectors_own_threads_are_filtered_too)
{
    start();
    for (uint64_t time = 0; time < PER_WRITER; time += 4) {
        pass(TRANSITION_ENTER, 8, time + 1);
        pass(TRANSITION_LEAVE, 8, time + 2);
    }
    advance(PER_WRITER);
    pthread_t threads[WRITERS];
    for (int i = 0; i < WRITERS; i++)
        REQUIRE(pthread_create(&threads[i], NULL, write_events,
                               open_stream(SKOPA_STREAM_OWN_THREAD)) == 0);
    for (int i = 0; i < WRITERS; i++) {
        advance(PER_WRITER + (uint64_t)i);
        REQUIRE(pthread_join(threads[i], NULL) == 0);
    }
    const char *kept = finish();
    CHECK_EQUAL(strlen(kept), WRITERS * PER_WRITER / 4 * strlen("1:0 "));
    CHECK(!strpbrk(kept, "23") && !strstr(kept, "0:"));
}

TEST(a_history_answers_in_any_order_as_a_plain_table_does)
{
    enum { LENGTH = 2000 };
    static uint64_t on_before[LENGTH + 1];
    struct history history = {0};
    uint64_t seed = 1;
    for (uint64_t time = 0; time < LENGTH; time++) {
        bool on = test_random(&seed) % 3 == 0;
        REQUIRE(history_set(&history, time, on));
        on_before[time + 1] = on_before[time] + on;
    }
    unsigned wrong = 0;
    for (int i = 0; i < 20000; i++) {
        uint64_t from = test_random(&seed) % LENGTH;
        uint64_t to = from + test_random(&seed) % (i % 2 ? 20 : LENGTH) % (LENGTH + 1 - from);
        wrong += history_amount(&history, from, to) != on_before[to] - on_before[from];
    }
    CHECK_EQUAL(wrong, 0);
    SKOPA_ARRAY_FREE(&history.spans);
}

TEST(millions_of_visits_take_bounded_memory_and_old_ones_are_not_guessed_at)
{
    const uint64_t visits = 3000000;
    struct encoder *encoder = encoder_create();
    REQUIRE(encoder);
    struct filter filter;
    /* With a start beyond them all, no interval is written. */
    filter_activate(
        &filter,
        &(struct item_selection){.start = UINT64_MAX, .has_regions = true, .is_open = true},
        encoder, 0);
    size_t most = 0;
    for (uint64_t time = 0; time < visits * 10; time += 10) {
        filter_add(&filter, &(struct item_transition){time + 2, 8, TRANSITION_ENTER, true});
        filter_add(&filter, &(struct item_transition){time + 5, 8, TRANSITION_LEAVE, true});
        if (time % 100000 == 99990)
            filter_advance(&filter, &(struct timeline){0}, time + 9);
        most = filter.selected.spans.count > most ? filter.selected.spans.count : most;
    }
    CHECK_BETWEEN(most, 100000, 600000);
    CHECK_EQUAL(history_amount(&filter.selected, 0, visits * 10), visits * 3);
    struct task task = {PID, 8};
    uint64_t recent = (visits - 100000) * 10;
    CHECK_EQUAL(filter_judge(&filter, task, recent + 2, recent + 3), VERDICT_KEEP);
    CHECK_EQUAL(filter_judge(&filter, task, recent + 5, recent + 6), VERDICT_OUTSIDE);
    CHECK_EQUAL(filter_judge(&filter, task, 57, 58), VERDICT_FORGOTTEN);
    CHECK_EQUAL(filter_judge(&filter, task, 0, recent), VERDICT_KEEP);
    filter_free(&filter);
    encoder_destroy(encoder);
}
