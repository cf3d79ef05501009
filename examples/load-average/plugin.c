/* A whole collector: it graphs how many tasks on the machine want a CPU. */
#include <skopa/collector.h>
#include <skopa/util/clock.h>

#include <stdlib.h>

static const skopa_option options[] = {
    SKOPA_RANGED_OPTION("interval", SKOPA_OPTION_DURATION, "100ms", SKOPA_MILLISECOND, SKOPA_HOUR,
                        "The time between readings"),
};

/* The schema becomes a table, and each VALUE of a counter becomes a graph. */
static const skopa_field fields[] = {
    SKOPA_FIELD("load", "tasks", SKOPA_TYPE_REAL, SKOPA_ROLE_VALUE),
};
static const skopa_schema schema =
    SKOPA_SCHEMA("load_average_readings", SKOPA_SHAPE_COUNTER, fields);

struct state {
    const skopa_host *host;
    skopa_schema_id schema;
    skopa_stream *stream;
    uint64_t due;
};

static void *create(const skopa_host *host, skopa_error *error)
{
    const skopa_stream_info about = SKOPA_STREAM_ABOUT(SKOPA_SUBJECT_SENSORS);
    skopa_schema_id id = host->define_schema(host, &schema, error);
    skopa_stream *stream = id ? host->open_stream(host, &about, error) : NULL;
    if (!stream)
        return NULL;
    struct state *state = malloc(sizeof *state);
    if (state)
        *state = (struct state){.host = host, .schema = id, .stream = stream};
    else
        skopa_fail_memory(error);
    return state;
}

/* skopa may call it early, and all collectors share its thread: it must not wait. */
static bool read_if_due(void *self, skopa_error *error)
{
    struct state *state = self;
    const skopa_host *host = state->host;
    uint64_t now = host->now(host);
    if (now >= state->due) {
        double load;
        if (getloadavg(&load, 1) != 1) {
            skopa_fail(error, SKOPA_ERROR_SYSTEM, "cannot read the load average");
            return skopa_advise(error, "Mount /proc.");
        }
        /* Track 0 is the run as a whole. NULL is a loss, which skopa has counted. */
        skopa_value *values = state->stream->add(state->stream, state->schema, 0, now);
        if (values)
            values[0].real = load;
        state->due = now + (uint64_t)host->setting(host, "interval")->integer;
    }
    host->poll_at(host, state->due);
    return true;
}

static const skopa_collector collector = {
    .size = sizeof collector,
    .create = create,
    .start = read_if_due,
    .poll = read_if_due,
    .destroy = free,
};

const skopa_plugin skopa_plugin_entry = SKOPA_COLLECTOR_PLUGIN(
    "load-average", "1.0", "Graphs the machine's load average", SKOPA_OPTIONS(options), &collector);
