/* The perfetto exporter: sends each record to the part that draws its shape. */
#include "counters.h"
#include "events.h"
#include "gpu_counters.h"
#include "ranks.h"
#include "samples.h"
#include "switches.h"
#include "turns.h"

#include <ranks/jobs.h>
#include <skopa/exporter.h>

static const skopa_option options[] = {
    {.name = "max_ranks",
     .type = SKOPA_OPTION_INTEGER,
     .default_value = "64",
     .help = "Of a job, draw only the lowest so many of the chosen ranks; 0 draws all",
     .minimum = 0,
     .maximum = INT32_MAX},
};

struct exporter {
    const skopa_export_host *host;
    SKOPA_ARRAY(struct layout) layouts; /* by schema id */
    struct trace trace;
    struct run run;
    struct ranks ranks;
    uint32_t counting_rank; /* the id of the one that `turns` and `gpu_counters` are about */
    struct tracks tracks;
    struct events events;
    struct counters counters;
    struct turns turns;
    struct gpu_counters gpu_counters;
    struct samples samples;
    struct switches switches;
};

static void destroy(void *self)
{
    struct exporter *exporter = self;
    switches_free(&exporter->switches);
    samples_free(&exporter->samples);
    gpu_counters_free(&exporter->gpu_counters);
    turns_free(&exporter->turns);
    counters_free(&exporter->counters);
    events_free(&exporter->events);
    tracks_free(&exporter->tracks);
    ranks_free(&exporter->ranks);
    trace_free(&exporter->trace);
    SKOPA_ARRAY_FREE(&exporter->layouts);
    free(exporter);
}

static void *create(const skopa_export_host *host, skopa_error *error)
{
    struct exporter *exporter = calloc(1, sizeof *exporter);
    if (!exporter) {
        skopa_fail_memory(error);
        return NULL;
    }
    exporter->host = host;
    if (!trace_create(&exporter->trace, host->path, host->catalog, error)) {
        destroy(exporter);
        return NULL;
    }
    run_begin(&exporter->run, &exporter->trace, host->live);
    ranks_init(&exporter->ranks, &exporter->run,
               (uint64_t)host->setting(host, "max_ranks")->integer);
    tracks_init(&exporter->tracks, &exporter->trace, exporter->run.uuid);
    events_init(&exporter->events, &exporter->tracks, &exporter->run);
    counters_init(&exporter->counters, &exporter->tracks);
    gpu_counters_init(&exporter->gpu_counters, &exporter->counters);
    turns_init(&exporter->turns, &exporter->counters, 0);
    samples_init(&exporter->samples, &exporter->tracks, host);
    exporter->switches.tracks = &exporter->tracks;
    return exporter;
}

/* Each rank declares its own events, groups and metrics, and all but slices come rank by rank. */
static void begin_counting(struct exporter *exporter, uint32_t rank)
{
    const skopa_catalog *catalog = exporter->host->catalog;
    exporter->counting_rank = rank;
    turns_finish(&exporter->turns);
    turns_free(&exporter->turns);
    turns_init(&exporter->turns, &exporter->counters, catalog->rank(catalog, rank)->track);
    gpu_counters_begin_rank(&exporter->gpu_counters);
}

static void draw(struct exporter *exporter, const struct layout *layout, const skopa_record *record)
{
    switch (layout->schema->shape) {
    case SKOPA_SHAPE_SLICE:
        if (layout->kind == PUBLISHED_THREAD_STATES)
            switches_add(&exporter->switches, record);
        else
            events_add_slice(&exporter->events, layout, record);
        break;
    case SKOPA_SHAPE_COUNTER:
        if (layout->kind == PUBLISHED_COUNTER_SLICES)
            turns_add_slice(&exporter->turns, record);
        else if (layout->kind == PUBLISHED_GPU_COUNTER_READINGS)
            gpu_counters_add(&exporter->gpu_counters, layout->kind, record);
        else
            counters_add(&exporter->counters, layout, record);
        break;
    case SKOPA_SHAPE_SAMPLE:
        if (layout->kind == PUBLISHED_SAMPLES)
            ranks_add_sample(&exporter->ranks, record);
        /* Those have no callers, and their meaning is in their counts. */
        if (layout->kind != PUBLISHED_COUNTER_SAMPLES)
            samples_add(&exporter->samples, layout, record);
        break;
    case SKOPA_SHAPE_METADATA:
        turns_declare(&exporter->turns, layout->kind, record);
        gpu_counters_add(&exporter->gpu_counters, layout->kind, record);
        events_add_metadata(&exporter->events, layout, record);
        break;
    default:
        events_add_instant(&exporter->events, layout, record);
    }
}

