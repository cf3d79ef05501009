/* Track events for slices, instants and metadata.
 *
 * A slice's end is written right after its beginning. An end names no slice, so only its order
 * among events of the same time matters, and there it precedes the beginnings of later slices. */
#include "events.h"

#include <skopa/schemas.h>

#include <inttypes.h>

/* What the records of one schema share. */
struct event_kind {
    uint32_t category; /* 0 until the first record */
    uint32_t name;
    uint32_t argument_names[SKOPA_MAX_FIELDS]; /* 0 for a field that is no argument */
    bool is_loss;
    /* Its row in the group "Run". */
    uint64_t row;
    struct lanes lanes;
};

void events_init(struct events *events, struct tracks *tracks, struct run *run)
{
    *events = (struct events){
        .trace = tracks->trace, .tracks = tracks, .run = run, .arguments.trace = tracks->trace};
}

void events_free(struct events *events)
{
    for (size_t i = 0; i < events->kinds.count; i++)
        lanes_free(&events->kinds.items[i].lanes);
    SKOPA_ARRAY_FREE(&events->kinds);
    arguments_free(&events->arguments);
}

static bool is_argument(const skopa_schema *schema, const skopa_field *field)
{
    return field->role != SKOPA_ROLE_NAME && field->role != SKOPA_ROLE_UNSELECTED &&
           !(field->role == SKOPA_ROLE_DURATION && schema->shape == SKOPA_SHAPE_SLICE);
}

static struct event_kind *kind_of(struct events *events, const struct layout *layout,
                                  const skopa_record *record)
{
    struct trace *trace = events->trace;
    struct event_kind *kind =
        trace_allocated(trace, SKOPA_ARRAY_REACH(&events->kinds, record->schema));
    if (!kind || kind->category)
        return kind;
    const skopa_schema *schema = layout->schema;
    kind->category = trace_intern_text(trace, INTERNED_CATEGORIES, schema->name);
    kind->name = trace_intern_text(trace, INTERNED_EVENT_NAMES, schema->name);
    kind->is_loss = strcmp(schema->name, skopa_schema_losses()->name) == 0 &&
                    schema->field_count > SKOPA_LOSS_COUNT;
    for (uint32_t i = 0; i < schema->field_count; i++) {
        const skopa_field *field = skopa_schema_field(schema, i);
        if (is_argument(schema, field))
            kind->argument_names[i] =
                trace_intern_text(trace, INTERNED_ARGUMENT_NAMES, field->name);
    }
    return kind;
}

static void add_name(struct trace *trace, const struct event_kind *kind,
                     const struct layout *layout, const skopa_record *record)
{
    if (kind->is_loss) {
        char text[32];
        (void)snprintf(text, sizeof text, "%" PRIu64 " lost",
                       skopa_record_values(record)[SKOPA_LOSS_COUNT].u);
        protobuf_add_text(&trace->packets, EVENT_NAME, text);
        return;
    }
    skopa_string_id name = (skopa_string_id)layout_value(layout, record, SKOPA_ROLE_NAME, 0);
    protobuf_add_varint(&trace->packets, EVENT_NAME_ID,
                        name ? trace_intern_string(trace, INTERNED_EVENT_NAMES, name) : kind->name);
}

/* Perfetto drops an arrow whose marked end comes first, as skew between two clocks can make it.
 * With neither end marked, it always joins the two. */
static void add_flows(skopa_buffer *out, const struct layout *layout, const skopa_record *record)
{
    uint64_t arriving = layout_value(layout, record, SKOPA_ROLE_FLOW_IN, 0);
    uint64_t leaving = layout_value(layout, record, SKOPA_ROLE_FLOW_OUT, 0);
    if (arriving)
        protobuf_add_fixed64(out, EVENT_FLOW, arriving);
    if (leaving && leaving != arriving)
        protobuf_add_fixed64(out, EVENT_FLOW, leaving);
}

/* Fills the open event. */
static void add_content(struct events *events, const struct event_kind *kind,
                        const struct layout *layout, const skopa_record *record)
{
    protobuf_add_varint(&events->trace->packets, EVENT_CATEGORY_ID, kind->category);
    add_name(events->trace, kind, layout, record);
    add_flows(&events->trace->packets, layout, record);
    const skopa_value *values = skopa_record_values(record);
    for (uint32_t i = 0; i < layout->schema->field_count; i++) {
        const skopa_field *field = skopa_schema_field(layout->schema, i);
        if (kind->argument_names[i] && !skopa_value_is_missing(field, values[i]))
            arguments_add(&events->arguments, kind->argument_names[i], field->type, values[i]);
    }
}

