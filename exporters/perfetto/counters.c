/* Counter tracks and their values, which are the records' own.
 *
 * Perfetto holds a value until the next, or to the end of the trace. That suits a level. An amount
 * would seem to go on after its interval, so its graph drops to zero where a long gap begins. */
#include "counters.h"

struct graph_key {
    uint32_t schema;
    uint32_t field;
    skopa_track_id track;
    skopa_string_id name;
    skopa_string_id unit;
};

struct graph {
    uint64_t uuid; /* 0 until it has a value */
    uint64_t end;  /* of its latest interval */
    uint64_t longest_interval;
    bool at_zero;
};

void counters_init(struct counters *counters, struct tracks *tracks)
{
    *counters = (struct counters){
        .trace = tracks->trace, .tracks = tracks, .graphs.value_size = sizeof(struct graph)};
}

void counters_free(struct counters *counters)
{
    skopa_map_free(&counters->graphs);
}

static uint32_t perfetto_unit(const char *unit)
{
    if (strcmp(unit, "ns") == 0)
        return UNIT_NANOSECONDS;
    if (strcmp(unit, "bytes") == 0)
        return UNIT_BYTES;
    return strcmp(unit, "count") == 0 ? UNIT_COUNT : UNIT_NONE;
}

static bool has_several_values(const struct layout *layout)
{
    for (uint32_t i = (uint32_t)layout->fields[SKOPA_ROLE_VALUE] + 1;
         i < layout->schema->field_count; i++) {
        if (skopa_schema_field(layout->schema, i)->role == SKOPA_ROLE_VALUE)
            return true;
    }
    return false;
}

/* Older UIs list the counters of all devices together, so the name says whose it is. */
static void add_name(const struct counters *counters, const struct layout *layout,
                     const struct graph_key *key, skopa_buffer *name)
{
    const skopa_catalog *catalog = counters->trace->catalog;
    tracks_add_path(counters->tracks, key->track, name);
    if (name->size > 0)
        skopa_buffer_add_char(name, ' ');
    skopa_buffer_add_text(name,
                          key->name ? catalog->string(catalog, key->name) : layout->schema->name);
    if (!key->name || has_several_values(layout))
        skopa_buffer_printf(name, ".%s", skopa_schema_field(layout->schema, key->field)->name);
}

static uint64_t describe(struct trace *trace, const char *title, const char *unit, uint64_t parent,
                         uint64_t time)
{
    uint32_t known_unit = unit ? perfetto_unit(unit) : UNIT_NONE;
    skopa_buffer name = {0};
    skopa_buffer_add_text(&name, title);
    if (unit && *unit && known_unit == UNIT_NONE)
        skopa_buffer_printf(&name, " (%s)", unit);
    uint64_t uuid = trace_new_uuid(trace);
    struct packet packet = trace_open_track(trace, time, uuid, parent, trace_text(trace, &name));
    size_t counter = protobuf_open(&trace->packets, DESCRIPTOR_COUNTER);
    protobuf_add_varint(&trace->packets, COUNTER_UNIT, known_unit);
    protobuf_close(&trace->packets, counter);
    trace_close_packet(trace, packet);
    skopa_buffer_free(&name);
    return uuid;
}

static uint64_t describe_field(struct counters *counters, const struct layout *layout,
                               const struct graph_key *key, uint64_t parent, uint64_t time)
{
    struct trace *trace = counters->trace;
    const char *unit = key->unit ? trace->catalog->string(trace->catalog, key->unit)
                                 : skopa_schema_field(layout->schema, key->field)->unit;
    skopa_buffer name = {0};
    add_name(counters, layout, key, &name);
    uint64_t uuid = describe(trace, trace_text(trace, &name), unit, parent, time);
    skopa_buffer_free(&name);
    return uuid;
}

static void draw(struct trace *trace, struct graph *graph, uint64_t time, enum skopa_type type,
                 skopa_value value)
{
    struct packet packet = trace_open_event(trace, time, TYPE_COUNTER, graph->uuid);
    if (type == SKOPA_TYPE_REAL)
        protobuf_add_double(&trace->packets, EVENT_REAL, value.real);
    else if (type == SKOPA_TYPE_UNSIGNED && value.u > INT64_MAX)
        protobuf_add_double(&trace->packets, EVENT_REAL, (double)value.u);
    else
        protobuf_add_varint(&trace->packets, EVENT_INTEGER, value.u);
    trace_close_packet(trace, packet);
    graph->at_zero = value.u == 0;
}

