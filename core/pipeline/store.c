/* The last stage of the pipeline. */
#include "pipeline/store.h"

#include "base/schema.h"
#include "pipeline/convert.h"

#include <skopa/schemas.h>

struct stream_ids {
    const char *source;
    const char *subject;
    struct converter converter;
    SKOPA_ARRAY(struct task) tasks; /* of the tracks */
    bool is_preselected;
    bool uses_counter;
    uint64_t forgotten; /* records that came too late to be judged */
    uint64_t untimed;   /* records that came before the stream's first pair of times */
};

struct any_record {
    skopa_record header;
    skopa_value values[SKOPA_MAX_FIELDS];
};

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
    return encoder_text(store->encoder, convert_id(&stream->converter.strings, id));
}

static struct task task_of(const struct stream_ids *stream, skopa_track_id id)
{
    return id >= 1 && id <= stream->tasks.count ? stream->tasks.items[id - 1] : (struct task){0};
}

static skopa_stack_id name_trace(struct store *store, const struct item_payload *trace)
{
    return store->resolver->name(store->resolver->self, trace->bytes, trace->size, store->encoder);
}

/* `unselected` is for the field in that role. */
static void store_record(struct store *store, struct stream_ids *stream, const skopa_record *record,
                         const struct item_payload *trace, uint64_t unselected)
{
    const struct registry_entry *own = registry_find(store->registry, record->schema);
    const struct registry_entry *longest = registry_find(store->registry, own->stored_as);
    const skopa_schema *schema = longest->schema;
    if (!converter_has_times(&stream->converter) && schema->shape != SKOPA_SHAPE_METADATA) {
        stream->untimed++;
        return;
    }
    struct any_record stored;
    stored.header = *record;
    stored.header.schema = own->stored_as;
    for (uint32_t i = 0; i < schema->field_count; i++)
        stored.values[i] = i < own->schema->field_count ? skopa_record_values(record)[i]
                                                        : schema_missing_value(&schema->fields[i]);
    convert_records(&stream->converter, longest,
                    (struct record_run){&stored.header, &stored + 1, sizeof stored}, unselected);
    for (uint64_t left = trace ? longest->stacks : 0; left; left &= left - 1) {
        int i = __builtin_ctzll(left);
        if (schema->fields[i].role == SKOPA_ROLE_STACK)
            stored.values[i].u = name_trace(store, trace);
    }
    encoder_record(store->encoder, schema, &stored.header);
}

size_t store_run(struct store *store, struct item *first, size_t size)
{
    if (first->kind != ITEM_RECORD || store->filter.is_active ||
        first->stream >= store->streams.count)
        return 0;
    struct stream_ids *stream = &store->streams.items[first->stream];
    skopa_record *record = (void *)(first + 1);
    const struct registry_entry *entry = registry_find(store->registry, record->schema);
    if (entry->stored_as != record->schema || !converter_has_times(&stream->converter))
        return 0;
    /* Items are alike if they agree up to the record's track. */
    const size_t prefix = sizeof *first + offsetof(skopa_record, track);
    const size_t stride = first->size;
    size_t at = stride;
    while (at < size && memcmp((char *)first + at, first, prefix) == 0)
        at += stride;
    convert_records(&stream->converter, entry,
                    (struct record_run){record, (char *)record + at, stride}, 0);
    encoder_records(store->encoder, entry->schema, record, stride, at / stride);
    return at;
}

/* 0 where there is no such field. */
static uint64_t value_in_role(const skopa_schema *schema, const skopa_record *record, uint32_t role)
{
    int index = skopa_schema_find_role(schema, role);
    return index < 0 ? 0 : skopa_record_values(record)[index].u;
}

/* A marker lies nanoseconds from a transition, closer than two maps of the same counter agree. */
static struct timeline *timeline_to_judge(const struct store *store, struct stream_ids *stream)
{
    struct stream_ids *transitions = &store->streams.items[store->filter_stream];
    return stream->uses_counter && transitions->uses_counter ? &transitions->converter.timeline
                                                             : &stream->converter.timeline;
}

