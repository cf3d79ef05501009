/* Captures written and read back: whole, cropped, cut short and damaged. */
#include "capture/reader.h"
#include "capture/writer.h"
#include "process.h"

#include <math.h>
#include <sys/stat.h>

#define CHUNKS 4
#define PER_CHUNK 10

enum { NAME, DURATION, OFFSET, RATIO, STACK, FIELDS };

static const skopa_field fields[FIELDS] = {
    {"name", NULL, SKOPA_TYPE_STRING, SKOPA_ROLE_NAME, 0},
    {"duration_ns", "ns", SKOPA_TYPE_UNSIGNED, SKOPA_ROLE_DURATION, 0},
    {"offset", "bytes", SKOPA_TYPE_SIGNED, SKOPA_ROLE_NONE, 0},
    {"ratio", NULL, SKOPA_TYPE_REAL, SKOPA_ROLE_NONE, 0},
    {"stack", NULL, SKOPA_TYPE_STACK, SKOPA_ROLE_STACK, 0},
};
static const skopa_schema steps = SKOPA_SCHEMA("steps", SKOPA_SHAPE_SLICE, fields);

struct step {
    skopa_record header;
    skopa_value values[FIELDS];
};

/* What a reading found. The reader stays open for its catalog. */
struct reading {
    struct reader *reader;
    const skopa_catalog *catalog;
    struct step steps[CHUNKS * PER_CHUNK];
    size_t count;
    enum read_result result;
    skopa_error error;
};

static skopa_track_id add_track(struct encoder *encoder, uint32_t kind, skopa_track_id parent,
                                uint64_t number, uint32_t flags, const char *name)
{
    skopa_track_info info = {sizeof info, kind, parent, flags, number, name, NULL, 0};
    return encoder_track(encoder, &info);
}

/* Step N starts at 100 N, lasts 150, and is named after N in every way. */
static void add_step(struct encoder *encoder, unsigned number)
{
    const char *name = test_format("step %u", number);
    skopa_frame_info frame = {.size = sizeof frame, .function = "main", .module = "/bin/app"};
    skopa_stack_id stack = encoder_stack(encoder, 0, encoder_frame(encoder, &frame), number % 3);
    frame.function = name;
    frame.line = number;
    skopa_track_id process = add_track(encoder, SKOPA_TRACK_PROCESS, 0, 7, 0, "app");
    struct step step = {{sizeof step, 9, 0, UINT64_C(100) * number}, {{0}}};
    step.header.track = add_track(encoder, SKOPA_TRACK_THREAD, process, 100 + number, 0, name);
    step.values[NAME].u = encoder_string(encoder, name);
    step.values[DURATION].u = 150;
    step.values[OFFSET].i = number % 2 ? INT64_MIN + number : INT64_MAX - number;
    step.values[RATIO].real = number ? 1.0 / number : NAN;
    step.values[STACK].u = encoder_stack(encoder, stack, encoder_frame(encoder, &frame), 0);
    encoder_record(encoder, &steps, &step.header);
}

static size_t file_size(const char *path)
{
    struct stat status;
    REQUIRE(stat(path, &status) == 0);
    return (size_t)status.st_size;
}

/* Writes the file "capture", and notes where each data chunk ends. */
static void write_steps(size_t ends[CHUNKS])
{
    skopa_error error;
    struct capture_writer *writer = capture_writer_create("capture", &error);
    REQUIRE_OK(writer, &error);
    for (unsigned chunk = 0; chunk < CHUNKS; chunk++) {
        for (unsigned i = 0; i < PER_CHUNK; i++)
            add_step(capture_writer_encoder(writer), chunk * PER_CHUNK + i);
        REQUIRE_OK(capture_writer_flush(writer, &error), &error);
        ends[chunk] = file_size("capture");
    }
    encoder_fact(capture_writer_encoder(writer), "complete", "1");
    REQUIRE_OK(capture_writer_finish(writer, &error), &error);
    capture_writer_destroy(writer);
}

static void read_on(struct reading *reading)
{
    skopa_batch batch;
    while ((reading->result = reader_next(reading->reader, &batch, &reading->error)) ==
           READ_BATCH) {
        for (uint32_t i = 0; i < batch.count; i++) {
            REQUIRE(reading->count < (size_t)CHUNKS * PER_CHUNK);
            memcpy(&reading->steps[reading->count++], batch.records[i], sizeof(struct step));
        }
    }
}

static struct reading read_steps(const char *path, struct read_options options)
{
    struct reading reading = {0};
    reading.reader = reader_open(path, &options, &reading.error);
    REQUIRE_OK(reading.reader, &reading.error);
    reading.catalog = reader_catalog(reading.reader);
    read_on(&reading);
    return reading;
}

static const char *fact(const struct reading *reading, const char *key)
{
    return reading->catalog->find_fact(reading->catalog, key);
}

