/* Keeping a store's tables in step with the records. */
#include "records/dataset.h"

#include "calls/functions.h"
#include "counters/counters.h"
#include "counters/function_metrics.h"
#include "counters/metrics.h"
#include "gpu/dispatch_counters.h"
#include "gpu/gpu_tables.h"
#include "gpu/kernel_counters.h"
#include "gpu/pc_tables.h"
#include "published.h"
#include "ranks/jobs.h"
#include "ranks/rank_report.h"
#include "records/rows.h"
#include "regions/region_tables.h"
#include "threads/thread_tables.h"

#include <skopa/ext/rereading.h>

enum {
    RUN,
    PROCESSES,
    THREADS,
    NOTICES,
    COUNTERS,
    METRICS,
    FUNCTION_METRICS,
    FUNCTIONS,
    REGION_TOTALS,
    REGION_FUNCTIONS,
    COMPUTED_TABLES
};

enum { RANKS, RANK_TOTALS, RANK_SPREAD, JOB_TABLES };

/* A run has these only if a collector of GPUs ran. */
static gpu_table_writer *const gpu_tables[] = {gpu_write_top_kernels, gpu_write_kernel_totals,
                                               gpu_write_copy_totals, gpu_write_busy,
                                               gpu_write_gaps,        gpu_write_gap_activity};

/* `layout` and `sink` are NULL until the table has begun. */
struct record_table {
    struct layout *layout;
    struct table_sink *sink;
    uint64_t row_count;
};

struct dataset {
    const skopa_export_host *host;
    const skopa_catalog *catalog;
    struct table_store *store;
    struct profile profile;
    struct interiors interiors;
    struct stacks stacks;
    struct rows rows;
    struct table_sink *computed[COMPUTED_TABLES];
    struct table_sink *gpu[SKOPA_COUNT_OF(gpu_tables)];
    struct table_sink *pc[PC_TABLES];
    struct table_sink *threads[THREAD_TABLES];
    struct gpu_readings readings;
    struct table_sink *kernel_counters;
    struct table_sink *job[JOB_TABLES];
    struct record_table dispatch_counters; /* it has no layout */
    struct record_table published[PUBLISHED_NONE];
    SKOPA_ARRAY(struct record_table) tables; /* of the other schemas, by id */
};

static bool open_sink(struct dataset *dataset, struct table_sink **sink, skopa_error *error)
{
    *sink = dataset->store->open(dataset->store, error);
    return *sink != NULL;
}

/* Begins the table, or begins it again: a capture's schema may have more fields than ours. */
static bool begin_table(struct dataset *dataset, struct record_table *table,
                        const skopa_schema *schema, skopa_error *error)
{
    if (!(table->sink ? table->sink->end(table->sink, error)
                      : open_sink(dataset, &table->sink, error)))
        return false;
    layout_destroy(table->layout);
    table->layout = layout_create(dataset->catalog, schema);
    return table->layout ? table->sink->begin(table->sink, &table->layout->table, error)
                         : skopa_fail_memory(error);
}

/* Makes sure of a table even in a capture with none of its records. */
static bool promise(struct dataset *dataset, enum published kind, skopa_error *error)
{
    struct record_table *table = &dataset->published[kind];
    return table->layout || begin_table(dataset, table, published_schema(kind), error);
}

static bool begin_tables(struct dataset *dataset, skopa_error *error)
{
    struct stacks *stacks = &dataset->stacks;
    bool good = open_sink(dataset, &stacks->levels, error) &&
                (!dataset->store->can_join || open_sink(dataset, &stacks->frames, error)) &&
                stacks_begin(stacks, error) && promise(dataset, PUBLISHED_SAMPLES, error) &&
                promise(dataset, PUBLISHED_LOSSES, error) &&
                promise(dataset, PUBLISHED_REGIONS, error);
    for (size_t i = 0; good && i < COMPUTED_TABLES; i++)
        good = open_sink(dataset, &dataset->computed[i], error);
    return good;
}

struct dataset *dataset_create(const skopa_export_host *host, struct table_store *store,
                               skopa_error *error)
{
    const skopa_catalog *catalog = host->catalog;
    struct dataset *dataset = malloc(sizeof *dataset);
    if (!dataset) {
        skopa_fail_memory(error);
        return NULL;
    }
    *dataset = (struct dataset){.host = host,
                                .catalog = catalog,
                                .store = store,
                                .profile = profile_make(catalog),
                                .readings = gpu_readings_make(catalog),
                                .interiors.profile = &dataset->profile,
                                .stacks.catalog = catalog,
                                .rows = {catalog, &dataset->profile.gpu, &dataset->stacks, {0}}};
    if (begin_tables(dataset, error))
        return dataset;
    dataset_destroy(dataset);
    return NULL;
}

void dataset_destroy(struct dataset *dataset)
{
    if (!dataset)
        return;
    for (size_t i = 0; i < PUBLISHED_NONE; i++)
        layout_destroy(dataset->published[i].layout);
    for (size_t i = 0; i < dataset->tables.count; i++)
        layout_destroy(dataset->tables.items[i].layout);
    SKOPA_ARRAY_FREE(&dataset->tables);
    gpu_readings_free(&dataset->readings);
    rows_free(&dataset->rows);
    stacks_free(&dataset->stacks);
    interiors_free(&dataset->interiors);
    profile_free(&dataset->profile);
    free(dataset);
}