static bool select_record(struct store *store, struct stream_ids *stream,
                          const skopa_record *record, const struct item_payload *trace,
                          bool is_overdue)
{
    struct filter *filter = &store->filter;
    const skopa_schema *schema =
        filter->is_active ? registry_find(store->registry, record->schema)->schema : NULL;
    if (!schema || schema->shape == SKOPA_SHAPE_METADATA || stream->is_preselected ||
        !converter_has_times(&stream->converter)) {
        store_record(store, stream, record, trace, 0);
        return true;
    }
    struct timeline *timeline = timeline_to_judge(store, stream);
    uint64_t duration = value_in_role(schema, record, SKOPA_ROLE_DURATION);
    uint64_t from = timeline_convert(timeline, record->time);
    /* One whose duration is missing never ended. */
    uint64_t end = duration <= ~record->time && duration != SKOPA_MISSING_UNSIGNED
                       ? timeline_convert(timeline, record->time + duration)
                   : from > filter->watermark ? from
                                              : filter->watermark;
    if (end > filter->watermark && !is_overdue)
        return false;
    enum verdict verdict =
        filter_judge(filter, task_of(stream, record->track), from, end > from ? end : from + 1);
    if (verdict == VERDICT_KEEP)
        store_record(store, stream, record, trace,
                     end - from - history_amount(&filter->selected, from, end));
    else if (verdict == VERDICT_FORGOTTEN)
        stream->forgotten++;
    else if (verdict == VERDICT_OTHER_THREAD &&
             strcmp(schema->name, skopa_schema_samples()->name) == 0)
        filter->others += value_in_role(schema, record, SKOPA_ROLE_WEIGHT);
    return true;
}

static void remember_task(struct store *store, struct stream_ids *stream,
                          const struct item_track *track)
{
    struct task task = task_of(stream, track->parent);
    if (track->kind == SKOPA_TRACK_PROCESS)
        task.pid = (uint32_t)track->number;
    if (track->kind == SKOPA_TRACK_THREAD)
        task.tid = (uint32_t)track->number;
    struct task *slot = SKOPA_ARRAY_REACH(&stream->tasks, track->id - 1);
    if (slot)
        *slot = task;
    else
        encoder_fail(store->encoder);
}

static void store_track(struct store *store, struct stream_ids *stream,
                        const struct item_track *track)
{
    bool known_kind = track->kind >= SKOPA_TRACK_PROCESS && track->kind <= SKOPA_TRACK_GROUP;
    skopa_track_info info = {.size = sizeof info,
                             .kind = known_kind ? track->kind : SKOPA_TRACK_GROUP,
                             .parent = convert_id(&stream->converter.tracks, track->parent),
                             .flags = track->flags,
                             .number = track->number,
                             .name = text(store, stream, track->name),
                             .command = text(store, stream, track->command),
                             .parent_pid = track->parent_pid};
    remember(store, &stream->converter.tracks, track->id, encoder_track(store->encoder, &info));
    remember_task(store, stream, track);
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
    skopa_stack_id id =
        encoder_stack(store->encoder, convert_id(&stream->converter.stacks, stack->caller),
                      encoder_frame(store->encoder, &frame), SKOPA_STACK_COMPLETE);
    remember(store, &stream->converter.stacks, stream->converter.stacks.count + 1, id);
}

static void store_loss(struct store *store, struct stream_ids *stream, const struct item_loss *loss,
                       const char *reason)
{
    struct any_record record = {.header = {.schema = store->loss_schema,
                                           .time = convert_time(&stream->converter, loss->from)}};
    uint64_t end = convert_time(&stream->converter, loss->to);
    record.values[SKOPA_LOSS_SOURCE].u = encoder_string(store->encoder, stream->source);
    record.values[SKOPA_LOSS_SUBJECT].u = encoder_string(store->encoder, stream->subject);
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
    const char *subject = text(store, stream, item->subject);
    if (!source || !what || !remedy || !subject)
        return;
    skopa_error notice;
    skopa_fail(&notice, SKOPA_OK, "%s", what);
    skopa_advise(&notice, "%s", remedy);
    encoder_notice_about(store->encoder, source, subject, &notice);
}

