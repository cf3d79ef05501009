/* The writing end of the pipeline. Each stream interns for itself, so that an id is known at once
 * and no table is shared between threads. Records may be refused; definitions may not. */
#include "pipeline/stream.h"

#include "pipeline/resolver.h"
#include "pipeline/timeline.h"

#include "base/sized.h"

struct track_key {
    uint64_t number;
    uint32_t kind;
    skopa_track_id parent;
    uint64_t name;
};

static struct stream *stream_of(skopa_stream *api)
{
    return (struct stream *)api;
}

static uint32_t mark_broken(struct stream *stream)
{
    /* Sequentially consistent: pairs with the load in pipeline_is_sound, which the store thread
     * makes before each batch, so that it uses no id sent after this. */
    atomic_store(stream->broken, true);
    return 0;
}

static inline void *add_item(struct stream *stream, enum item_kind kind, size_t body_size,
                             enum urgency urgency)
{
    size_t size = item_size(body_size);
    struct item *item =
        size <= UINT32_MAX ? producer_reserve(stream->producer, size, urgency) : NULL;
    if (!item) {
        if (urgency == MUST_KEEP) {
            stream->is_swamped |= !stream->producer->lacks_memory;
            mark_broken(stream);
        }
        return NULL;
    }
    if (item_is_request(kind))
        stream->producer->filling->has_requests = true;
    *item = (struct item){(uint32_t)size, (uint16_t)kind, stream->index};
    return item + 1;
}

static void send(struct stream *stream, enum item_kind kind, const void *body, size_t size)
{
    void *room = add_item(stream, kind, size, MUST_KEEP);
    if (room)
        memcpy(room, body, size);
}

void stream_send(skopa_stream *api, enum item_kind kind, const void *body, size_t size)
{
    send(stream_of(api), kind, body, size);
}

static skopa_value *refuse(struct refusals *refusals, uint64_t time)
{
    if (refusals->count++ == 0)
        refusals->from = refusals->to = time;
    refusals->from = time < refusals->from ? time : refusals->from;
    refusals->to = time > refusals->to ? time : refusals->to;
    return NULL;
}

static inline skopa_value *add_record_item(struct stream *stream, enum item_kind kind,
                                           skopa_record header, size_t extra)
{
    const struct registry_entry *entry = registry_find(stream->registry, header.schema);
    if (!entry)
        return refuse(&stream->no_schema, header.time);
    header.size = (uint16_t)skopa_record_size(entry->schema->field_count);
    skopa_record *record = add_item(stream, kind, header.size + extra, MAY_DROP);
    if (!record)
        return refuse(stream->producer->lacks_memory ? &stream->no_memory : &stream->no_room,
                      header.time);
    *record = header;
    return memset(record + 1, 0, header.size - sizeof header);
}

__attribute__((noinline)) static skopa_value *
add_any_record(skopa_stream *api, skopa_schema_id schema, skopa_track_id track, uint64_t time)
{
    return add_record_item(stream_of(api), ITEM_RECORD, (skopa_record){0, schema, track, time}, 0);
}

/* A short record that fits the batch takes no call, not even to memset. */
static skopa_value *add_record(skopa_stream *api, skopa_schema_id schema, skopa_track_id track,
                               uint64_t time)
{
    struct stream *stream = stream_of(api);
    const struct registry_entry *entry = registry_find(stream->registry, schema);
    if (!entry || entry->schema->field_count > BATCH_SLACK / sizeof(skopa_value))
        return add_any_record(api, schema, track, time);
    size_t size = skopa_record_size(entry->schema->field_count);
    struct item *item = producer_try_reserve(stream->producer, sizeof *item + size);
    if (!item)
        return add_any_record(api, schema, track, time);
    *item = (struct item){(uint32_t)(sizeof *item + size), ITEM_RECORD, stream->index};
    skopa_record *record = (void *)(item + 1);
    *record = (skopa_record){(uint16_t)size, schema, track, time};
    return memset(record + 1, 0, BATCH_SLACK);
}

