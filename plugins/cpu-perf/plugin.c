/* cpu-perf: counts events over the program and its children, and writes what each has added in
 * every interval. The readings are the only record, so they add up to the totals by construction.
 */
#include "counter.h"
#include "listing.h"
#include "selection.h"

#include "common/system.h"

#include <skopa/ext/selection.h>
#include <skopa/schemas.h>
#include <skopa/util/clock.h>

static const skopa_option options[] = {
    {"events", SKOPA_OPTION_LIST, "task-clock, page-faults, cycles, instructions",
     "What to count; see: skopa list events", 0, 0, NULL},
    {"interval", SKOPA_OPTION_DURATION, "100ms", "The time between readings", SKOPA_MILLISECOND,
     SKOPA_HOUR, NULL},
};

/* The readings of one event. */
struct series {
    struct counter counter;
    skopa_string_id name;
    skopa_string_id unit;
    struct event_count written; /* the sum of the readings so far */
    uint64_t from;              /* where the next reading's interval starts */
};

struct cpu_perf {
    const skopa_host *host;
    skopa_stream *stream;
    skopa_schema_id event_schema;
    skopa_schema_id reading_schema;
    selection events;
    SKOPA_ARRAY(struct series) series; /* one for each event */
    struct usage usage;
    uint64_t interval;
    uint64_t due;
};

static uint32_t probe(const skopa_host *host, skopa_error *why)
{
    selection events = {0};
    uint32_t answer = SKOPA_UNAVAILABLE;
    if (selection_read(host->setting(host, "events"), &events, why))
        answer = selection_try(&events, why);
    SKOPA_ARRAY_FREE(&events);
    return answer;
}

static void destroy(void *self)
{
    struct cpu_perf *perf = self;
    for (size_t i = 0; i < perf->series.count; i++)
        counter_close(&perf->series.items[i].counter);
    SKOPA_ARRAY_FREE(&perf->series);
    SKOPA_ARRAY_FREE(&perf->events);
    free(perf);
}

static bool set_up(struct cpu_perf *perf, const skopa_host *host, skopa_error *error)
{
    perf->host = host;
    perf->interval = (uint64_t)host->setting(host, "interval")->integer;
    if (!selection_read(host->setting(host, "events"), &perf->events, error))
        return false;
    if (!SKOPA_ARRAY_RESIZE(&perf->series, perf->events.count))
        return skopa_fail_memory(error);
    perf->event_schema = host->define_schema(host, skopa_schema_counter_events(), error);
    if (perf->event_schema)
        perf->reading_schema = host->define_schema(host, skopa_schema_counter_readings(), error);
    if (perf->reading_schema)
        perf->stream = host->open_stream(host, NULL, error);
    return perf->stream != NULL;
}

static void *create(const skopa_host *host, skopa_error *error)
{
    struct cpu_perf *perf = calloc(1, sizeof *perf);
    if (!perf) {
        skopa_fail_memory(error);
    } else if (!set_up(perf, host, error)) {
        destroy(perf);
        return NULL;
    }
    return perf;
}

static void declare(const struct cpu_perf *perf, const struct series *series, const char *reason)
{
    skopa_stream *stream = perf->stream;
    skopa_string_id reason_id = skopa_stream_text(stream, reason);
    skopa_string_id note = skopa_stream_text(stream, reason ? NULL : series->counter.note);
    skopa_value *values = stream->add(stream, perf->event_schema, 0, perf->host->now(perf->host));
    if (!values)
        return;
    values[SKOPA_EVENT_NAME].u = series->name;
    values[SKOPA_EVENT_UNIT].u = series->unit;
    values[SKOPA_EVENT_REASON].u = reason_id;
    values[SKOPA_EVENT_NOTE].u = note;
}