static void check_step(const skopa_catalog *catalog, const struct step *step)
{
    unsigned number = (unsigned)(step->header.time / 100);
    char name[32];
    snprintf(name, sizeof name, "step %u", number);
    CHECK_TEXT(catalog->string(catalog, (uint32_t)step->values[NAME].u), name);
    CHECK_EQUAL(step->values[OFFSET].i, number % 2 ? INT64_MIN + number : INT64_MAX - number);
    CHECK(number ? step->values[RATIO].real == 1.0 / number : isnan(step->values[RATIO].real));
    CHECK_EQUAL(catalog->track(catalog, step->header.track)->tid, 100 + number);
    CHECK_EQUAL(catalog->track(catalog, step->header.track)->pid, 7);
    const skopa_stack *stack = catalog->stack(catalog, (uint32_t)step->values[STACK].u);
    CHECK_EQUAL(stack->depth, 2);
    CHECK_EQUAL(stack->status, number % 3);
    CHECK_TEXT(catalog->string(catalog, catalog->frame(catalog, stack->frame)->module), "app");
    CHECK_TEXT(catalog->string(catalog, catalog->frame(catalog, stack->frame)->function), name);
    CHECK_EQUAL(catalog->frame(catalog, stack->frame)->line, number);
}

TEST(every_type_of_value_and_definition_comes_back)
{
    size_t ends[CHUNKS];
    write_steps(ends);
    struct reading reading = read_steps("capture", (struct read_options){0});
    const skopa_catalog *catalog = reading.catalog;
    CHECK_EQUAL(reading.count, CHUNKS * PER_CHUNK);
    for (size_t i = 0; i < reading.count; i++) {
        const struct step *step = &reading.steps[i];
        CHECK_EQUAL(step->header.time, 100 * i);
        check_step(catalog, step);
    }
    CHECK_TEXT(catalog->schema(catalog, 9)->fields[OFFSET].unit, "bytes");
    CHECK_TEXT(fact(&reading, "complete"), "1");
    CHECK_EQUAL(catalog->count(catalog, SKOPA_CATALOG_NOTICES), 0);
    reader_close(reading.reader);
}

TEST(the_zstd_tool_accepts_a_capture)
{
    process_needs("zstd");
    size_t ends[CHUNKS];
    write_steps(ends);
    CHECK_EQUAL(RUN("zstd", "-t", "capture").status, 0);
}

TEST(a_window_keeps_the_slices_that_overlap_it)
{
    size_t ends[CHUNKS];
    write_steps(ends);
    struct reading reading = read_steps("capture", (struct read_options){.from = 950, .to = 1200});
    CHECK_EQUAL(reading.count, 3);
    CHECK_EQUAL(reading.steps[0].header.time, 900);
    CHECK_TEXT(fact(&reading, "window_to_ns"), "1200");
    reader_close(reading.reader);
}

/* The copies lie between the last data chunk and the end. */
static size_t find_end_chunk(const char *bytes, const size_t ends[CHUNKS])
{
    struct chunk_header copies;
    REQUIRE(chunk_header_decode((const unsigned char *)bytes + ends[CHUNKS - 1], &copies));
    CHECK_EQUAL(copies.kind, CHUNK_COPIES);
    return ends[CHUNKS - 1] + CHUNK_HEADER_SIZE + copies.packed_size;
}

static void check_ending(const struct reading *reading, size_t unread)
{
    CHECK_TEXT(fact(reading, "complete"), "0");
    const char *what = reading->catalog->notice(reading->catalog, 1)->what;
    if (unread)
        CHECK_CONTAINS(what, test_format("its last %zu bytes cannot be read", unread));
    else
        CHECK_LACKS(what, "cannot be read");
}

TEST(a_capture_cut_at_any_byte_gives_its_whole_chunks_and_says_so)
{
    size_t ends[CHUNKS];
    size_t size;
    write_steps(ends);
    const char *bytes = test_read_file("capture", &size);
    const size_t end = find_end_chunk(bytes, ends);
    for (size_t cut = 0, whole = 0; cut < size; cut++) {
        whole += whole < CHUNKS && cut == ends[whole];
        test_write_bytes("cut", bytes, cut);
        struct reading reading = read_steps("cut", (struct read_options){0});
        CHECK_EQUAL(reading.result, whole ? READ_END : READ_FAILED);
        CHECK_EQUAL(reading.count, whole * PER_CHUNK);
        if (whole)
            check_ending(&reading, cut - (cut >= end ? end : ends[whole - 1]));
        else if (cut >= CHUNK_SIGNATURE_SIZE)
            CHECK_CONTAINS(reading.error.what, "is cut short or damaged");
        reader_close(reading.reader);
    }
}

