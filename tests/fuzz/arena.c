/* An input's first letter chooses collectors, and its other lines are what a program does to the
 * memory that it shares with them (intruder.h). The real plugins take the messages, and the real
 * pipeline the records. Whatever the program did, the recording ends well and its capture is sound.
 */
#include "capture/reader.h"
#include "fuzz.h"
#include "intruder.h"
#include "launch/environment.h"
#include "pen.h"
#include "pipeline/pipeline.h"
#include "pipeline/store.h"
#include "select/selector.h"
#include "symbols.h"

#include "../../plugins/amd-gpu/topology.h"

#include <sys/epoll.h>
#include <sys/stat.h>

#define CAPTURE "capture"

static const struct {
    uint8_t letter;
    const char *yaml;
} choices[] = {
    {'m', "collectors: {markers: {buffer_size: 4KiB}}"},
    {'r', "{regions: [a], collectors: {markers: {buffer_size: 4KiB}}}"},
    {'t', "collectors: {pcsample: {method: timer, stack_size: 1KiB, ring_size: 64KiB}}"},
    {'g', "collectors: {pcsample: {method: off, gpu_method: host_trap, gpu_buffer_size: 4KiB}}"},
    {'a', "collectors: {amd-gpu: {buffer_size: 4KiB, telemetry: off, counters: SQ_WAVES}}"},
};

static const struct host_extension extensions[] = {
    {SKOPA_EXT_CALLER_STACKS, &symbols_caller_stacks_extension},
    {SKOPA_EXT_LINES, &symbols_lines_extension},
    {SKOPA_EXT_NAMES, &symbols_names_extension},
    {SKOPA_EXT_STACKS, &symbols_stacks_extension},
    {NULL, NULL}};

struct recording {
    const struct config *config;
    struct resolver resolver;
    struct watch watch;
    struct collectors collectors;
    struct selector selector;
    struct environment environment;
    struct capture_writer *writer;
};

/* A thread of the recording runs when it is joined, so that an input always takes the same course.
 * No queue fills meanwhile, since inputs are small. */
static struct {
    bool is_on;
    pthread_t count;
    struct deferred {
        void *(*run)(void *);
        void *argument;
    } all[4];
} threads;

int __real_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                          void *argument);
int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                          void *argument);
int __real_pthread_join(pthread_t thread, void **result);
int __wrap_pthread_join(pthread_t thread, void **result);
int __wrap_pthread_setname_np(pthread_t thread, const char *name);

int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                          void *argument)
{
    if (!threads.is_on)
        return __real_pthread_create(thread, attributes, run, argument);
    EXPECT(threads.count < SKOPA_COUNT_OF(threads.all));
    threads.all[ *thread = threads.count++] = (struct deferred){run, argument};
    return 0;
}

int __wrap_pthread_join(pthread_t thread, void **result)
{
    if (!threads.is_on)
        return __real_pthread_join(thread, result);
    (void)threads.all[thread].run(threads.all[thread].argument);
    return 0;
}

int __wrap_pthread_setname_np(pthread_t thread, const char *name)
{
    (void)thread, (void)name;
    return 0;
}

static void make_gpu(void)
{
    static const char properties[] = "simd_count 4\ngfx_target_version 90010\nlocation_id 1\n";
    char path[] = "." TOPOLOGY_FOLDER "/nodes/0/properties";
    for (char *slash = path + 1; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        EXPECT(mkdir(path, 0755) == 0);
    }
    fuzz_write_file(path, properties, strlen(properties));
}

static struct loaded {
    struct config config;
    struct plugin plugin;
} loaded[SKOPA_COUNT_OF(choices)];

/* No program is started, and a probe would only find that the pen has no driver. */
static void load_choices(void)
{
    make_gpu();
    for (size_t i = 0; i < SKOPA_COUNT_OF(choices); i++) {
        skopa_error error;
        const struct config_request request = {.source = "./profile.yaml"};
        fuzz_write_file(request.source, choices[i].yaml, strlen(choices[i].yaml));
        struct config *config = &loaded[i].config;
        EXPECT_OK(config_load(config, &request, &error), &error);
        const struct plugin *plugin = loader_load(config, config->collectors.items, &error);
        EXPECT_OK(plugin, &error);
        loaded[i].plugin = *plugin;
        loaded[i].plugin.collector.probe = NULL;
        loaded[i].plugin.collector.prepare = NULL;
    }
}

static void tell(const char *source, const skopa_error *message)
{
    fuzz_abort(__FILE__, __LINE__, source, message->what);
}