static struct record_table *find_table(struct dataset *dataset, skopa_schema_id id,
                                       skopa_error *error)
{
    enum published kind = profile_kind(&dataset->profile, id);
    struct record_table *table = kind == PUBLISHED_NONE ? SKOPA_ARRAY_REACH(&dataset->tables, id)
                                                        : &dataset->published[kind];
    if (!table)
        skopa_fail_memory(error);
    /* A table with rows keeps its columns: to begin again would drop them. */
    if (!table || table->row_count > 0)
        return table;
    return begin_table(dataset, table, dataset->catalog->schema(dataset->catalog, id), error)
               ? table
               : NULL;
}

static bool write_row(struct dataset *dataset, struct record_table *table, row_describer *describe,
                      const skopa_record *record, skopa_error *error)
{
    struct cell cells[LAYOUT_MAX_COLUMNS];
    return describe(&dataset->rows, table->layout, record, ++table->row_count, cells)
               ? table->sink->row(table->sink, cells, error)
               : skopa_fail_memory(error);
}

/* Queries written for rocpd look for the calls into a GPU runtime in `regions`. */
static bool write_record(struct dataset *dataset, const skopa_record *record, skopa_error *error)
{
    struct record_table *table = find_table(dataset, record->schema, error);
    return table && write_row(dataset, table, rows_describe, record, error) &&
           (table->layout->kind != PUBLISHED_GPU_CALLS ||
            write_row(dataset, &dataset->published[PUBLISHED_REGIONS], rows_describe_call, record,
                      error));
}

static bool write_gpu_value(void *context, const struct gpu_value *value, skopa_error *error)
{
    struct dataset *dataset = context;
    struct record_table *table = &dataset->dispatch_counters;
    return (table->sink ||
            (open_sink(dataset, &table->sink, error) &&
             table->sink->begin(table->sink, dispatch_counters_table(dataset->catalog), error))) &&
           dispatch_counters_write(&dataset->profile.gpu, value, ++table->row_count, table->sink,
                                   error);
}

bool dataset_consume(struct dataset *dataset, const skopa_batch *batch, skopa_error *error)
{
    bool good = profile_consume(&dataset->profile, batch, error);
    rereader_expect(dataset->host, &dataset->profile);
    for (uint32_t i = 0; good && i < batch->count; i++) {
        const skopa_record *record = batch->records[i];
        good = write_record(dataset, record, error) &&
               gpu_readings_add(&dataset->readings, profile_kind(&dataset->profile, record->schema),
                                record, write_gpu_value, dataset, error);
    }
    if (good && gpu_samples_are_present(&dataset->profile.gpu_samples))
        good = promise(dataset, PUBLISHED_GPU_SAMPLES, error);
    if (good && dataset->profile.threads.has_states)
        good = promise(dataset, PUBLISHED_WAITS, error);
    return good && (!gpu_totals_are_present(&dataset->profile.gpu) ||
                    (promise(dataset, PUBLISHED_KERNELS, error) &&
                     promise(dataset, PUBLISHED_MEMORY_COPIES, error)));
}

/* Without a rereader, the tables that need one are left empty. */
static bool write_gpu(struct dataset *dataset, const struct rereader *rereader, skopa_error *error)
{
    if (!gpu_totals_are_present(&dataset->profile.gpu))
        return true;
    struct gpu_report report;
    bool good = gpu_report_build(&report, &dataset->profile, rereader ? GPU_GAPS : GPU_TOTALS,
                                 rereader, error);
    for (size_t i = 0; good && i < SKOPA_COUNT_OF(gpu_tables); i++)
        good = (dataset->gpu[i] || open_sink(dataset, &dataset->gpu[i], error)) &&
               gpu_tables[i](&report, SIZE_MAX, dataset->gpu[i], error);
    gpu_report_free(&report);
    return good;
}

static bool write_gpu_samples(struct dataset *dataset, skopa_error *error)
{
    if (!gpu_samples_are_present(&dataset->profile.gpu_samples))
        return true;
    struct pc_report report;
    bool good = pc_report_build(&report, &dataset->profile, error);
    for (enum pc_table i = 0; good && i < PC_TABLES; i++)
        good = (dataset->pc[i] || open_sink(dataset, &dataset->pc[i], error)) &&
               pc_table_write(&report, i, PC_KEEP_EMPTY_COLUMNS, dataset->pc[i], error);
    pc_report_free(&report);
    return good;
}

static bool write_gpu_counters(struct dataset *dataset, skopa_error *error)
{
    return !gpu_readings_are_expected(&dataset->readings) ||
           ((dataset->kernel_counters || open_sink(dataset, &dataset->kernel_counters, error)) &&
            kernel_counters_write(&dataset->profile, SIZE_MAX, dataset->kernel_counters, error));
}

