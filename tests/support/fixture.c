/* Captures with known content. */
#include "fixture.h"

#include <skopa/omissions.h>

#include <sys/stat.h>

struct fixture *fixture_begin(const char *folder)
{
    skopa_error error;
    struct fixture *fixture = test_keep(calloc(1, sizeof *fixture));
    REQUIRE(mkdir(folder, 0777) == 0 || errno == EEXIST);
    fixture->writer = capture_writer_create(test_format("%s/" CAPTURE_FILE_NAME, folder), &error);
    REQUIRE_OK(fixture->writer, &error);
    fixture->encoder = capture_writer_encoder(fixture->writer);
    return fixture;
}

struct fixture *fixture_begin_rank(const char *job, uint32_t rank, uint32_t count, uint64_t start)
{
    REQUIRE(mkdir(job, 0755) == 0 || errno == EEXIST);
    struct fixture *fixture = fixture_begin(test_format("%s/rank-%u", job, rank));
    encoder_number_fact(fixture->encoder, "rank", rank);
    encoder_number_fact(fixture->encoder, "rank_count", count);
    encoder_number_fact(fixture->encoder, "start_unix_ns", FIXTURE_EPOCH + start);
    encoder_fact(fixture->encoder, "host", "node");
    return fixture;
}

void fixture_flush(struct fixture *fixture)
{
    skopa_error error;
    REQUIRE_OK(capture_writer_flush(fixture->writer, &error), &error);
}

static void release(struct fixture *fixture)
{
    capture_writer_destroy(fixture->writer);
    skopa_map_free(&fixture->schemas);
}

void fixture_finish(struct fixture *fixture)
{
    skopa_error error;
    encoder_fact(fixture->encoder, "complete", "1");
    REQUIRE_OK(capture_writer_finish(fixture->writer, &error), &error);
    release(fixture);
}

void fixture_abandon(struct fixture *fixture)
{
    fixture_flush(fixture);
    release(fixture);
}

skopa_track_id fixture_process(struct fixture *fixture, int32_t pid, int32_t parent_pid,
                               const char *name, const char *command)
{
    skopa_track_info info = {.size = sizeof info,
                             .kind = SKOPA_TRACK_PROCESS,
                             .number = (uint64_t)pid,
                             .name = name,
                             .command = command,
                             .parent_pid = parent_pid};
    return encoder_track(fixture->encoder, &info);
}

skopa_track_id fixture_track(struct fixture *fixture, enum skopa_track_kind kind,
                             skopa_track_id parent, uint64_t number, const char *name)
{
    skopa_track_info info = {sizeof info, kind, parent, 0, number, name, NULL, 0};
    return encoder_track(fixture->encoder, &info);
}

skopa_track_id fixture_thread(struct fixture *fixture, int32_t pid, int32_t tid, const char *name)
{
    skopa_track_id process = fixture_process(fixture, pid, 0, NULL, NULL);
    return fixture_track(fixture, SKOPA_TRACK_THREAD, process, (uint64_t)tid, name);
}

static uint32_t add_frame(struct fixture *fixture, char *text)
{
    skopa_frame_info frame = {.size = sizeof frame, .module = "/opt/app", .file = "app.c"};
    if (strchr(text, '!'))
        frame.module = strsep(&text, "!");
    size_t length = strlen(text);
    if (length > 0 && text[length - 1] == '~') {
        text[--length] = '\0';
        frame.flags = SKOPA_FRAME_INLINED;
    }
    frame.function = text;
    frame.line = (uint32_t)length;
    frame.address = 16 * length;
    return encoder_frame(fixture->encoder, &frame);
}

skopa_stack_id fixture_stack(struct fixture *fixture, const char *frames,
                             enum skopa_stack_status status)
{
    char *copy = strdup(frames);
    REQUIRE(copy);
    skopa_stack_id stack = 0;
    for (char *rest = copy; rest;)
        stack =
            encoder_stack(fixture->encoder, stack, add_frame(fixture, strsep(&rest, ";")), status);
    free(copy);
    return stack;
}

skopa_value fixture_text(struct fixture *fixture, const char *text)
{
    return (skopa_value){encoder_string(fixture->encoder, text)};
}

void fixture_record(struct fixture *fixture, const skopa_schema *schema, skopa_track_id track,
                    uint64_t time, const skopa_value *values)
{
    uint32_t id = skopa_map_intern(&fixture->schemas, schema->name, strlen(schema->name), NULL);
    REQUIRE(id != 0 && id <= SKOPA_MAX_SCHEMAS);
    struct {
        skopa_record header;
        skopa_value values[SKOPA_MAX_FIELDS];
    } record;
    record.header = (skopa_record){(uint16_t)skopa_record_size(schema->field_count),
                                   (skopa_schema_id)id, track, time};
    for (uint32_t i = 0; i < schema->field_count; i++)
        record.values[i] = values[i];
    encoder_record(fixture->encoder, schema, &record.header);
    if (encoder_pending(fixture->encoder) >= CHUNK_TARGET_SIZE)
        fixture_flush(fixture);
}

void fixture_sample(struct fixture *fixture, skopa_track_id thread, uint64_t time,
                    const char *frames, uint64_t weight)
{
    skopa_stack_id stack = fixture_stack(fixture, frames, SKOPA_STACK_COMPLETE);
    fixture_record(fixture, skopa_schema_samples(), thread, time,
                   FIXTURE_VALUES({stack}, {weight}, {SKOPA_MISSING_UNSIGNED}));
}

void fixture_cpu_time(struct fixture *fixture, uint64_t time, uint64_t duration, uint64_t used)
{
    fixture_record(fixture, skopa_schema_cpu_time(), 0, time,
                   FIXTURE_VALUES({duration}, {used}, {0}));
}

void fixture_event(struct fixture *fixture, const char *name, const char *unit, const char *reason,
                   const char *note)
{
    fixture_record(fixture, skopa_schema_counter_events(), 0, 0,
                   FIXTURE_VALUES(fixture_text(fixture, name), fixture_text(fixture, unit),
                                  fixture_text(fixture, reason), fixture_text(fixture, note), {0}));
}

void fixture_reading(struct fixture *fixture, const char *name, uint64_t time, uint64_t duration,
                     uint64_t value, uint64_t enabled, uint64_t running)
{
    fixture_record(fixture, skopa_schema_counter_readings(), 0, time,
                   FIXTURE_VALUES(fixture_text(fixture, name), {duration}, {value}, {0}, {enabled},
                                  {running}, {0}));
}

void fixture_loss(struct fixture *fixture, uint64_t time, const char *source, uint64_t count,
                  const char *reason, const char *subject)
{
    fixture_record(fixture, skopa_schema_losses(), 0, time,
                   FIXTURE_VALUES(fixture_text(fixture, source), {count},
                                  fixture_text(fixture, reason), {0},
                                  fixture_text(fixture, subject)));
}

void fixture_omission(struct fixture *fixture, const char *subject, const char *cause)
{
    fixture_record(fixture, skopa_schema_omissions(), 0, 0,
                   FIXTURE_VALUES(fixture_text(fixture, subject), fixture_text(fixture, cause)));
}
