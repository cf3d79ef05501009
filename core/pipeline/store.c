/* The last stage of the pipeline. An id that its stream never gave becomes 0, so a plugin's mistake
 * cannot put a wrong name on a record or spoil the capture. */
#include "pipeline/store.h"

#include "base/schema.h"
#include "pipeline/timeline.h"

#include <skopa/schemas.h>

/* A stream's id N is at index N - 1. */
typedef SKOPA_ARRAY(uint32_t) id_table;

struct stream_ids {
    const char *source;
    id_table strings;
    id_table tracks;
    id_table stacks;
    struct timeline timeline;
    uint64_t untimed; /* records that came before the stream's first pair of times */
};

struct any_record {
    skopa_record header;
    skopa_value values[SKOPA_MAX_FIELDS];
};

static uint32_t translate(const id_table *table, uint64_t id)
{
    return id >= 1 && id <= table->count ? table->items[id - 1] : 0;
}

static void remember(struct store *store, id_table *table, size_t id, uint32_t capture_id)
{
    uint32_t *slot = SKOPA_ARRAY_REACH(table, id - 1);
    if (slot)
        *slot = capture_id;
    else
        encoder_fail(store->encoder);
}

static const char *text(struct store *store, const struct stream_ids *stream, skopa_string_id id)
{
    return encoder_text(store->encoder, translate(&stream->strings, id));
}

static bool has_times(const struct stream_ids *stream)
{
    return stream->timeline.ticks_per_second == 0 || stream->timeline.pairs.count > 0;
}

static uint64_t run_time(const struct store *store, const struct stream_ids *stream, uint64_t ticks)
{
    uint64_t time = has_times(stream) ? timeline_convert(&stream->timeline, ticks) : 0;
    return time > store->origin ? time - store->origin : 0;
}

/* `start` is the run time of `ticks`. */
static uint64_t run_duration(const struct store *store, const struct stream_ids *stream,
                             uint64_t ticks, uint64_t duration, uint64_t start)
{
    uint64_t end = run_time(store, stream, duration <= ~ticks ? ticks + duration : UINT64_MAX);
    return end > start ? end - start : 0;
}

static void store_record(struct store *store, struct stream_ids *stream, const skopa_record *record,
                         const struct item_payload *trace)
{
    const struct registry_entry *entry = registry_find(store->registry, record->schema);
    const skopa_schema *schema = registry_find(store->registry, entry->stored_as)->schema;
    if (!has_times(stream) && schema->shape != SKOPA_SHAPE_METADATA) {
        stream->untimed++;
        return;
    }
    struct any_record stored;
    stored.header = (skopa_record){.schema = entry->stored_as,
                                   .track = translate(&stream->tracks, record->track),
                                   .time = run_time(store, stream, record->time)};
    for (uint32_t i = 0; i < schema->field_count; i++) {
        const skopa_field *field = &schema->fields[i];
        skopa_value value = i < entry->schema->field_count ? skopa_record_values(record)[i]
                                                           : schema_missing_value(field);
        if (field->type == SKOPA_TYPE_STRING)
            value.u = translate(&stream->strings, value.u);
        else if (field->role == SKOPA_ROLE_STACK && trace)
            value.u = store->resolver->name(store->resolver->self, trace->bytes, trace->size,
                                            store->encoder);
        else if (field->type == SKOPA_TYPE_STACK)
            value.u = translate(&stream->stacks, value.u);
        else if (field->role == SKOPA_ROLE_DURATION && !skopa_value_is_missing(field, value))
            value.u = run_duration(store, stream, record->time, value.u, stored.header.time);
        stored.values[i] = value;
    }
    encoder_record(store->encoder, schema, &stored.header);
}

static void store_track(struct store *store, struct stream_ids *stream,
                        const struct item_track *track)
{
    bool known_kind = track->kind >= SKOPA_TRACK_PROCESS && track->kind <= SKOPA_TRACK_GROUP;
    skopa_track_info info = {.size = sizeof info,
                             .kind = known_kind ? track->kind : SKOPA_TRACK_GROUP,
                             .parent = translate(&stream->tracks, track->parent),
                             .flags = track->flags,
                             .number = track->number,
                             .name = text(store, stream, track->name),
                             .command = text(store, stream, track->command),
                             .parent_pid = track->parent_pid};
    remember(store, &stream->tracks, track->id, encoder_track(store->encoder, &info));
}

