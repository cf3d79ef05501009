/* The csv exporter: a folder with one file for each table, or with rocprofv3's files. */
#include "folder.h"
#include "rocprofv3.h"

#include <skopa/exporter.h>

enum { LAYOUT_TABLES, LAYOUT_ROCPROFV3 };

static const char *const layouts[] = {
    [LAYOUT_TABLES] = "tables", [LAYOUT_ROCPROFV3] = "rocprofv3", NULL};

static const skopa_option options[] = {
    {.name = "layout",
     .type = SKOPA_OPTION_CHOICE,
     .default_value = "tables",
     .help = "A file for each of skopa's tables, or the files that AMD's rocprofv3 writes",
     .choices = layouts},
};

struct csv {
    struct folder folder;
    struct dataset *dataset; /* one of these two is NULL */
    struct rocprofv3 *rocprofv3;
};

static void destroy(void *self)
{
    struct csv *csv = self;
    dataset_destroy(csv->dataset);
    rocprofv3_destroy(csv->rocprofv3);
    folder_free(&csv->folder);
    free(csv);
}

static bool flush(void *self, skopa_error *error)
{
    struct csv *csv = self;
    if (csv->rocprofv3)
        return rocprofv3_flush(csv->rocprofv3, error);
    return dataset_update(csv->dataset, error) && folder_flush(&csv->folder, error);
}

static void *create(const skopa_export_host *host, skopa_error *error)
{
    struct csv *csv = calloc(1, sizeof *csv);
    if (!csv) {
        skopa_fail_memory(error);
        return NULL;
    }
    if (folder_create(&csv->folder, host->path, error)) {
        if (host->setting(host, "layout")->integer == LAYOUT_ROCPROFV3)
            csv->rocprofv3 = rocprofv3_create(host, &csv->folder, error);
        else
            csv->dataset = dataset_create(host, &csv->folder.store, error);
    }
    if ((csv->dataset || csv->rocprofv3) && (!host->live || flush(csv, error)))
        return csv;
    destroy(csv);
    return NULL;
}

static bool consume(void *self, const skopa_batch *batch, skopa_error *error)
{
    struct csv *csv = self;
    return csv->rocprofv3 ? rocprofv3_consume(csv->rocprofv3, batch, error)
                          : dataset_consume(csv->dataset, batch, error);
}

static bool finish(void *self, skopa_error *error)
{
    struct csv *csv = self;
    return csv->rocprofv3 ? rocprofv3_finish(csv->rocprofv3, error)
                          : dataset_finish(csv->dataset, error);
}

static const skopa_exporter exporter = {.size = sizeof exporter,
                                        .output = "csv",
                                        .create = create,
                                        .consume = consume,
                                        .flush = flush,
                                        .finish = finish,
                                        .destroy = destroy};

const skopa_plugin skopa_plugin_entry =
    SKOPA_EXPORTER_PLUGIN("csv", SKOPA_VERSION, "A folder with a CSV file for each table",
                          SKOPA_OPTIONS(options), &exporter);