static bool write_threads(struct dataset *dataset, skopa_error *error)
{
    if (!dataset->profile.threads.has_states)
        return true;
    struct thread_report report;
    bool good = thread_report_build(&report, &dataset->profile, error);
    for (size_t i = 0; good && i < THREAD_TABLES; i++)
        good = (dataset->threads[i] || open_sink(dataset, &dataset->threads[i], error)) &&
               thread_tables[i].write(&report, SIZE_MAX, dataset->threads[i], error);
    thread_report_free(&report);
    return good;
}

static bool write_ranks(struct dataset *dataset, skopa_error *error)
{
    if (!dataset->profile.is_job)
        return true;
    struct table_sink **sinks = dataset->job;
    struct rank_report report;
    bool good = rank_report_build(&report, &dataset->profile, error);
    for (size_t i = 0; good && i < JOB_TABLES; i++)
        good = sinks[i] || open_sink(dataset, &sinks[i], error);
    good = good && jobs_write_ranks(dataset->catalog, sinks[RANKS], error) &&
           ranks_write_totals(&report, SIZE_MAX, sinks[RANK_TOTALS], error) &&
           ranks_write_spread(&report, SIZE_MAX, sinks[RANK_SPREAD], error);
    rank_report_free(&report);
    return good;
}

static bool write_regions(struct dataset *dataset, skopa_error *error)
{
    struct table_sink **sinks = dataset->computed;
    struct region_rows rows;
    bool good = region_rows_build(&rows, &dataset->interiors, error) &&
                region_rows_write_totals(&rows, SIZE_MAX, sinks[REGION_TOTALS], error) &&
                region_rows_write_functions(&rows, SIZE_MAX, sinks[REGION_FUNCTIONS], error);
    SKOPA_ARRAY_FREE(&rows.list);
    return good;
}

static bool write_estimates(struct dataset *dataset, skopa_error *error)
{
    struct counters counters;
    struct metrics metrics = {0};
    bool good =
        counters_build(&counters, &dataset->profile, error) &&
        counters_write(&counters, SIZE_MAX, dataset->computed[COUNTERS], error) &&
        metrics_build(&metrics, &dataset->profile, error) &&
        metrics_write(&metrics, SIZE_MAX, dataset->computed[METRICS], error) &&
        function_metrics_write(&dataset->profile, dataset->computed[FUNCTION_METRICS], error);
    metrics_free(&metrics);
    counters_free(&counters);
    return good;
}

static bool update(struct dataset *dataset, const struct rereader *rereader, skopa_error *error)
{
    const skopa_catalog *catalog = dataset->catalog;
    struct table_sink **sinks = dataset->computed;
    struct calls calls;
    bool good = calls_build_functions(&calls, &dataset->profile, error) &&
                functions_write(&calls, SIZE_MAX, sinks[FUNCTIONS], error);
    calls_free(&calls);
    return good && stacks_write(&dataset->stacks, error) && write_regions(dataset, error) &&
           write_gpu(dataset, rereader, error) && write_estimates(dataset, error) &&
           write_gpu_samples(dataset, error) && write_gpu_counters(dataset, error) &&
           write_threads(dataset, error) && write_ranks(dataset, error) &&
           facts_write_processes(catalog, sinks[PROCESSES], error) &&
           facts_write_threads(catalog, sinks[THREADS], error) &&
           facts_write_notices(catalog, sinks[NOTICES], error) &&
           facts_write_run(catalog, sinks[RUN], error);
}

bool dataset_update(struct dataset *dataset, skopa_error *error)
{
    return update(dataset, NULL, error);
}

static bool end_tables(struct record_table *tables, size_t count, skopa_error *error)
{
    for (size_t i = 0; i < count; i++) {
        if (tables[i].sink && !tables[i].sink->end(tables[i].sink, error))
            return false;
    }
    return true;
}

static bool look_inside_regions(struct dataset *dataset, const struct rereader *rereader,
                                skopa_error *error)
{
    return !rereader || regions_count(&dataset->profile.regions) == 0 ||
           (rereader->read(rereader->source, rereader_interiors, interiors_consume,
                           &dataset->interiors, error) &&
            interiors_finish(&dataset->interiors, error));
}

bool dataset_finish(struct dataset *dataset, skopa_error *error)
{
    const skopa_export_host *host = dataset->host;
    const struct rereader through_host = {rereader_read_through_host, host};
    bool rereads = regions_count(&dataset->profile.regions) > 0 ||
                   gpu_totals_are_present(&dataset->profile.gpu);
    const struct rereader *rereader =
        rereads && host->extension(host, SKOPA_EXT_REREADING) ? &through_host : NULL;
    /* `run` goes last, so that whoever waits for `complete` then finds all the rest. */
    return end_tables(dataset->published, PUBLISHED_NONE, error) &&
           end_tables(dataset->tables.items, dataset->tables.count, error) &&
           end_tables(&dataset->dispatch_counters, 1, error) &&
           stacks_write(&dataset->stacks, error) && stacks_end(&dataset->stacks, error) &&
           look_inside_regions(dataset, rereader, error) && update(dataset, rereader, error);
}
