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
    const char *subject;
    id_table strings;
    id_table tracks;
    id_table stacks;
    SKOPA_ARRAY(struct task) tasks; /* of the tracks */
    struct timeline timeline;
    bool is_preselected;
    bool uses_counter;
    bool has_stray_ids;
    uint64_t forgotten; /* records that came too late to be judged */
    uint64_t untimed;   /* records that came before the stream's first pair of times */
};

struct any_record {
    skopa_record header;
    skopa_value values[SKOPA_MAX_FIELDS];
};

static uint32_t translate(const id_table *table, uint64_t id)
{
    return id >= 1 && id <= table->count ? table->items[id - 1] : 0;
}

static uint32_t translate_own(struct stream_ids *stream, const id_table *table, uint64_t id)
{
    stream->has_stray_ids |= id > table->count;
    return translate(table, id);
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

static inline uint64_t run_time(const struct store *store, struct stream_ids *stream,
                                uint64_t ticks)
{
    uint64_t time = has_times(stream) ? timeline_convert(&stream->timeline, ticks) : 0;
    return time > store->origin ? time - store->origin : 0;
}

/* `start` is the run time of `ticks`. */
static inline uint64_t run_duration(const struct store *store, struct stream_ids *stream,
                                    uint64_t ticks, uint64_t duration, uint64_t start)
{
    uint64_t end = run_time(store, stream, duration <= ~ticks ? ticks + duration : UINT64_MAX);
    return end > start ? end - start : 0;
}

static struct task task_of(const struct stream_ids *stream, skopa_track_id id)
{
    return id >= 1 && id <= stream->tasks.count ? stream->tasks.items[id - 1] : (struct task){0};
}

static skopa_stack_id name_trace(struct store *store, const struct item_payload *trace)
{
    return store->resolver->name(store->resolver->self, trace->bytes, trace->size, store->encoder);
}

/* Gives a record the capture's ids and times, in place. `unselected` is for the field in that role.
 */
__attribute__((always_inline)) static inline void
convert_record(struct store *store, struct stream_ids *stream, const struct registry_entry *entry,
               skopa_record *record, const struct item_payload *trace, uint64_t unselected)
{
    const skopa_field *fields = entry->schema->fields;
    skopa_value *values = (skopa_value *)(record + 1);
    uint64_t ticks = record->time;
    record->track = translate_own(stream, &stream->tracks, record->track);
    record->time = run_time(store, stream, ticks);
    for (uint64_t left = entry->strings; left; left &= left - 1) {
        int i = __builtin_ctzll(left);
        values[i].u = translate_own(stream, &stream->strings, values[i].u);
    }
    for (uint64_t left = entry->stacks; left; left &= left - 1) {
        int i = __builtin_ctzll(left);
        values[i].u = trace && fields[i].role == SKOPA_ROLE_STACK
                          ? name_trace(store, trace)
                          : translate_own(stream, &stream->stacks, values[i].u);
    }
    if (entry->duration) {
        int i = __builtin_ctzll(entry->duration);
        if (values[i].u != SKOPA_MISSING_UNSIGNED || !(fields[i].flags & SKOPA_FIELD_OPTIONAL))
            values[i].u = run_duration(store, stream, ticks, values[i].u, record->time);
    }
    if (entry->unselected)
        values[__builtin_ctzll(entry->unselected)].u = unselected;
}

static void store_record(struct store *store, struct stream_ids *stream, const skopa_record *record,
                         const struct item_payload *trace, uint64_t unselected)
{
    const struct registry_entry *own = registry_find(store->registry, record->schema);
    const struct registry_entry *longest = registry_find(store->registry, own->stored_as);
    const skopa_schema *schema = longest->schema;
    if (!has_times(stream) && schema->shape != SKOPA_SHAPE_METADATA) {
        stream->untimed++;
        return;
    }
    struct any_record stored;
    stored.header = *record;
    stored.header.schema = own->stored_as;
    for (uint32_t i = 0; i < schema->field_count; i++)
        stored.values[i] = i < own->schema->field_count ? skopa_record_values(record)[i]
                                                        : schema_missing_value(&schema->fields[i]);
    convert_record(store, stream, longest, &stored.header, trace, unselected);
    encoder_record(store->encoder, schema, &stored.header);
}

size_t store_run(struct store *store, struct item *first, size_t size)
{
    if (first->kind != ITEM_RECORD || store->filter.is_active ||
        first->stream >= store->streams.count)
        return 0;
    struct stream_ids *stream = &store->streams.items[first->stream];
    const struct item like = *first;
    skopa_schema_id id = ((skopa_record *)(first + 1))->schema;
    const struct registry_entry *entry = registry_find(store->registry, id);
    if (entry->stored_as != id || !has_times(stream))
        return 0;
    size_t at = 0;
    for (; at < size; at += like.size) {
        struct item *item = (void *)((char *)first + at);
        skopa_record *record = (void *)(item + 1);
        if (memcmp(item, &like, sizeof like) != 0 || record->schema != id)
            break;
        convert_record(store, stream, entry, record, NULL, 0);
    }
    encoder_records(store->encoder, entry->schema, (skopa_record *)(first + 1), like.size,
                    at / like.size);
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
    return stream->uses_counter && transitions->uses_counter ? &transitions->timeline
                                                             : &stream->timeline;
}

static bool select_record(struct store *store, struct stream_ids *stream,
                          const skopa_record *record, const struct item_payload *trace,
                          bool is_overdue)
{
    struct filter *filter = &store->filter;
    const skopa_schema *schema =
        filter->is_active ? registry_find(store->registry, record->schema)->schema : NULL;
    if (!schema || schema->shape == SKOPA_SHAPE_METADATA || stream->is_preselected ||
        !has_times(stream)) {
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
                             .parent = translate(&stream->tracks, track->parent),
                             .flags = track->flags,
                             .number = track->number,
                             .name = text(store, stream, track->name),
                             .command = text(store, stream, track->command),
                             .parent_pid = track->parent_pid};
    remember(store, &stream->tracks, track->id, encoder_track(store->encoder, &info));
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
    skopa_stack_id id = encoder_stack(store->encoder, translate(&stream->stacks, stack->caller),
                                      encoder_frame(store->encoder, &frame), SKOPA_STACK_COMPLETE);
    remember(store, &stream->stacks, stream->stacks.count + 1, id);
}

static void store_loss(struct store *store, struct stream_ids *stream, const struct item_loss *loss,
                       const char *reason)
{
    struct any_record record = {
        .header = {.schema = store->loss_schema, .time = run_time(store, stream, loss->from)}};
    uint64_t end = run_time(store, stream, loss->to);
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

static void open_stream(struct stream_ids *stream, const struct item_open *item)
{
    stream->source = item->source;
    stream->subject = item->subject;
    stream->timeline.ticks_per_second = item->ticks_per_second;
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
        open_stream(stream, body);
        break;
    case ITEM_RECORD:
    case ITEM_DEFERRED:
        return select_record(store, stream, body,
                             item->kind == ITEM_DEFERRED ? item_payload_after(body) : NULL,
                             is_overdue);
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
    case ITEM_DEFERRED_STACK:
        remember(store, &stream->stacks, stream->stacks.count + 1, name_trace(store, body));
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
    case ITEM_SELECTION:
        store->filter_stream = item->stream;
        filter_activate(&store->filter, body, store->encoder, store->origin);
        break;
    case ITEM_TRANSITION:
        filter_add(&store->filter, body);
        break;
    case ITEM_WATERMARK:
        filter_advance(&store->filter, &stream->timeline, *(const uint64_t *)body);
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
        if (stream->has_stray_ids)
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
        SKOPA_ARRAY_FREE(&stream->strings);
        SKOPA_ARRAY_FREE(&stream->tracks);
        SKOPA_ARRAY_FREE(&stream->stacks);
        SKOPA_ARRAY_FREE(&stream->tasks);
        SKOPA_ARRAY_FREE(&stream->timeline.pairs);
    }
    SKOPA_ARRAY_FREE(&store->streams);
    filter_free(&store->filter);
}