/* A gap shorter than an interval is only the delay between two readings, or before the run's end.
 */
static void close_gap(struct trace *trace, struct graph *graph, uint64_t next_time)
{
    if (graph->uuid && !graph->at_zero && graph->longest_interval > 0 && next_time > graph->end &&
        next_time - graph->end > graph->longest_interval)
        draw(trace, graph, graph->end, SKOPA_TYPE_UNSIGNED, (skopa_value){.u = 0});
}

/* The key's graph, made ready for a value over that interval. NULL when out of memory. */
static struct graph *extend(struct counters *counters, const void *key, size_t size, uint64_t time,
                            uint64_t interval)
{
    struct graph *graph =
        trace_allocated(counters->trace, skopa_map_put(&counters->graphs, key, size, NULL));
    if (!graph)
        return NULL;
    close_gap(counters->trace, graph, time);
    uint64_t end = layout_end(&(skopa_record){.time = time}, interval);
    if (interval > graph->longest_interval)
        graph->longest_interval = interval;
    if (end > graph->end)
        graph->end = end;
    return graph;
}

static void add_value(struct counters *counters, const struct layout *layout,
                      const skopa_record *record, const struct graph_key *key, uint64_t parent)
{
    struct trace *trace = counters->trace;
    struct graph *graph = extend(counters, key, sizeof *key, record->time,
                                 layout_value(layout, record, SKOPA_ROLE_DURATION, 0));
    if (!graph)
        return;
    const skopa_field *field = skopa_schema_field(layout->schema, key->field);
    skopa_value value = skopa_record_values(record)[key->field];
    if (skopa_value_is_missing(field, value))
        return;
    if (!graph->uuid)
        graph->uuid = describe_field(counters, layout, key, parent, record->time);
    draw(trace, graph, record->time, field->type, value);
}

void counters_add(struct counters *counters, const struct layout *layout,
                  const skopa_record *record)
{
    const struct track *track = tracks_use(counters->tracks, record->track, record->time);
    struct graph_key key = {
        .schema = record->schema,
        .track = record->track,
        .name = (skopa_string_id)layout_value(layout, record, SKOPA_ROLE_NAME, 0),
        .unit = (skopa_string_id)layout_value(layout, record, SKOPA_ROLE_UNIT, 0)};
    for (; track && key.field < layout->schema->field_count; key.field++) {
        if (skopa_schema_field(layout->schema, key.field)->role == SKOPA_ROLE_VALUE)
            add_value(counters, layout, record, &key, track->uuid);
    }
}

/* Its key is text, which a graph_key never is. NULL when out of memory. */
static struct graph *plot(struct counters *counters, skopa_track_id id, const char *name,
                          const struct point *point)
{
    struct trace *trace = counters->trace;
    const struct track *track = tracks_use(counters->tracks, id, point->time);
    if (!track)
        return NULL;
    skopa_buffer buffer = {0};
    skopa_buffer_printf(&buffer, "%u\n%s\n%s", (unsigned)id, name, point->unit ? point->unit : "");
    const char *key = trace_text(trace, &buffer);
    struct graph *graph = extend(counters, key, strlen(key), point->time, point->interval);
    if (graph && !graph->uuid) {
        buffer.size = 0;
        tracks_add_path(counters->tracks, id, &buffer);
        skopa_buffer_printf(&buffer, "%s%s", buffer.size > 0 ? " " : "", name);
        graph->uuid =
            describe(trace, trace_text(trace, &buffer), point->unit, track->uuid, point->time);
    }
    skopa_buffer_free(&buffer);
    if (graph)
        draw(trace, graph, point->time, SKOPA_TYPE_REAL, (skopa_value){.real = point->value});
    return graph;
}

void counters_plot(struct counters *counters, skopa_track_id track, const char *name,
                   const struct point *point)
{
    (void)plot(counters, track, name, point);
}

void counters_plot_pulse(struct counters *counters, skopa_track_id track, const char *name,
                         const struct point *point)
{
    struct graph *graph = plot(counters, track, name, point);
    uint64_t end = layout_end(&(skopa_record){.time = point->time}, point->interval);
    if (graph && end <= TRACE_MAX_TIME)
        draw(counters->trace, graph, end, SKOPA_TYPE_UNSIGNED, (skopa_value){.u = 0});
}

void counters_finish(struct counters *counters, uint64_t end)
{
    for (uint32_t id = 1; id <= skopa_map_count(&counters->graphs); id++)
        close_gap(counters->trace, skopa_map_value(&counters->graphs, id), end);
}
