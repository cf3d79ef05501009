/* The dataset exporter: every table, partitioned by rank, for an SQL engine. */
#include "partition.h"

static const skopa_option options[] = {
    {.name = "tables",
     .type = SKOPA_OPTION_LIST,
     .help = "Only these tables and `run`, for fewer files; by default all"},
};

struct exporter {
    struct partition partition;
    struct dataset *dataset;
};

static void destroy(void *self)
{
    struct exporter *exporter = self;
    dataset_destroy(exporter->dataset);
    partition_free(&exporter->partition);
    free(exporter);
}

static void *create(const skopa_export_host *host, skopa_error *error)
{
    struct exporter *exporter = calloc(1, sizeof *exporter);
    if (!exporter) {
        skopa_fail_memory(error);
        return NULL;
    }
    if (partition_create(&exporter->partition, host, error))
        exporter->dataset = dataset_create(host, &exporter->partition.store, error);
    if (exporter->dataset)
        return exporter;
    destroy(exporter);
    return NULL;
}

static bool consume(void *self, const skopa_batch *batch, skopa_error *error)
{
    return dataset_consume(((struct exporter *)self)->dataset, batch, error);
}

static bool flush(void *self, skopa_error *error)
{
    struct exporter *exporter = self;
    return dataset_update(exporter->dataset, error) &&
           folder_flush(&exporter->partition.folder, error);
}

static bool finish(void *self, skopa_error *error)
{
    struct exporter *exporter = self;
    if (!dataset_finish(exporter->dataset, error))
        return false;
    partition_warn_of_absent(&exporter->partition);
    return true;
}

static const skopa_exporter callbacks = {.size = sizeof callbacks,
                                         .output = "dataset",
                                         .create = create,
                                         .consume = consume,
                                         .flush = flush,
                                         .finish = finish,
                                         .destroy = destroy,
                                         .by_rank = true};

const skopa_plugin skopa_plugin_entry = SKOPA_EXPORTER_PLUGIN(
    "dataset", SKOPA_VERSION, "Compressed tables by rank, for DuckDB and Spark",
    SKOPA_OPTIONS(options), &callbacks);