skopa_value *stream_defer_record(skopa_stream *stream, skopa_schema_id schema, skopa_track_id track,
                                 uint64_t time, size_t size, void **request)
{
    skopa_value *values =
        add_record_item(stream_of(stream), ITEM_DEFERRED, (skopa_record){0, schema, track, time},
                        sizeof(struct item_payload) + size);
    if (values) {
        skopa_record *record = (skopa_record *)(void *)values - 1;
        struct item_payload *payload = (void *)((char *)record + record->size);
        payload->size = size;
        *request = payload->bytes;
    }
    return values;
}

void *stream_defer(skopa_stream *stream, size_t size)
{
    struct item_payload *payload =
        add_item(stream_of(stream), ITEM_REQUEST, sizeof *payload + size, MUST_KEEP);
    if (!payload)
        return NULL;
    payload->size = size;
    return payload->bytes;
}

/* Its key is shorter than any of intern_stack's, with which it shares the numbering. */
skopa_stack_id stream_defer_stack(skopa_stream *stream, uint32_t key, const void *request,
                                  size_t size)
{
    struct stream *own = stream_of(stream);
    skopa_stack_id id = skopa_map_intern(&own->stacks, &key, sizeof key, NULL);
    struct item_payload *payload =
        id ? add_item(own, ITEM_DEFERRED_STACK, sizeof *payload + size, MUST_KEEP) : NULL;
    if (!payload)
        return mark_broken(own);
    payload->size = size;
    memcpy(payload->bytes, request, size);
    return id;
}

skopa_stack_id stream_find_deferred_stack(skopa_stream *stream, uint32_t key)
{
    return skopa_map_find(&stream_of(stream)->stacks, &key, sizeof key);
}

static skopa_string_id intern_string(skopa_stream *api, const char *bytes, size_t length)
{
    struct stream *stream = stream_of(api);
    if (!bytes)
        return 0;
    length = strnlen(bytes, length < SKOPA_MAX_STRING ? length : SKOPA_MAX_STRING);
    bool added;
    uint32_t id = skopa_map_intern(&stream->strings, bytes, length, &added);
    if (added)
        send(stream, ITEM_STRING, skopa_map_key(&stream->strings, id), length + 1);
    return id ? id : mark_broken(stream);
}

static skopa_track_id intern_track(skopa_stream *api, const skopa_track_info *given)
{
    struct stream *stream = stream_of(api);
    skopa_track_info info;
    sized_copy(&info, sizeof info, given);
    struct item_track item = {.number = info.number,
                              .parent = info.kind == SKOPA_TRACK_PROCESS ? 0 : info.parent,
                              .kind = info.kind,
                              .flags = info.flags,
                              .parent_pid = info.parent_pid};
    item.name = skopa_stream_text(api, info.name);
    item.command = skopa_stream_text(api, info.command);
    bool is_task = info.kind == SKOPA_TRACK_PROCESS || info.kind == SKOPA_TRACK_THREAD;
    struct track_key key = {item.number, item.kind, item.parent, is_task ? 0 : item.name};
    skopa_track_id *id = skopa_map_put(&stream->tracks, &key, sizeof key, NULL);
    if (!id)
        return mark_broken(stream);
    if (*id == 0 || (info.flags & SKOPA_TRACK_BORN))
        *id = ++stream->track_count;
    else if (!(is_task && item.name) && !item.command && !item.parent_pid)
        return *id;
    item.id = *id;
    send(stream, ITEM_TRACK, &item, sizeof item);
    return item.id;
}

