/* The csv exporter: a folder with one file for each table. */
#include "folder.h"

#include <skopa/exporter.h>

struct csv {
    const skopa_export_host *host;
    struct folder folder;
    struct dataset *dataset;
};

static void destroy(void *self)
{
    struct csv *csv = self;
    dataset_destroy(csv->dataset);
    folder_free(&csv->folder);
    free(csv);
}

static bool flush(void *self, skopa_error *error)
{
    struct csv *csv = self;
    return dataset_update(csv->dataset, error) && folder_flush(&csv->folder, error);
}

static void *create(const skopa_export_host *host, skopa_error *error)
{
    struct csv *csv = calloc(1, sizeof *csv);
    if (!csv) {
        skopa_fail_memory(error);
        return NULL;
    }
    csv->host = host;
    if (folder_create(&csv->folder, host->path, error))
        csv->dataset = dataset_create(host->catalog, &csv->folder.store, error);
    if (csv->dataset && (!host->live || flush(csv, error)))
        return csv;
    destroy(csv);
    return NULL;
}

static bool consume(void *self, const skopa_batch *batch, skopa_error *error)
{
    return dataset_consume(((struct csv *)self)->dataset, batch, error);
}

static bool finish(void *self, skopa_error *error)
{
    struct csv *csv = self;
    return dataset_finish(csv->dataset, csv->host, error);
}

static const skopa_exporter exporter = {.size = sizeof exporter,
                                        .output = "csv",
                                        .create = create,
                                        .consume = consume,
                                        .flush = flush,
                                        .finish = finish,
                                        .destroy = destroy};

const skopa_plugin skopa_plugin_entry = {.size = sizeof(skopa_plugin),
                                         .abi_version = SKOPA_ABI_VERSION,
                                         .name = "csv",
                                         .version = SKOPA_VERSION,
                                         .description = "A folder with a CSV file for each table",
                                         .option_size = sizeof(skopa_option),
                                         .exporter = &exporter};