static void store_stack(struct store *store, struct stream_ids *stream,
                        const struct item_stack *stack)
{
    skopa_frame_info frame = {.size = sizeof frame,
                              .flags = stack->flags,
                              .function = text(store, stream, stack->function),
                              .symbol = text(store, stream, stack->symbol),
                              .module = text(store, stream, stack->module),
                              .build_id = text(store, stream, stack->build_id),
                              .file = text(store, stream, stack->file),
                              .address = stack->address,
                              .line = stack->line};
    skopa_stack_id id = encoder_stack(store->encoder, translate(&stream->stacks, stack->caller),
                                      encoder_frame(store->encoder, &frame), SKOPA_STACK_COMPLETE);
    remember(store, &stream->stacks, stream->stacks.count + 1, id);
}

static void store_loss(struct store *store, const struct stream_ids *stream,
                       const struct item_loss *loss, const char *reason)
{
    struct any_record record = {
        .header = {.schema = store->loss_schema, .time = run_time(store, stream, loss->from)}};
    uint64_t end = run_time(store, stream, loss->to);
    record.values[SKOPA_LOSS_SOURCE].u = encoder_string(store->encoder, stream->source);
    record.values[SKOPA_LOSS_COUNT].u = loss->count;
    record.values[SKOPA_LOSS_REASON].u = encoder_string(store->encoder, reason);
    record.values[SKOPA_LOSS_DURATION].u = end > record.header.time ? end - record.header.time : 0;
    encoder_record(store->encoder, skopa_schema_losses(), &record.header);
}

static void store_notice(struct store *store, const struct stream_ids *stream,
                         const struct item_notice *item)
{
    const char *source = text(store, stream, item->source);
    const char *what = text(store, stream, item->what);
    const char *remedy = text(store, stream, item->remedy);
    if (!source || !what || !remedy)
        return;
    skopa_error notice;
    skopa_fail(&notice, SKOPA_OK, "%s", what);
    skopa_advise(&notice, "%s", remedy);
    encoder_notice(store->encoder, source, &notice);
}

void store_item(struct store *store, const struct item *item)
{
    const void *body = item + 1;
    struct stream_ids *stream = SKOPA_ARRAY_REACH(&store->streams, item->stream);
    if (!stream) {
        encoder_fail(store->encoder);
        return;
    }
    switch (item->kind) {
    case ITEM_OPEN:
        stream->source = ((const struct item_open *)body)->source;
        stream->timeline.ticks_per_second = ((const struct item_open *)body)->ticks_per_second;
        break;
    case ITEM_RECORD:
    case ITEM_DEFERRED:
        store_record(store, stream, body,
                     item->kind == ITEM_DEFERRED ? item_payload_after(body) : NULL);
        break;
    case ITEM_STRING:
        remember(store, &stream->strings, stream->strings.count + 1,
                 encoder_string(store->encoder, body));
        break;
    case ITEM_TRACK:
        store_track(store, stream, body);
        break;
    case ITEM_STACK:
        store_stack(store, stream, body);
        break;
    case ITEM_LOSS:
        store_loss(store, stream, body,
                   text(store, stream, ((const struct item_loss *)body)->reason));
        break;
    case ITEM_SYNC:
        if (!timeline_add(&stream->timeline, *(const struct clock_pair *)body))
            encoder_fail(store->encoder);
        break;
    case ITEM_FACT:
        encoder_fact(store->encoder, body, strchr(body, '\0') + 1);
        break;
    case ITEM_NOTICE:
        store_notice(store, stream, body);
        break;
    default:
        break;
    }
}

void store_finish(struct store *store)
{
    for (size_t i = 0; i < store->streams.count; i++) {
        const struct stream_ids *stream = &store->streams.items[i];
        if (stream->untimed > 0)
            store_loss(store, stream, &(struct item_loss){.count = stream->untimed},
                       "the plugin wrote them before it synchronized its clock");
    }
}

void store_free(struct store *store)
{
    for (size_t i = 0; i < store->streams.count; i++) {
        struct stream_ids *stream = &store->streams.items[i];
        SKOPA_ARRAY_FREE(&stream->strings);
        SKOPA_ARRAY_FREE(&stream->tracks);
        SKOPA_ARRAY_FREE(&stream->stacks);
        SKOPA_ARRAY_FREE(&stream->timeline.pairs);
    }
    SKOPA_ARRAY_FREE(&store->streams);
}
