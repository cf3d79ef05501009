/* The pprof exporter: a gzipped Profile message, with a sample for each thread and stack. Field
 * numbers are those of pprof's profile.proto. */
#include "digest.h"
#include "locations.h"
#include "protobuf.h"
#include "table/escape.h"

#include <skopa/util/file.h>

#define ZLIB_CONST
#include <zlib.h>

#define OUTPUT "profile.pb.gz"
#define WRITE_SIZE 65536

enum {
    PROFILE_SAMPLE_TYPE = 1,
    PROFILE_SAMPLE = 2,
    PROFILE_TIME = 9,
    PROFILE_DURATION = 10,
    PROFILE_PERIOD_TYPE = 11,
    PROFILE_PERIOD = 12,
    PROFILE_COMMENT = 13,
    PROFILE_DEFAULT_SAMPLE_TYPE = 14
};
enum { VALUE_TYPE_NAME = 1, VALUE_TYPE_UNIT = 2 };
enum { SAMPLE_LOCATIONS = 1, SAMPLE_VALUES = 2, SAMPLE_LABEL = 3 };
enum { LABEL_KEY = 1, LABEL_TEXT = 2, LABEL_NUMBER = 3, LABEL_UNIT = 4 };

struct writing {
    const struct digest *digest;
    struct locations locations;
    /* The message being made. It waits here, since what it refers to is appended meanwhile. */
    skopa_buffer message;
    z_stream stream;
    int file;
};

static bool compress_pending(struct writing *writing, int mode, skopa_error *error)
{
    skopa_buffer *pending = &writing->locations.out;
    z_stream *stream = &writing->stream;
    if (pending->failed || writing->message.failed)
        return skopa_fail_memory(error);
    stream->next_in = (const Bytef *)pending->data;
    stream->avail_in = (uInt)pending->size;
    pending->size = 0;
    bool good;
    do {
        Bytef block[16384];
        stream->next_out = block;
        stream->avail_out = sizeof block;
        (void)deflate(stream, mode); /* it cannot fail on a stream that was set up */
        stream->next_out = NULL;
        good = skopa_file_write(writing->file, writing->digest->host->path, block,
                                sizeof block - stream->avail_out, error);
    } while (good && stream->avail_out == 0);
    return good;
}

static void add_string(struct writing *writing, skopa_buffer *to, uint32_t field, const char *text)
{
    protobuf_add_varint(to, field, locations_string(&writing->locations, text));
}

static void end_message(struct writing *writing, uint32_t field)
{
    skopa_buffer *out = &writing->locations.out;
    size_t start = protobuf_open(out, field);
    skopa_buffer_append(out, writing->message.data, writing->message.size);
    protobuf_close(out, start);
    writing->message.size = 0;
}

static void add_value_type(struct writing *writing, uint32_t field, const char *name,
                           const char *unit)
{
    add_string(writing, &writing->message, VALUE_TYPE_NAME, name);
    add_string(writing, &writing->message, VALUE_TYPE_UNIT, unit);
    end_message(writing, field);
}

static bool has_waits(const struct writing *writing)
{
    return writing->digest->totals.sums[ACTIVITY_WAITING].count > 0;
}

/* pprof prints comments as they are. */
static void add_comment(struct writing *writing, const char *text)
{
    skopa_buffer escaped = {0};
    escape_terminal(&escaped, text);
    add_string(writing, &writing->locations.out, PROFILE_COMMENT, skopa_buffer_text(&escaped));
    writing->locations.out.failed |= escaped.failed;
    skopa_buffer_free(&escaped);
}

static void add_comments(struct writing *writing)
{
    const skopa_catalog *catalog = writing->locations.catalog;
    const char *command = catalog->find_fact(catalog, "command");
    if (command)
        add_comment(writing, command);
    skopa_buffer caveats = {0};
    digest_add_caveats(writing->digest, &caveats);
    char *text = skopa_buffer_take(&caveats);
    writing->locations.out.failed |= !text;
    for (char *rest = text, *line; (line = strsep(&rest, "\n")) && rest;)
        add_comment(writing, line);
    free(text);
}

/* The sample types are the same in every profile, or pprof would refuse to compare two. */
static void add_header(struct writing *writing)
{
    const struct profile *profile = &writing->digest->profile;
    skopa_buffer *out = &writing->locations.out;
    add_value_type(writing, PROFILE_SAMPLE_TYPE, "samples", "count");
    add_value_type(writing, PROFILE_SAMPLE_TYPE, "cpu", "nanoseconds");
    add_value_type(writing, PROFILE_SAMPLE_TYPE, "waiting", "nanoseconds");
    add_value_type(writing, PROFILE_PERIOD_TYPE, "cpu", "nanoseconds");
    bool only_waits = has_waits(writing) && profile->samples.count == 0;
    add_string(writing, out, PROFILE_DEFAULT_SAMPLE_TYPE, only_waits ? "waiting" : "cpu");
    if (profile->samples.count > 0)
        protobuf_add_varint(out, PROFILE_PERIOD, profile->samples.weight / profile->samples.count);
    uint64_t from = profile->window.is_set ? profile->window.from : 0;
    uint64_t start;
    if (facts_number(profile->catalog, "start_unix_ns", &start))
        protobuf_add_varint(out, PROFILE_TIME, start + from);
    uint64_t end = 0;
    (void)facts_number(profile->catalog, "duration_ns", &end);
    if (profile->window.is_set && profile->window.to < end)
        end = profile->window.to;
    if (end > from)
        protobuf_add_varint(out, PROFILE_DURATION, end - from);
    add_comments(writing);
}