static void add_collector(struct recording *recording, const struct plugin *plugin)
{
    skopa_error error;
    struct collectors *collectors = &recording->collectors;
    const struct config_plugin *entry = recording->config->collectors.items;
    struct settings *settings = settings_bind(&plugin->descriptor, entry, &error);
    EXPECT_OK(settings && collectors_add(collectors, entry, plugin, settings, extensions, &error),
              &error);
    /* Or pcsample would miss amd-gpu. */
    collectors->all.items[0]->host.api.is_for_run = false;
}

static void start(struct recording *recording, const struct plugin *plugin)
{
    skopa_error error;
    const struct config *config = recording->config;
    struct collectors *collectors = &recording->collectors;
    const skopa_launch *launch = &recording->environment.api;
    *collectors = (struct collectors){.config = config, .watch = &recording->watch, .tell = tell};
    struct host_services *services = &collectors->services;
    services->epoll = epoll_create1(EPOLL_CLOEXEC);
    services->pipeline =
        pipeline_create(PEN_START_TIME, &recording->resolver, PIPELINE_BUDGET, &error);
    EXPECT_OK(services->pipeline && symbols_create(&recording->resolver, &error), &error);
    add_collector(recording, plugin);
    (void)unlink(CAPTURE);
    EXPECT_OK(environment_init(&recording->environment, config, &error) &&
                  collectors_prepare(collectors, launch, &error) &&
                  selector_prepare(&recording->selector, &config->selection, collectors, &error) &&
                  collectors_open_arena(collectors, launch, &error) &&
                  collectors_start(collectors, PEN_FIRST_PID, &error) &&
                  selector_check(&recording->selector, &error) &&
                  (recording->writer = capture_writer_create(CAPTURE, &error)) &&
                  pipeline_start(services->pipeline, recording->writer, &error),
              &error);
    selector_start(&recording->selector);
}

static void poll_once(void *context)
{
    struct recording *recording = context;
    EXPECT(selector_answer(&recording->selector));
    collectors_poll(&recording->collectors);
    selector_report(&recording->selector);
}

static void finish(struct recording *recording)
{
    skopa_error error;
    struct collectors *collectors = &recording->collectors;
    const skopa_host *host = &collectors->all.items[0]->host.api;
    poll_once(recording);
    selector_finish(&recording->selector, host->now(host));
    collectors_stop(collectors, 0);
    EXPECT_OK(pipeline_finish(collectors->services.pipeline, &error) &&
                  capture_writer_finish(recording->writer, &error),
              &error);
    collectors_free(collectors);
    pipeline_destroy(collectors->services.pipeline);
    symbols_destroy(&recording->resolver);
    capture_writer_destroy(recording->writer);
    environment_free(&recording->environment);
    (void)close(collectors->services.epoll);
}

static bool ignore_batch(void *context, const skopa_batch *batch, skopa_error *error)
{
    (void)context, (void)batch, (void)error;
    return true;
}

static void check_capture(void)
{
    skopa_error error;
    struct reader *reader = reader_open(CAPTURE, &(struct read_options){0}, &error);
    EXPECT_OK(reader && reader_read_all(reader, ignore_batch, NULL, &error), &error);
    const skopa_catalog *catalog = reader_catalog(reader);
    const char *complete = catalog->find_fact(catalog, "complete");
    EXPECT(!complete || strcmp(complete, "0") != 0);
    for (uint32_t id = 1; id <= catalog->count(catalog, SKOPA_CATALOG_NOTICES); id++)
        EXPECT(strcmp(catalog->notice(catalog, id)->what, STORE_STRAY_IDS) != 0);
    reader_close(reader);
}

bool fuzz_one(const uint8_t *bytes, size_t size)
{
    if (!loaded[0].plugin.path)
        load_choices();
    size_t chosen = 0;
    while (chosen < SKOPA_COUNT_OF(choices) && (size == 0 || bytes[0] != choices[chosen].letter))
        chosen++;
    if (chosen == SKOPA_COUNT_OF(choices))
        return false;
    struct recording recording = {.config = &loaded[chosen].config};
    threads.is_on = true;
    threads.count = 0;
    start(&recording, &loaded[chosen].plugin);
    (void)fuzz_take_piece(&bytes, &size, "\n");
    intruder_act(&recording.collectors.services.arena, bytes, size, poll_once, &recording);
    finish(&recording);
    threads.is_on = false;
    check_capture();
    return true;
}