static bool attach(void *self, const skopa_target *target, skopa_error *error)
{
    (void)error;
    struct cpu_perf *perf = self;
    (void)system_raise_limits();
    struct pmu_cores cores = pmu_find_cores();
    for (size_t i = 0; i < perf->series.count; i++) {
        const struct encoding *event = &perf->events.items[i];
        struct series *series = &perf->series.items[i];
        skopa_error why;
        bool counts = counter_open(&series->counter, event, &cores, target->pid, &why);
        series->name = skopa_stream_text(perf->stream, event->name);
        series->unit = skopa_stream_text(perf->stream, series->counter.unit);
        declare(perf, series, counts ? NULL : why.what);
    }
    return true;
}

static bool start(void *self, skopa_error *error)
{
    (void)error;
    struct cpu_perf *perf = self;
    uint64_t now = perf->host->now(perf->host);
    for (size_t i = 0; i < perf->series.count; i++)
        perf->series.items[i].from = now;
    usage_start(&perf->usage);
    perf->due = now + perf->interval;
    perf->host->poll_at(perf->host, perf->due);
    return true;
}

/* An interval in which no task ran gets no reading. */
static bool write_reading(const struct cpu_perf *perf, struct series *series, uint64_t now,
                          skopa_error *error)
{
    struct event_count count;
    if (!counter_read(&series->counter, &perf->usage, &count, error))
        return false;
    struct event_count total = series->written;
    struct event_count more = event_advance(&total, count);
    if (more.value > 0 || more.enabled > 0 || more.running > 0) {
        skopa_value *values =
            perf->stream->add(perf->stream, perf->reading_schema, 0, series->from);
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

static void update_usage(struct cpu_perf *perf)
{
    bool is_needed = false;
    bool with_switches = false;
    for (size_t i = 0; i < perf->series.count; i++) {
        const struct counter *counter = &perf->series.items[i].counter;
        is_needed |= counter->is_from_usage;
        with_switches |= counter->is_from_usage && counter->usage_kind == USAGE_SWITCHES;
    }
    if (is_needed)
        usage_update(&perf->usage, with_switches);
}

static bool write_readings(struct cpu_perf *perf, uint64_t now, skopa_error *error)
{
    update_usage(perf);
    for (size_t i = 0; i < perf->series.count; i++) {
        if (!write_reading(perf, &perf->series.items[i], now, error))
            return false;
    }
    return true;
}

static bool poll(void *self, skopa_error *error)
{
    struct cpu_perf *perf = self;
    uint64_t now = perf->host->now(perf->host);
    if (now >= perf->due) {
        if (!write_readings(perf, now, error))
            return false;
        perf->due += ((now - perf->due) / perf->interval + 1) * perf->interval;
    }
    perf->host->poll_at(perf->host, perf->due);
    return true;
}

static bool stop(void *self, skopa_error *error)
{
    struct cpu_perf *perf = self;
    if (!write_readings(perf, perf->host->now(perf->host), error))
        return false;
    for (size_t i = 0; i < perf->series.count; i++) {
        const char *doubt = counter_doubt(&perf->events.items[i], perf->series.items[i].written);
        if (doubt)
            declare(perf, &perf->series.items[i], doubt);
    }
    return true;
}

static bool cut(void *self, uint64_t time, skopa_error *error)
{
    return write_readings(self, time, error);
}

static const void *extension(const char *name)
{
    static const skopa_edges edges = {sizeof edges, cut};
    if (strcmp(name, SKOPA_EXT_EDGES) == 0)
        return &edges;
    return strcmp(name, SKOPA_EXT_EVENTS) == 0 ? &listing_extension : NULL;
}

static const skopa_collector collector = {
    .size = sizeof collector,
    .probe = probe,
    .create = create,
    .attach = attach,
    .start = start,
    .poll = poll,
    .stop = stop,
    .destroy = destroy,
};

const skopa_plugin skopa_plugin_entry = {
    .size = sizeof(skopa_plugin),
    .abi_version = SKOPA_ABI_VERSION,
    .name = "cpu-perf",
    .version = SKOPA_VERSION,
    .description = "Counts hardware and software events, as totals and over time",
    .options = options,
    .option_count = SKOPA_COUNT_OF(options),
    .option_size = sizeof(skopa_option),
    .collector = &collector,
    .extension = extension,
};
