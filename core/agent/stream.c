/* A skopa_stream inside the program. Its strings, tracks and stacks are interned in the arena, so
 * no definition travels in a ring, where it could be dropped. */
#include "agent.h"

#include "../base/sized.h"

#include <skopa/ext/channels.h>

struct agent_stream {
    skopa_stream api;
    const skopa_outlet *outlet;
    bool shared; /* it writes to the double buffer */
    skopa_ring ring;
    /* The message that is begun and not committed yet. */
    void *body;
    size_t body_size;
    enum reserved_tag tag;
    uint32_t image; /* that began it */
};

static struct agent_stream *stream_of(skopa_stream *api)
{
    return (struct agent_stream *)api;
}

static void commit(skopa_stream *api)
{
    struct agent_stream *stream = stream_of(api);
    /* After a fork it is the parent's to commit. */
    if (stream->body && stream->image != current_image())
        stream->ring.pending = 0;
    else if (stream->body && stream->shared)
        skopa_double_buffer_commit(stream->body, RESERVED_TAG(stream->tag), stream->body_size);
    else if (stream->body)
        skopa_ring_commit(&stream->ring, RESERVED_TAG(stream->tag), stream->body_size);
    stream->body = NULL;
}

static void *begin(skopa_stream *api, enum reserved_tag tag, size_t size)
{
    struct agent_stream *stream = stream_of(api);
    commit(api);
    stream->tag = tag;
    stream->body_size = size;
    stream->body = stream->shared ? shared_begin(stream->outlet, size)
                                  : skopa_ring_begin(stream->outlet, &stream->ring, size);
    stream->image = current_image();
    return stream->body;
}

static void send(skopa_stream *api, enum reserved_tag tag, const void *body, size_t size)
{
    void *room = begin(api, tag, size);
    if (room)
        memcpy(room, body, size);
    commit(api);
}

static skopa_value *add_record(skopa_stream *api, skopa_schema_id schema, skopa_track_id track,
                               uint64_t time)
{
    /* An unknown schema goes as a bare header, for skopa to count. */
    unsigned count = schema <= SKOPA_MAX_SCHEMAS ? connection.directory->field_counts[schema] : 0;
    size_t size = skopa_record_size(count ? count - 1 : 0);
    skopa_record *record = begin(api, TAG_RECORD, size);
    if (!record)
        return NULL;
    *record = (skopa_record){(uint16_t)size, schema, track, time};
    return count ? memset(record + 1, 0, size - sizeof *record) : NULL;
}

static skopa_string_id intern_string(skopa_stream *api, const char *bytes, size_t length)
{
    return bytes ? names_intern(stream_of(api)->outlet, bytes, strnlen(bytes, length)) : 0;
}

static skopa_track_id intern_track(skopa_stream *api, const skopa_track_info *given)
{
    skopa_track_info copy;
    const skopa_track_info *info = sized_view(&copy, sizeof copy, given);
    struct interned_track track = {
        .number = info->number, .kind = info->kind, .parent = info->parent};
    track.name = skopa_stream_text(api, info->name);
    track.command = skopa_stream_text(api, info->command);
    return names_intern(stream_of(api)->outlet, &track, sizeof track);
}

static skopa_stack_id intern_stack(skopa_stream *api, skopa_stack_id caller,
                                   const skopa_frame_info *given)
{
    skopa_frame_info copy;
    const skopa_frame_info *frame = sized_view(&copy, sizeof copy, given);
    struct interned_stack stack = {
        .address = frame->address, .caller = caller, .line = frame->line, .flags = frame->flags};
    stack.function = skopa_stream_text(api, frame->function);
    stack.symbol = skopa_stream_text(api, frame->symbol);
    stack.module = skopa_stream_text(api, frame->module);
    stack.build_id = skopa_stream_text(api, frame->build_id);
    stack.file = skopa_stream_text(api, frame->file);
    return names_intern(stream_of(api)->outlet, &stack, sizeof stack);
}

static void lose(skopa_stream *api, uint64_t count, uint64_t from, uint64_t to, const char *reason)
{
    struct loss_message loss = {count, from, to, skopa_stream_text(api, reason)};
    send(api, TAG_LOSS, &loss, offsetof(struct loss_message, reason) + sizeof loss.reason);
}

static void set_fact(skopa_stream *api, const char *key, const char *value)
{
    uint32_t ids[] = {skopa_stream_text(api, key), skopa_stream_text(api, value)};
    send(api, TAG_FACT, ids, sizeof ids);
}

static void synchronize(skopa_stream *api, uint64_t ticks, uint64_t time)
{
    uint64_t pair[] = {ticks, time};
    send(api, TAG_SYNC, pair, sizeof pair);
}

static bool is_congested(skopa_stream *api)
{
    struct agent_stream *stream = stream_of(api);
    return !stream->shared && ring_is_congested(stream->outlet, &stream->ring);
}

skopa_stream *agent_stream_open(const skopa_outlet *api)
{
    int saved_errno = errno;
    struct agent_stream *stream = calloc(1, sizeof *stream);
    errno = saved_errno;
    if (!stream)
        return NULL;
    stream->api = (skopa_stream){.size = sizeof stream->api,
                                 .add = add_record,
                                 .string = intern_string,
                                 .track = intern_track,
                                 .stack = intern_stack,
                                 .lose = lose,
                                 .fact = set_fact,
                                 .synchronize = synchronize,
                                 .congested = is_congested,
                                 .flush = commit};
    stream->outlet = api;
    stream->shared = outlet_of(api)->entry->kind == SKOPA_CHANNEL_DOUBLE_BUFFERS;
    ring_detach(&stream->ring);
    return &stream->api;
}

void agent_stream_close(skopa_stream *api)
{
    if (!api)
        return;
    commit(api);
    ring_close(stream_of(api)->outlet, &stream_of(api)->ring);
    free(api);
}