static bool consume(void *self, const skopa_batch *batch, skopa_error *error)
{
    struct exporter *exporter = self;
    const skopa_catalog *catalog = exporter->host->catalog;
    for (uint32_t i = 0; i < batch->count; i++) {
        const skopa_record *record = batch->records[i];
        struct layout *layout = SKOPA_ARRAY_REACH(&exporter->layouts, record->schema);
        if (!layout)
            return skopa_fail_memory(error);
        if (!layout->schema)
            *layout = layout_of(catalog->schema(catalog, record->schema));
        uint32_t rank = jobs_rank_of(exporter->host->catalog, record->track);
        if (!ranks_are_drawing(&exporter->ranks, rank))
            continue;
        if (rank != exporter->counting_rank && layout->schema->shape != SKOPA_SHAPE_SLICE)
            begin_counting(exporter, rank);
        draw(exporter, layout, record);
    }
    return trace_check(&exporter->trace, error);
}

static bool consume_gpu_samples(void *self, const skopa_batch *batch, skopa_error *error)
{
    struct exporter *exporter = self;
    for (uint32_t i = 0; i < batch->count; i++) {
        const skopa_record *record = batch->records[i];
        if (record->schema < exporter->layouts.count &&
            exporter->layouts.items[record->schema].kind == PUBLISHED_GPU_SAMPLES &&
            ranks_are_drawing(&exporter->ranks,
                              jobs_rank_of(exporter->host->catalog, record->track)))
            samples_add(&exporter->samples, &exporter->layouts.items[record->schema], record);
    }
    return trace_check(&exporter->trace, error);
}

static bool flush(void *self, skopa_error *error)
{
    struct exporter *exporter = self;
    tracks_name_tasks(&exporter->tracks);
    stand_ins_name(&exporter->samples.stand_ins);
    return trace_flush(&exporter->trace, error);
}

static bool finish(void *self, skopa_error *error)
{
    struct exporter *exporter = self;
    if (!thinning_finish(&exporter->samples.thinning, consume_gpu_samples, exporter, error))
        return false;
    switches_finish(&exporter->switches);
    turns_finish(&exporter->turns);
    counters_finish(&exporter->counters, run_end_time(&exporter->run));
    tracks_finish(&exporter->tracks, &exporter->ranks);
    stand_ins_name(&exporter->samples.stand_ins);
    samples_finish(&exporter->samples, &exporter->run);
    gpu_counters_finish(&exporter->gpu_counters, &exporter->run);
    ranks_finish(&exporter->ranks, exporter->host);
    run_finish(&exporter->run);
    if (!trace_finish(&exporter->trace, error))
        return false;
    skopa_error notice;
    if (census_warn(&exporter->trace.census, exporter->host->catalog, &notice))
        exporter->host->notice(exporter->host, &notice);
    return true;
}

static const skopa_exporter perfetto = {
    .size = sizeof perfetto,
    .sorted_shapes = SKOPA_SHAPE_BIT(SKOPA_SHAPE_SLICE),
    .output = "trace.pftrace",
    .create = create,
    .consume = consume,
    .flush = flush,
    .finish = finish,
    .destroy = destroy,
};

const skopa_plugin skopa_plugin_entry = SKOPA_EXPORTER_PLUGIN(
    "perfetto", SKOPA_VERSION, "A time line and flame graphs for the Perfetto UI",
    SKOPA_OPTIONS(options), &perfetto);
