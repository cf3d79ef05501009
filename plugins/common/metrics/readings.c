/* The readings are the only record of a software event, so they add up to its total by
 * construction. */
#include "common/metrics/readings.h"

#include "common/metrics/counter.h"
#include "common/system.h"

#include <skopa/schemas.h>

/* The readings of one event. */
struct series {
    struct counter counter;
    skopa_string_id name;
    skopa_string_id unit;
    struct event_count written; /* the sum of the readings so far */
    uint64_t from;              /* where the next reading's interval starts */
    uint64_t read_at;
};

struct readings {
    const skopa_host *host;
    skopa_stream *stream;
    skopa_schema_id event_schema;
    skopa_schema_id reading_schema;
    const encoding_list *events;
    SKOPA_ARRAY(struct series) series; /* one for each event */
    struct usage usage;
    uint64_t interval;
    uint64_t due;
};

void readings_destroy(struct readings *readings)
{
    if (!readings)
        return;
    for (size_t i = 0; i < readings->series.count; i++)
        counter_close(&readings->series.items[i].counter);
    SKOPA_ARRAY_FREE(&readings->series);
    free(readings);
}

static bool set_up(struct readings *readings, const skopa_host *host, skopa_error *error)
{
    static const skopa_stream_info about = SKOPA_STREAM_ABOUT(SKOPA_SUBJECT_COUNTERS);
    readings->host = host;
    readings->interval = (uint64_t)host->setting(host, "interval")->integer;
    if (!SKOPA_ARRAY_RESIZE(&readings->series, readings->events->count))
        return skopa_fail_memory(error);
    readings->event_schema = host->define_schema(host, skopa_schema_counter_events(), error);
    if (readings->event_schema)
        readings->reading_schema =
            host->define_schema(host, skopa_schema_counter_readings(), error);
    if (readings->reading_schema)
        readings->stream = host->open_stream(host, &about, error);
    return readings->stream != NULL;
}

struct readings *readings_create(const skopa_host *host, const encoding_list *events,
                                 skopa_error *error)
{
    struct readings *readings = calloc(1, sizeof *readings);
    if (!readings) {
        skopa_fail_memory(error);
        return NULL;
    }
    readings->events = events;
    if (set_up(readings, host, error))
        return readings;
    readings_destroy(readings);
    return NULL;
}

static void declare(const struct readings *readings, const struct series *series,
                    const char *reason)
{
    skopa_stream *stream = readings->stream;
    skopa_string_id reason_id = skopa_stream_text(stream, reason);
    skopa_string_id note = skopa_stream_text(stream, reason ? NULL : series->counter.note);
    skopa_value *values =
        stream->add(stream, readings->event_schema, 0, readings->host->now(readings->host));
    if (!values)
        return;
    values[SKOPA_EVENT_NAME].u = series->name;
    values[SKOPA_EVENT_UNIT].u = series->unit;
    values[SKOPA_EVENT_REASON].u = reason_id;
    values[SKOPA_EVENT_NOTE].u = note;
}

void readings_attach(struct readings *readings, pid_t pid)
{
    (void)system_raise_limits();
    bool has_reported = false;
    for (size_t i = 0; i < readings->series.count; i++) {
        const struct encoding *event = &readings->events->items[i];
        struct series *series = &readings->series.items[i];
        skopa_error why;
        bool counts = readings->host->attached_pid
                          ? counter_attach(&series->counter, event, pid, &why)
                          : counter_open(&series->counter, event, pid, &why);
        if (counts && !has_reported) {
            const struct spread *spread = &series->counter.spread;
            spread_report(spread, readings->host);
            has_reported = spread->is_doubtful || spread->barred > 0;
        }
        series->name = skopa_stream_text(readings->stream, event->name);
        series->unit = skopa_stream_text(readings->stream, series->counter.unit);
        declare(readings, series, counts ? NULL : why.what);
    }
}

void readings_start(struct readings *readings)
{
    uint64_t now = readings->host->now(readings->host);
    for (size_t i = 0; i < readings->series.count; i++) {
        struct series *series = &readings->series.items[i];
        skopa_error ignored; /* the next read tells it */
        series->from = now;
        (void)spread_read(&series->counter.spread, &series->written, &ignored);
    }
    usage_start(&readings->usage);
    readings->due = now + readings->interval;
    readings->host->poll_at(readings->host, readings->due);
}

/* An interval in which no task ran gets no reading. */
static bool write_reading(const struct readings *readings, struct series *series, uint64_t now,
                          skopa_error *error)
{
    struct event_count count;
    if (!counter_read(&series->counter, &readings->usage, &count, error) ||
        (event_must_read_again(&series->read_at, series->written.enabled, count.enabled) &&
         !counter_read(&series->counter, &readings->usage, &count, error)))
        return false;
    struct event_count total = series->written;
    struct event_count more = event_advance(&total, count);
    if (more.value > 0 || more.enabled > 0 || more.running > 0) {
        skopa_value *values =
            readings->stream->add(readings->stream, readings->reading_schema, 0, series->from);
        /* The next reading then covers this interval too. */
        if (!values)
            return true;
        bool counted = more.running > 0 || more.value > 0;
        values[SKOPA_READING_NAME].u = series->name;
        values[SKOPA_READING_DURATION].u = now - series->from;
        values[SKOPA_READING_VALUE].u = counted ? more.value : SKOPA_MISSING_UNSIGNED;
        values[SKOPA_READING_UNIT].u = series->unit;
        values[SKOPA_READING_ENABLED].u = more.enabled;
        values[SKOPA_READING_RUNNING].u = more.running;
    }
    series->written = total;
    series->from = now;
    return true;
}

static void update_usage(struct readings *readings)
{
    bool is_needed = false;
    bool with_switches = false;
    for (size_t i = 0; i < readings->series.count; i++) {
        const struct counter *counter = &readings->series.items[i].counter;
        is_needed |= counter->is_from_usage;
        with_switches |= counter->is_from_usage && counter->usage_kind == USAGE_SWITCHES;
    }
    if (is_needed)
        usage_update(&readings->usage, with_switches);
}

bool readings_write(struct readings *readings, uint64_t now, skopa_error *error)
{
    update_usage(readings);
    for (size_t i = 0; i < readings->series.count; i++) {
        if (!write_reading(readings, &readings->series.items[i], now, error))
            return false;
    }
    return true;
}

bool readings_poll(struct readings *readings, skopa_error *error)
{
    uint64_t now = readings->host->now(readings->host);
    if (now >= readings->due) {
        if (!readings_write(readings, now, error))
            return false;
        readings->due += ((now - readings->due) / readings->interval + 1) * readings->interval;
    }
    readings->host->poll_at(readings->host, readings->due);
    return true;
}