static skopa_stack_id intern_stack(skopa_stream *api, skopa_stack_id caller,
                                   const skopa_frame_info *given)
{
    struct stream *stream = stream_of(api);
    skopa_frame_info frame;
    sized_copy(&frame, sizeof frame, given);
    struct item_stack item = {
        .address = frame.address, .caller = caller, .line = frame.line, .flags = frame.flags};
    item.function = skopa_stream_text(api, frame.function);
    item.symbol = skopa_stream_text(api, frame.symbol);
    item.module = skopa_stream_text(api, frame.module);
    item.build_id = skopa_stream_text(api, frame.build_id);
    item.file = skopa_stream_text(api, frame.file);
    bool added;
    uint32_t id = skopa_map_intern(&stream->stacks, &item, sizeof item, &added);
    if (added)
        send(stream, ITEM_STACK, &item, sizeof item);
    return id ? id : mark_broken(stream);
}

static void lose(skopa_stream *api, uint64_t count, uint64_t from, uint64_t to, const char *reason)
{
    if (count == 0)
        return;
    struct item_loss item = {count, from, to, skopa_stream_text(api, reason)};
    send(stream_of(api), ITEM_LOSS, &item, sizeof item);
}

static void set_fact(skopa_stream *api, const char *key, const char *value)
{
    struct stream *stream = stream_of(api);
    if (!key || !value)
        return;
    size_t size = strlen(stream->source) + 1 + strlen(key) + 1 + strlen(value) + 1;
    char *text = add_item(stream, ITEM_FACT, size, MUST_KEEP);
    if (!text)
        return;
    if (*stream->source)
        text = stpcpy(stpcpy(text, stream->source), ".");
    (void)stpcpy(stpcpy(text, key) + 1, value);
}

static void synchronize(skopa_stream *api, uint64_t ticks, uint64_t time)
{
    struct clock_pair pair = {ticks, time};
    send(stream_of(api), ITEM_SYNC, &pair, sizeof pair);
}

static bool is_congested(skopa_stream *api)
{
    return producer_is_congested(stream_of(api)->producer);
}

static bool is_overwhelmed(skopa_stream *api)
{
    return producer_is_overwhelmed(stream_of(api)->producer);
}

void stream_give_priority(skopa_stream *api)
{
    api->congested = is_overwhelmed;
}

static void report(struct stream *stream, struct refusals *refusals, const char *reason)
{
    lose(&stream->api, refusals->count, refusals->from, refusals->to, reason);
    refusals->count = 0;
}

void stream_report_refusals(struct stream *stream)
{
    report(stream, &stream->no_room, "skopa could not unwind, name or write records fast enough");
    report(stream, &stream->no_memory, "skopa ran out of memory");
    report(stream, &stream->no_schema, "the plugin used a schema that it never defined");
}

static void flush(skopa_stream *api)
{
    struct stream *stream = stream_of(api);
    /* While the pipeline is full, a report would open a batch beyond the budget, and records would
     * follow it there. */
    if (!producer_is_congested(stream->producer))
        stream_report_refusals(stream);
    producer_offer(stream->producer);
}

void stream_notice(struct stream *stream, const char *source, const char *subject,
                   const skopa_error *notice)
{
    struct item_notice item;
    item.source = skopa_stream_text(&stream->api, source);
    item.subject = skopa_stream_text(&stream->api, subject ? subject : "");
    item.what = intern_string(&stream->api, notice->what, sizeof notice->what - 1);
    item.remedy = intern_string(&stream->api, notice->remedy, sizeof notice->remedy - 1);
    send(stream, ITEM_NOTICE, &item, sizeof item);
}

void stream_open(struct stream *stream, const struct item_open *item)
{
    stream->api = (skopa_stream){.size = sizeof stream->api,
                                 .add = add_record,
                                 .string = intern_string,
                                 .track = intern_track,
                                 .stack = intern_stack,
                                 .lose = lose,
                                 .fact = set_fact,
                                 .synchronize = synchronize,
                                 .congested = is_congested,
                                 .flush = flush};
    stream->tracks.value_size = sizeof(skopa_track_id);
    send(stream, ITEM_OPEN, item, sizeof *item);
}

void stream_free(struct stream *stream)
{
    skopa_map_free(&stream->strings);
    skopa_map_free(&stream->tracks);
    skopa_map_free(&stream->stacks);
}