static uint64_t add_run_row(struct events *events, const struct layout *layout)
{
    return trace_add_track(events->trace, 0, events->run->uuid, layout->schema->name);
}

static uint64_t run_row(struct events *events, struct event_kind *kind, const struct layout *layout)
{
    if (!kind->row)
        kind->row = add_run_row(events, layout);
    return kind->row;
}

/* The uuid of the slice's lane, or 0 when out of memory. */
static uint64_t place_slice(struct events *events, struct event_kind *kind,
                            const struct layout *layout, const skopa_record *record, uint64_t end)
{
    struct track *track = tracks_use(events->tracks, record->track, record->time);
    if (!track)
        return 0;
    struct lanes *lanes = record->track ? &track->lanes : &kind->lanes;
    /* Work that was handed to a device is no part of other work that happens to span it. */
    bool nests = track->kind == SKOPA_TRACK_THREAD || layout->fields[SKOPA_ROLE_FLOW_IN] < 0;
    struct lane *lane =
        trace_allocated(events->trace, lanes_place(lanes, record->time, end, nests));
    if (!lane || lane->uuid)
        return lane ? lane->uuid : 0;
    if (!record->track)
        lane->uuid = add_run_row(events, layout);
    else if (lane == lanes->all.items)
        lane->uuid = track->uuid;
    else
        lane->uuid = tracks_add_lane(events->tracks, record->track, record->time);
    return lane->uuid;
}

/* A slice with no duration never ended, and is drawn so. */
void events_add_slice(struct events *events, const struct layout *layout,
                      const skopa_record *record)
{
    struct trace *trace = events->trace;
    uint64_t end =
        layout_end(record, layout_value(layout, record, SKOPA_ROLE_DURATION, UINT64_MAX));
    struct event_kind *kind = kind_of(events, layout, record);
    uint64_t lane = kind ? place_slice(events, kind, layout, record, end) : 0;
    if (!lane)
        return;
    struct packet packet = trace_open_event(trace, record->time, TYPE_BEGIN, lane);
    add_content(events, kind, layout, record);
    trace_close_packet(trace, packet);
    if (end <= TRACE_MAX_TIME)
        trace_close_packet(trace, trace_open_event(trace, end, TYPE_END, lane));
}

/* For a row that all ranks share. The capital keeps the argument apart from any field. */
static void add_rank_argument(struct trace *trace, const struct track *track)
{
    if (track->rank)
        arguments_add_number(trace, "Rank",
                             trace->catalog->rank(trace->catalog, track->rank)->number);
}

void events_add_instant(struct events *events, const struct layout *layout,
                        const skopa_record *record)
{
    struct event_kind *kind = kind_of(events, layout, record);
    const struct track *track = tracks_use(events->tracks, record->track, record->time);
    if (!kind || !track)
        return;
    events->run->lost_records |= kind->is_loss;
    uint64_t row = record->track && !track->is_rank ? track->uuid : run_row(events, kind, layout);
    struct packet packet = trace_open_event(events->trace, record->time, TYPE_INSTANT, row);
    add_content(events, kind, layout, record);
    if (track->is_rank)
        add_rank_argument(events->trace, track);
    trace_close_packet(events->trace, packet);
}

/* The capital keeps the argument apart from any field. */
static void add_track_argument(struct events *events, skopa_track_id track)
{
    skopa_buffer name = {0};
    tracks_add_path(events->tracks, track, &name);
    if (name.size == 0)
        tracks_add_name(events->tracks, track, &name);
    arguments_add_text(events->trace, "Track", trace_text(events->trace, &name));
    skopa_buffer_free(&name);
}

/* Its time says nothing of when a task lived, so metadata goes to the run whatever its track. */
void events_add_metadata(struct events *events, const struct layout *layout,
                         const skopa_record *record)
{
    struct event_kind *kind = kind_of(events, layout, record);
    const struct track *track = tracks_get(events->tracks, record->track);
    if (!kind || !track)
        return;
    uint64_t row = run_row(events, kind, layout);
    uint64_t time = run_clamp_time(events->run, record->time);
    struct packet packet = trace_open_event(events->trace, time, TYPE_INSTANT, row);
    add_content(events, kind, layout, record);
    add_rank_argument(events->trace, track);
    if (record->track && !track->is_rank)
        add_track_argument(events, record->track);
    trace_close_packet(events->trace, packet);
}