static void open_stream(const struct store *store, struct stream_ids *stream,
                        const struct item_open *item)
{
    stream->converter.origin = store->origin;
    stream->source = item->source;
    stream->subject = item->subject;
    stream->converter.timeline.ticks_per_second = item->ticks_per_second;
    stream->is_preselected = item->is_preselected;
    stream->uses_counter = item->uses_counter;
}

bool store_is_for_filter(const struct store *store, const struct item *item)
{
    return item->kind == ITEM_TRANSITION || item->kind == ITEM_WATERMARK ||
           (item->kind == ITEM_SYNC && item->stream == store->filter_stream);
}

bool store_item(struct store *store, const struct item *item, bool is_overdue)
{
    const void *body = item + 1;
    struct stream_ids *stream = SKOPA_ARRAY_REACH(&store->streams, item->stream);
    if (!stream) {
        encoder_fail(store->encoder);
        return true;
    }
    switch (item->kind) {
    case ITEM_OPEN:
        open_stream(store, stream, body);
        break;
    case ITEM_RECORD:
    case ITEM_DEFERRED:
        return select_record(store, stream, body,
                             item->kind == ITEM_DEFERRED ? item_payload_after(body) : NULL,
                             is_overdue);
    case ITEM_STRING:
        remember(store, &stream->converter.strings, stream->converter.strings.count + 1,
                 encoder_string(store->encoder, body));
        break;
    case ITEM_TRACK:
        store_track(store, stream, body);
        break;
    case ITEM_STACK:
        store_stack(store, stream, body);
        break;
    case ITEM_DEFERRED_STACK:
        remember(store, &stream->converter.stacks, stream->converter.stacks.count + 1,
                 name_trace(store, body));
        break;
    case ITEM_LOSS:
        store_loss(store, stream, body,
                   text(store, stream, ((const struct item_loss *)body)->reason));
        break;
    case ITEM_SYNC:
        if (!timeline_add(&stream->converter.timeline, *(const struct clock_pair *)body))
            encoder_fail(store->encoder);
        break;
    case ITEM_FACT:
        encoder_fact(store->encoder, body, strchr(body, '\0') + 1);
        break;
    case ITEM_NOTICE:
        store_notice(store, stream, body);
        break;
    case ITEM_SELECTION:
        store->filter_stream = item->stream;
        filter_activate(&store->filter, body, store->encoder, store->origin);
        break;
    case ITEM_TRANSITION:
        filter_add(&store->filter, body);
        break;
    case ITEM_WATERMARK:
        filter_advance(&store->filter, &stream->converter.timeline, *(const uint64_t *)body);
        break;
    default:
        break;
    }
    return true;
}

void store_finish(struct store *store)
{
    filter_write_others(&store->filter);
    for (size_t i = 0; i < store->streams.count; i++) {
        struct stream_ids *stream = &store->streams.items[i];
        if (stream->converter.has_stray_ids)
            encoder_notice(store->encoder, stream->source,
                           &(skopa_error){.what = STORE_STRAY_IDS,
                                          .remedy = "Please tell the plugin's maker."});
        if (stream->untimed > 0)
            store_loss(store, stream, &(struct item_loss){.count = stream->untimed},
                       "the plugin wrote them before it synchronized its clock");
        if (stream->forgotten > 0)
            store_loss(store, stream, &(struct item_loss){.count = stream->forgotten},
                       "they came too many transitions late to tell whether they were selected");
    }
}

void store_free(struct store *store)
{
    for (size_t i = 0; i < store->streams.count; i++) {
        struct stream_ids *stream = &store->streams.items[i];
        converter_free(&stream->converter);
        SKOPA_ARRAY_FREE(&stream->tasks);
    }
    SKOPA_ARRAY_FREE(&store->streams);
    filter_free(&store->filter);
}