TEST(a_bad_byte_costs_one_chunk_and_changes_no_other_record)
{
    size_t ends[CHUNKS];
    size_t size;
    write_steps(ends);
    const char *original = test_read_file("capture", &size);
    char *bytes = test_keep(malloc(size));
    for (size_t at = 0; at < ends[CHUNKS - 1]; at++) {
        memcpy(bytes, original, size);
        bytes[at] = (char)~bytes[at];
        test_write_bytes("damaged", bytes, size);
        struct reading reading = read_steps("damaged", (struct read_options){0});
        CHECK_EQUAL(reading.count, (CHUNKS - 1) * PER_CHUNK);
        for (size_t i = 0; i < reading.count; i++)
            check_step(reading.catalog, &reading.steps[i]);
        CHECK_TEXT(fact(&reading, "complete"), "0");
        CHECK_CONTAINS(reading.catalog->notice(reading.catalog, 1)->what, "1 of its 5 chunks");
        reader_close(reading.reader);
    }
}

TEST(a_bad_byte_costs_nothing_in_the_copies_and_in_the_end_is_not_taken_for_a_kill)
{
    size_t ends[CHUNKS];
    size_t size;
    write_steps(ends);
    const char *original = test_read_file("capture", &size);
    char *bytes = test_keep(malloc(size));
    const size_t end = find_end_chunk(original, ends);
    for (size_t at = ends[CHUNKS - 1]; at < size; at++) {
        memcpy(bytes, original, size);
        bytes[at] = (char)~bytes[at];
        test_write_bytes("damaged", bytes, size);
        struct reading reading = read_steps("damaged", (struct read_options){0});
        CHECK_EQUAL(reading.count, CHUNKS * PER_CHUNK);
        if (at < end)
            CHECK_TEXT(fact(&reading, "complete"), "1");
        else
            check_ending(&reading, size - end);
        reader_close(reading.reader);
    }
}

static void check_refusal(const char *path, const char *message)
{
    struct reading reading = read_steps(path, (struct read_options){0});
    CHECK_EQUAL(reading.result, READ_FAILED);
    CHECK_CONTAINS(reading.error.what, message);
    reader_close(reading.reader);
}

TEST(other_files_are_refused_as_what_they_are)
{
    test_write_file("empty", "");
    check_refusal("empty", "empty is empty");
    check_refusal("/bin/sh", "is not a skopa capture");
    size_t ends[CHUNKS];
    write_steps(ends);
    SUCCEED(RUN("sh", "-c", "cat capture capture > twice"));
    check_refusal("twice", "holds more than one capture");
}

TEST(a_follower_waits_at_a_half_written_chunk)
{
    size_t ends[CHUNKS];
    write_steps(ends);
    size_t half = (ends[0] + ends[1]) / 2;
    test_write_bytes("growing", test_read_file("capture", NULL), half);
    struct reading reading = read_steps("growing", (struct read_options){.follow = true});
    CHECK_EQUAL(reading.result, READ_WAITING);
    CHECK_EQUAL(reading.count, PER_CHUNK);
    SUCCEED(RUN("sh", "-c", test_format("tail -c +%zu capture >> growing", half + 1)));
    reader_stop_following(reading.reader);
    read_on(&reading);
    CHECK_EQUAL(reading.count, CHUNKS * PER_CHUNK);
    CHECK_TEXT(fact(&reading, "complete"), "1");
    reader_close(reading.reader);
}

TEST(resuming_drops_a_torn_chunk_and_adds_an_end)
{
    size_t ends[CHUNKS];
    write_steps(ends);
    test_write_bytes("torn", test_read_file("capture", NULL), ends[2] - 5);
    skopa_error error;
    struct capture_writer *writer = capture_writer_resume("torn", &error);
    REQUIRE_OK(writer, &error);
    encoder_number_fact(capture_writer_encoder(writer), "exit_status", 43);
    REQUIRE_OK(capture_writer_finish(writer, &error), &error);
    capture_writer_destroy(writer);
    struct reading reading = read_steps("torn", (struct read_options){0});
    CHECK_EQUAL(reading.count, 2 * PER_CHUNK);
    CHECK_TEXT(fact(&reading, "exit_status"), "43");
    CHECK_EQUAL(reading.catalog->count(reading.catalog, SKOPA_CATALOG_NOTICES), 0);
    reader_close(reading.reader);
}

TEST(a_reused_pid_gets_a_new_track_but_a_late_birth_does_not)
{
    struct encoder *encoder = encoder_create();
    REQUIRE(encoder);
    skopa_track_id used = add_track(encoder, SKOPA_TRACK_PROCESS, 0, 7, 0, NULL);
    CHECK_EQUAL(add_track(encoder, SKOPA_TRACK_PROCESS, 0, 7, SKOPA_TRACK_BORN, "sh"), used);
    CHECK_EQUAL(add_track(encoder, SKOPA_TRACK_PROCESS, 0, 7, 0, "make"), used);
    skopa_track_id reborn = add_track(encoder, SKOPA_TRACK_PROCESS, 0, 7, SKOPA_TRACK_BORN, "cc");
    CHECK(reborn != used);
    CHECK_EQUAL(add_track(encoder, SKOPA_TRACK_PROCESS, 0, 7, 0, NULL), reborn);
    encoder_destroy(encoder);
}
