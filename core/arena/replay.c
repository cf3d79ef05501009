/* The messages that skopa reads itself: a process's introduction, and the calls that a module made
 * on its stream, which are made again here on the channel's. */
#include "arena/channel.h"

#include "pipeline/pipeline.h"

#include <unistd.h>

static bool replay_process(struct channel *channel, const struct source *source,
                           const struct process_message *message, size_t size)
{
    if (size < sizeof *message || message->size > size - sizeof *message)
        return false;
    if (source->outdated)
        return true;
    skopa_buffer arguments = {0};
    skopa_buffer command = {0};
    skopa_buffer_append(&arguments, message->arguments, message->size);
    const char *first = skopa_buffer_text(&arguments);
    for (size_t at = 0; at < arguments.size; at += strlen(first + at) + 1) {
        skopa_buffer_add_text(&command, at ? " " : "");
        skopa_buffer_add_shell_word(&command, first + at);
    }
    if (sizeof *message + message->size == INTRODUCTION_SIZE)
        skopa_buffer_add_text(&command, " ...");
    /* A process is named after its main thread; another thread's name says nothing of it. */
    const char *slash = strrchr(first, '/');
    const char *name = source->api.tid == source->api.pid ? source->name
                       : slash                            ? slash + 1
                                                          : first;
    skopa_track_info process = {.size = sizeof process,
                                .kind = SKOPA_TRACK_PROCESS,
                                .number = (uint64_t)source->api.pid,
                                .name = *name ? name : NULL,
                                .command = command.size ? skopa_buffer_text(&command) : NULL};
    /* The program's own parent is the recorder, which is no part of the profile. */
    process.parent_pid = message->parent_pid == getpid() ? 0 : message->parent_pid;
    (void)channel->api.stream->track(channel->api.stream, &process);
    skopa_buffer_free(&arguments);
    skopa_buffer_free(&command);
    return true;
}

static uint32_t narrow(uint64_t id)
{
    return id <= UINT32_MAX ? (uint32_t)id : 0;
}

static bool replay_record(struct channel *channel, const struct source *source,
                          const skopa_record *record, size_t size)
{
    if (size < sizeof *record)
        return false;
    skopa_stream *stream = channel->api.stream;
    const skopa_schema *schema =
        pipeline_schema(channel->owner->services->pipeline, record->schema);
    uint32_t count = schema ? schema->field_count : 0;
    if (size != skopa_record_size(count))
        return false;
    /* Translated first: a definition may not come between `add` and the filling of its values. */
    skopa_value values[SKOPA_MAX_FIELDS];
    for (uint32_t i = 0; i < count; i++) {
        values[i] = skopa_record_values(record)[i];
        if (schema->fields[i].type == SKOPA_TYPE_STRING)
            values[i].u = names_string(&channel->api, narrow(values[i].u));
        else if (schema->fields[i].type == SKOPA_TYPE_STACK)
            values[i].u = names_stack(channel, narrow(values[i].u));
    }
    skopa_track_id track = record->track ? names_track(channel, record->track) : source->api.track;
    skopa_value *added = stream->add(stream, record->schema, track, record->time);
    if (added)
        memcpy(added, values, count * sizeof *values);
    if (channel->has_device_clock)
        channel->drained = record->time;
    return true;
}

static bool replay_fact(struct channel *channel, const uint32_t ids[2])
{
    const char *text = names_text(&channel->api, ids[0], NULL);
    char key[SKOPA_MAX_NAME + 1];
    (void)snprintf(key, sizeof key, "%s", text ? text : "");
    if (*key)
        channel->api.stream->fact(channel->api.stream, key,
                                  names_text(&channel->api, ids[1], NULL));
    return true;
}

bool replay_message(struct channel *channel, struct source *source, uint32_t tag, const void *body,
                    size_t size)
{
    skopa_stream *stream = channel->api.stream;
    const struct loss_message *loss = body;
    const uint64_t *pair = body;
    switch (tag - SKOPA_FIRST_RESERVED_TAG) {
    case TAG_PROCESS:
        return replay_process(channel, source, body, size);
    case TAG_RECORD:
        return replay_record(channel, source, body, size);
    case TAG_FACT:
        return size == 2 * sizeof(uint32_t) && replay_fact(channel, body);
    case TAG_LOSS:
        if (size == sizeof *loss)
            stream->lose(stream, loss->count, loss->from, loss->to,
                         names_text(&channel->api, loss->reason, NULL));
        return size == sizeof *loss;
    case TAG_SYNC:
        if (size == 2 * sizeof *pair && channel->has_device_clock)
            stream->synchronize(stream, pair[0], pair[1]);
        return size == 2 * sizeof *pair;
    default:
        return false;
    }
}
