/* A collector for tests. It writes numbered records in a schema that no exporter knows, and can be
 * told to misbehave in any of its callbacks. */
#include "misbehave.h"

#include <skopa/collector.h>

#include <pthread.h>

enum { LABEL, DURATION, NUMBER, HEAT, NOISE, FIELDS };

static const skopa_field fields[FIELDS] = {
    {"label", NULL, SKOPA_TYPE_STRING, SKOPA_ROLE_NAME, 0},
    {"duration_ns", "ns", SKOPA_TYPE_UNSIGNED, SKOPA_ROLE_DURATION, 0},
    {"number", NULL, SKOPA_TYPE_UNSIGNED, SKOPA_ROLE_NONE, 0},
    {"heat", "celsius", SKOPA_TYPE_REAL, SKOPA_ROLE_NONE, 0},
    {"noise", NULL, SKOPA_TYPE_SIGNED, SKOPA_ROLE_NONE, 0},
};
static const skopa_schema ticks = SKOPA_SCHEMA("ticker_ticks", SKOPA_SHAPE_SLICE, fields);

static const skopa_option options[] = {
    MISBEHAVE_OPTIONS,
    {"burst", SKOPA_OPTION_INTEGER, "1", "records in each poll", 1, 1000000, NULL},
    {"log", SKOPA_OPTION_TEXT, NULL, "a file for a line at each callback", 0, 0, NULL},
};

struct ticker {
    const skopa_host *host;
    skopa_stream *stream;
    skopa_schema_id schema;
    skopa_track_id track;
    uint64_t count;
};

static void *crash(void *unused)
{
    (void)unused;
    misbehave_crash();
    return NULL;
}

static bool step(const skopa_host *host, const char *callback, skopa_error *error)
{
    const char *path = host->setting(host, "log")->text;
    FILE *log = path ? fopen(path, "ae") : NULL;
    if (log) {
        fprintf(log, "%s\n", callback);
        fclose(log);
    }
    const char *fault = host->setting(host, "fault")->text;
    if (!misbehave_is_due(host->setting(host, "in"), host->setting(host, "once"), callback))
        return true;
    pthread_t thread;
    if (strcmp(fault, "crash_a_thread") == 0 && pthread_create(&thread, NULL, crash, NULL) == 0)
        pthread_join(thread, NULL);
    return misbehave(fault, error);
}

static uint32_t probe(const skopa_host *host, skopa_error *why)
{
    return step(host, "probe", why) ? SKOPA_AVAILABLE : SKOPA_UNAVAILABLE;
}

static void *create(const skopa_host *host, skopa_error *error)
{
    static struct ticker ticker;
    ticker.host = host;
    ticker.schema = host->define_schema(host, &ticks, error);
    ticker.stream = ticker.schema ? host->open_stream(host, NULL, error) : NULL;
    return ticker.stream && step(host, "create", error) ? &ticker : NULL;
}

static bool prepare(void *self, const skopa_launch *launch, skopa_error *error)
{
    const struct ticker *ticker = self;
    const char *wish = launch->get_variable(launch, "TICKER_WISH");
    return (!wish || launch->set_variable(launch, "TICKER_GRANTED", wish, error)) &&
           step(ticker->host, "prepare", error);
}

static bool attach(void *self, const skopa_target *target, skopa_error *error)
{
    struct ticker *ticker = self;
    ticker->track = skopa_stream_thread(ticker->stream, target->pid, target->pid);
    return step(ticker->host, "attach", error);
}

static void tick(struct ticker *ticker)
{
    const skopa_host *host = ticker->host;
    skopa_stream *stream = ticker->stream;
    skopa_string_id label = skopa_stream_text(stream, "tick, \"tock\"");
    for (int64_t i = 0; i < host->setting(host, "burst")->integer; i++) {
        uint64_t number = ++ticker->count;
        skopa_value *values = stream->add(stream, ticker->schema, ticker->track, host->now(host));
        if (!values)
            continue;
        values[LABEL].u = label;
        values[DURATION].u = 10;
        values[NUMBER].u = number;
        values[HEAT].real = 36.5;
        /* It does not compress, for the tests that fill the disk. */
        values[NOISE].u = number * number * number * UINT64_C(0x9e3779b97f4a7c15);
    }
}

static bool start(void *self, skopa_error *error)
{
    return step(((struct ticker *)self)->host, "start", error);
}

static bool poll_once(void *self, skopa_error *error)
{
    struct ticker *ticker = self;
    tick(ticker);
    ticker->host->poll_at(ticker->host, ticker->host->now(ticker->host) + 20000000);
    return step(ticker->host, "poll", error);
}

static bool stop(void *self, skopa_error *error)
{
    struct ticker *ticker = self;
    tick(ticker);
    char count[24];
    snprintf(count, sizeof count, "%llu", (unsigned long long)ticker->count);
    ticker->stream->fact(ticker->stream, "count", count);
    return step(ticker->host, "stop", error);
}

static void destroy(void *self)
{
    skopa_error ignored;
    (void)step(((struct ticker *)self)->host, "destroy", &ignored);
}

static const skopa_collector collector = {.size = sizeof collector,
                                          .probe = probe,
                                          .create = create,
                                          .prepare = prepare,
                                          .attach = attach,
                                          .start = start,
                                          .poll = poll_once,
                                          .stop = stop,
                                          .destroy = destroy};

const skopa_plugin skopa_plugin_entry = {.size = sizeof(skopa_plugin),
                                         .abi_version = SKOPA_ABI_VERSION,
                                         .name = "ticker",
                                         .version = "1",
                                         .description = "numbered records, for tests",
                                         .options = options,
                                         .option_count = SKOPA_COUNT_OF(options),
                                         .option_size = sizeof(skopa_option),
                                         .collector = &collector};
