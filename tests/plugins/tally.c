/* An exporter for tests. It writes a line for each record, then the run's facts and notices, and
 * can be told to misbehave in any of its callbacks. */
#include "misbehave.h"

#include <skopa/exporter.h>

static const skopa_option options[] = {MISBEHAVE_OPTIONS};

struct tally {
    const skopa_export_host *host;
    FILE *file;
};

static bool step(const skopa_export_host *host, const char *callback, skopa_error *error)
{
    return !misbehave_is_due(host->setting(host, "in"), host->setting(host, "once"), callback) ||
           misbehave(host->setting(host, "fault")->text, error);
}

static void *create(const skopa_export_host *host, skopa_error *error)
{
    static struct tally tally;
    tally = (struct tally){host, fopen(host->path, "wxe")};
    if (!tally.file)
        skopa_fail_errno(error, errno, "cannot create %s", host->path);
    return tally.file && step(host, "create", error) ? &tally : NULL;
}

static bool consume(void *self, const skopa_batch *batch, skopa_error *error)
{
    const struct tally *tally = self;
    const skopa_catalog *catalog = tally->host->catalog;
    for (uint32_t i = 0; i < batch->count; i++) {
        const skopa_record *record = batch->records[i];
        fprintf(tally->file, "%s at %llu\n", catalog->schema(catalog, record->schema)->name,
                (unsigned long long)record->time);
    }
    return step(tally->host, "consume", error);
}

static bool flush(void *self, skopa_error *error)
{
    const struct tally *tally = self;
    return fflush(tally->file) == 0 ||
           skopa_fail_errno(error, errno, "cannot write %s", tally->host->path);
}

static bool finish(void *self, skopa_error *error)
{
    const struct tally *tally = self;
    const skopa_catalog *catalog = tally->host->catalog;
    for (uint32_t id = 1; id <= catalog->count(catalog, SKOPA_CATALOG_FACTS); id++)
        fprintf(tally->file, "%s=%s\n", catalog->fact(catalog, id)->key,
                catalog->fact(catalog, id)->value);
    for (uint32_t id = 1; id <= catalog->count(catalog, SKOPA_CATALOG_NOTICES); id++)
        fprintf(tally->file, "%s: %s\n", catalog->notice(catalog, id)->source,
                catalog->notice(catalog, id)->what);
    return flush(self, error) && step(tally->host, "finish", error);
}

static void destroy(void *self)
{
    fclose(((struct tally *)self)->file);
}

static const skopa_exporter exporter = {.size = sizeof exporter,
                                        .output = TALLY_NAME ".txt",
                                        .create = create,
                                        .consume = consume,
                                        .flush = flush,
                                        .finish = finish,
                                        .destroy = destroy};

const skopa_plugin skopa_plugin_entry = {.size = sizeof(skopa_plugin),
                                         .abi_version = SKOPA_ABI_VERSION,
                                         .name = TALLY_NAME,
                                         .version = "1",
                                         .description = "a line for each record, for tests",
                                         .options = options,
                                         .option_count = SKOPA_COUNT_OF(options),
                                         .option_size = sizeof(skopa_option),
                                         .exporter = &exporter};