/* Adds nothing for a text of NULL or a number of 0, which mean that it is not known. */
static void add_label(struct writing *writing, const char *key, const char *text, int32_t number)
{
    if (!text && number <= 0)
        return;
    size_t label = protobuf_open(&writing->message, SAMPLE_LABEL);
    add_string(writing, &writing->message, LABEL_KEY, key);
    if (text)
        add_string(writing, &writing->message, LABEL_TEXT, text);
    else
        protobuf_add_varint(&writing->message, LABEL_NUMBER, (uint64_t)number);
    protobuf_close(&writing->message, label);
}

/* pprof drops a number of 0 that has no unit, and its filters never take digits for text. */
static void add_rank_labels(struct writing *writing, uint32_t id)
{
    const skopa_catalog *catalog = writing->locations.catalog;
    size_t label = protobuf_open(&writing->message, SAMPLE_LABEL);
    add_string(writing, &writing->message, LABEL_KEY, "rank");
    protobuf_add_varint(&writing->message, LABEL_NUMBER, catalog->rank(catalog, id)->number);
    add_string(writing, &writing->message, LABEL_UNIT, "count");
    protobuf_close(&writing->message, label);
    add_label(writing, "host", catalog->find_rank_fact(catalog, id, "host"), 0);
}

static void end_sample(struct writing *writing, enum activity activity, struct tally tally)
{
    bool is_cpu = activity == ACTIVITY_CPU;
    uint64_t weight = tally.weight < INT64_MAX ? tally.weight : INT64_MAX;
    size_t values = protobuf_open(&writing->message, SAMPLE_VALUES);
    skopa_buffer_add_varint(&writing->message, is_cpu ? tally.count : 0);
    skopa_buffer_add_varint(&writing->message, is_cpu ? weight : 0);
    skopa_buffer_add_varint(&writing->message, is_cpu ? 0 : weight);
    protobuf_close(&writing->message, values);
    end_message(writing, PROFILE_SAMPLE);
}

static void add_sample(struct writing *writing, const struct stack_total *total)
{
    struct locations *locations = &writing->locations;
    const skopa_catalog *catalog = locations->catalog;
    skopa_buffer *message = &writing->message;
    size_t list = protobuf_open(message, SAMPLE_LOCATIONS);
    for (skopa_stack_id stack = total->stack; stack;)
        skopa_buffer_add_varint(message, locations_next(locations, &stack));
    const skopa_stack *leaf = catalog->stack(catalog, total->stack);
    if (!leaf || leaf->status == SKOPA_STACK_CUT)
        skopa_buffer_add_varint(message, locations_named(locations, leaf ? "[cut]" : "[no stack]"));
    protobuf_close(message, list);

    const struct digest *digest = writing->digest;
    const skopa_track *track = catalog->track(catalog, total->track);
    add_label(writing, "process", digest_task_name(digest, total->track, SKOPA_TRACK_PROCESS), 0);
    add_label(writing, "thread", digest_task_name(digest, total->track, SKOPA_TRACK_THREAD), 0);
    add_label(writing, "pid", NULL, track ? track->pid : 0);
    add_label(writing, "tid", NULL, track ? track->tid : 0);
    if (track && track->rank)
        add_rank_labels(writing, track->rank);
    add_label(writing, "reason", catalog->string(catalog, total->reason), 0);
    end_sample(writing, total->activity, total->tally);
}

/* CPU time that belongs to no stack. With it, pprof's shares are those of skopa's report. */
static void add_remainder(struct writing *writing, const char *name, uint64_t nanoseconds)
{
    if (nanoseconds == 0)
        return;
    protobuf_add_varint(&writing->message, SAMPLE_LOCATIONS,
                        locations_named(&writing->locations, name));
    end_sample(writing, ACTIVITY_CPU, (struct tally){nanoseconds, 0});
}

static bool write_messages(struct writing *writing, skopa_error *error)
{
    const struct digest *digest = writing->digest;
    add_header(writing);
    for (size_t i = 0; i < stack_totals_count(&digest->totals); i++) {
        add_sample(writing, stack_totals_get(&digest->totals, i));
        if (writing->locations.out.size >= WRITE_SIZE &&
            !compress_pending(writing, Z_NO_FLUSH, error))
            return false;
    }
    struct cpu_time time = profile_cpu_time(&digest->profile);
    add_remainder(writing, "[kernel]", time.kernel);
    add_remainder(writing, "[unsampled]", time.unsampled);
    return compress_pending(writing, Z_FINISH, error);
}

static bool write_profile(const struct digest *digest, int file, skopa_error *error)
{
    enum { WITH_GZIP_HEADER = 16, MEMORY_LEVEL = 8 };
    struct writing writing = {.digest = digest, .file = file};
    if (deflateInit2(&writing.stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED,
                     MAX_WBITS + WITH_GZIP_HEADER, MEMORY_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK)
        return skopa_fail_memory(error);
    writing.locations = locations_make(digest->host->catalog);
    bool good = write_messages(&writing, error);
    if (!has_waits(&writing))
        digest_warn_if_empty(digest, ACTIVITY_CPU);
    digest_tell_if_joined(digest);
    (void)deflateEnd(&writing.stream);
    locations_free(&writing.locations);
    skopa_buffer_free(&writing.message);
    return good;
}

static void *create(const skopa_export_host *host, skopa_error *error)
{
    return digest_create(host, write_profile, error);
}

static const skopa_exporter exporter =
    DIGEST_EXPORTER(OUTPUT, create, digest_consume, digest_destroy);

const skopa_plugin skopa_plugin_entry = SKOPA_EXPORTER_PLUGIN(
    "pprof", SKOPA_VERSION, "CPU and waiting stacks for pprof", SKOPA_NO_OPTIONS, &exporter);
