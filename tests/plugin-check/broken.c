/* Plugins that break the rules named in their option `faults`: a collector, or with SLOPPY an
 * exporter. With MALFORMED the collector's options and symbols are wrong. */
#include <skopa/exporter.h>
#include <skopa/ext/channels.h>

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <unistd.h>

static const char *faults;

static bool has(const char *fault)
{
    return strstr(faults, fault) != NULL;
}

static void misbehave(void)
{
    if (has("crash"))
        __builtin_trap();
    if (has("exit"))
        _exit(0);
    while (has("hang"))
        (void)pause();
    if (has("print"))
        (void)puts("debugging");
}

static const skopa_option options[] = {
    {"faults", SKOPA_OPTION_TEXT, "none", "the rules to break", 0, 0, NULL},
#ifdef MALFORMED
    {"Loud", SKOPA_OPTION_TEXT, NULL, "has a capital", 0, 0, NULL},
    {"size", SKOPA_OPTION_INTEGER, NULL, "has no range", 9, 1, NULL},
#endif
};

#ifdef SLOPPY
static void *create(const skopa_export_host *host, skopa_error *error)
{
    faults = host->setting(host, "faults")->text;
    if (has("typo") && !host->setting(host, "falts"))
        __builtin_trap();
    int file = open(has("elsewhere") ? "stray" : host->path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    if (file >= 0 && !has("leak"))
        (void)close(file);
    (void)error;
    return (void *)&faults;
}

static bool consume(void *self, const skopa_batch *batch, skopa_error *error)
{
    (void)self;
    (void)batch;
    misbehave();
    return !has("picky") || skopa_fail(error, SKOPA_ERROR_INVALID, "unknown schema");
}

static bool finish(void *self, skopa_error *error)
{
    (void)self;
    (void)error;
    return true;
}

static void destroy(void *self)
{
    (void)self;
}

static const skopa_exporter exporter = {.size = sizeof exporter,
                                        .output = "sloppy.txt",
                                        .create = create,
                                        .consume = consume,
                                        .finish = finish,
                                        .destroy = destroy};
#define IDENTITY .name = "sloppy", .exporter = &exporter
#else
static const skopa_host *host;
static skopa_stream *stream;
static skopa_schema_id schema;

static void *linger(void *unused)
{
    host->poll_at(host, 0);
    for (;;)
        (void)pause();
    return unused;
}

static void break_many(skopa_error *error)
{
    (void)open("/dev/zero", O_RDONLY);
    (void)signal(SIGUSR1, SIG_IGN);
    host->poll_at(host, 0);
    pthread_t thread;
    (void)pthread_create(&thread, NULL, linger, NULL);
    static const skopa_field field[] = {{"name", NULL, SKOPA_TYPE_STRING, SKOPA_ROLE_NAME, 0}};
    static const skopa_schema bad = SKOPA_SCHEMA("unruly_slices", SKOPA_SHAPE_SLICE, field);
    (void)host->define_schema(host, &bad, error);
    const skopa_channels *channels = host->extension(host, SKOPA_EXT_CHANNELS);
    skopa_channel_info info = {.size = sizeof info, .kind = SKOPA_CHANNEL_RINGS, .name = "unruly"};
    (void)channels->open(host, &info, error);
    info.name = "unruly-noise";
    info.module = "noisy";
    (void)channels->open(host, &info, error);
}

static void *create(const skopa_host *given, skopa_error *error)
{
    static const skopa_field field[] = {{"name", NULL, SKOPA_TYPE_STRING, SKOPA_ROLE_NAME, 0},
                                        {"level", NULL, SKOPA_TYPE_REAL, SKOPA_ROLE_VALUE, 0},
                                        {"count", NULL, SKOPA_TYPE_SIGNED, SKOPA_ROLE_VALUE, 0}};
    static const skopa_schema ticks = SKOPA_SCHEMA("unruly_ticks", SKOPA_SHAPE_INSTANT, field);
    host = given;
    faults = host->setting(host, "faults")->text;
    if (has("typo") && !host->setting(host, "falts"))
        __builtin_trap();
    if (has("many"))
        break_many(error);
    schema = host->define_schema(host, &ticks, error);
    stream = schema ? host->open_stream(host, NULL, error) : NULL;
    return stream;
}

static bool stop(void *self, skopa_error *error)
{
    (void)self;
    (void)error;
    misbehave();
    skopa_value *values = stream->add(stream, schema, 0, host->now(host) << (has("many") ? 12 : 0));
    if (!values && has("trusting"))
        __builtin_trap();
    if (values && has("many"))
        values[0].u = 999;
    if (values && has("careless")) {
        values[1].u = 40;
        values[2].real = 40;
        (void)((volatile skopa_value *)values)[3].u;
    }
    return !has("many");
}

static uint32_t probe(const skopa_host *given, skopa_error *why)
{
    (void)why;
    return strstr(given->setting(given, "faults")->text, "careless") != NULL;
}

static const skopa_collector collector = {
    .size = sizeof collector, .probe = probe, .create = create, .stop = stop};
#ifdef MALFORMED
SKOPA_EXPORT int stray_symbol;
int stray_symbol;
#define IDENTITY .name = "malformed", .collector = &collector
#else
#define IDENTITY .name = "unruly", .collector = &collector
#endif
#endif

const skopa_plugin skopa_plugin_entry = {.size = sizeof(skopa_plugin),
                                         .abi_version = SKOPA_ABI_VERSION,
                                         .version = "1",
                                         .description = "breaks rules",
                                         .options = options,
                                         .option_count = SKOPA_COUNT_OF(options),
                                         .option_size = sizeof(skopa_option),
                                         IDENTITY};
