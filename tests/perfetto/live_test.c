/* A live export, with the test as its host so that it decides when each flush comes. */
#include "capture/reader.h"
#include "perfetto.h"
#include "spans.h"

#include <skopa/exporter.h>

#include <dlfcn.h>

#define SAMPLES                                                                                    \
    "select ts, p.name, t.name from perf_sample join thread t using (utid)"                        \
    " join process p using (upid) order by ts"
#define TITLE "select name from track where name glob 'Run*'"
#define END_MARKERS "select count(*) from slice where name = 'end of trace'"

struct live {
    const skopa_exporter *exporter;
    struct reader *reader;
    skopa_export_host host;
    void *self;
};

static const skopa_setting *give_setting(const skopa_export_host *host, const char *name)
{
    static const skopa_setting all_ranks = {.integer = 0};
    (void)host;
    CHECK_TEXT(name, "max_ranks");
    return &all_ranks;
}

static void live_begin(struct live *live)
{
    void *library = dlopen(test_stage("lib/skopa/perfetto.so"), RTLD_NOW);
    const skopa_plugin *plugin = library ? dlsym(library, SKOPA_PLUGIN_SYMBOL) : NULL;
    REQUIRE(plugin);
    live->exporter = plugin->exporter;
    struct read_options options = {
        .sorted_shapes = live->exporter->sorted_shapes, .sort_folder = ".", .follow = true};
    skopa_error error;
    live->reader = reader_open("run/capture.skopa", &options, &error);
    REQUIRE_OK(live->reader, &error);
    live->host = (skopa_export_host){.size = sizeof live->host,
                                     .live = true,
                                     .path = "trace.pftrace",
                                     .setting = give_setting,
                                     .catalog = reader_catalog(live->reader)};
    live->self = live->exporter->create(&live->host, &error);
    REQUIRE_OK(live->self, &error);
}

static void live_catch_up(struct live *live)
{
    skopa_error error;
    skopa_batch batch;
    enum read_result result;
    while ((result = reader_next(live->reader, &batch, &error)) == READ_BATCH)
        REQUIRE_OK(live->exporter->consume(live->self, &batch, &error), &error);
    REQUIRE_OK(result != READ_FAILED, &error);
    if (result == READ_WAITING) {
        REQUIRE_OK(live->exporter->flush(live->self, &error), &error);
        return;
    }
    REQUIRE_OK(live->exporter->finish(live->self, &error), &error);
    live->exporter->destroy(live->self);
    reader_close(live->reader);
}

TEST(a_live_trace_loads_after_each_flush_with_the_newest_names)
{
    struct fixture *fixture = fixture_begin("run");
    fixture_process(fixture, 7, 0, "sh", "sh -c app");
    skopa_track_id thread = fixture_thread(fixture, 7, 7, "sh");
    fixture_sample(fixture, thread, 100, "main", 1);
    fixture_flush(fixture);
    struct live live;
    live_begin(&live);
    live_catch_up(&live);
    PERFETTO_CHECK("trace.pftrace", {SAMPLES, "100|sh|sh"}, {TITLE, "Run (live)"},
                   {END_MARKERS, "0"});

    fixture_process(fixture, 7, 0, "my app", "'./my app'");
    fixture_sample(fixture, fixture_thread(fixture, 7, 7, "my app"), 50, "main", 1);
    add_span(fixture, thread, "work", 60, 10);
    fixture_flush(fixture);
    live_catch_up(&live);
    PERFETTO_CHECK("trace.pftrace", {SAMPLES, "50|my app|my app\n100|my app|my app"});

    fixture_process(fixture, 7, 0, "last", NULL);
    fixture_thread(fixture, 7, 7, "last");
    fixture_finish(fixture);
    reader_stop_following(live.reader);
    live_catch_up(&live);
    PERFETTO_CHECK("trace.pftrace", {SAMPLES, "50|last|last\n100|last|last"}, {TITLE, "Run"},
                   {"select ts, dur from slice where name = 'work'", "60|10"}, {END_MARKERS, "1"});
}
