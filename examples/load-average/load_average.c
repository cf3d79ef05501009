/* A whole collector: it graphs how many tasks on the machine want a CPU. docs/plugins.md walks
 * through it. */
#include <skopa/collector.h>

#include <stdlib.h>

static const skopa_option options[] = {
    {"interval", SKOPA_OPTION_DURATION, "1s", "The time between readings", 1000000, INT64_MAX,
     NULL},
};

static const skopa_field fields[] = {{"load", "tasks", SKOPA_TYPE_REAL, SKOPA_ROLE_VALUE, 0}};
static const skopa_schema schema = SKOPA_SCHEMA("load_average", SKOPA_SHAPE_COUNTER, fields);

struct state {
    const skopa_host *host;
    skopa_schema_id schema;
    skopa_stream *stream;
    uint64_t due;
};

static void *create(const skopa_host *host, skopa_error *error)
{
    static struct state state;
    state.host = host;
    state.schema = host->define_schema(host, &schema, error);
    state.stream = state.schema ? host->open_stream(host, NULL, error) : NULL;
    return state.stream ? &state : NULL;
}

static bool poll(void *self, skopa_error *error)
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
        skopa_value *values = state->stream->add(state->stream, state->schema, 0, now);
        if (values)
            values[0].real = load;
        state->due = now + (uint64_t)host->setting(host, "interval")->integer;
    }
    host->poll_at(host, state->due);
    return true;
}

static const skopa_collector collector = {
    .size = sizeof collector, .create = create, .start = poll, .poll = poll};

const skopa_plugin skopa_plugin_entry = {
    .size = sizeof(skopa_plugin),
    .abi_version = SKOPA_ABI_VERSION,
    .name = "load-average",
    .version = "1.0",
    .description = "Graphs the machine's load average",
    .options = options,
    .option_count = SKOPA_COUNT_OF(options),
    .option_size = sizeof(skopa_option),
    .collector = &collector,
};
