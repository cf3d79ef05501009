/* The sqlite exporter: one database with all the tables. */
#include "records/stacks.h"
#include "store.h"
#include "views.h"

#include <skopa/exporter.h>

struct sqlite {
    const skopa_export_host *host;
    struct database database;
    struct store store;
    struct dataset *dataset;
};

static void destroy(void *self)
{
    struct sqlite *sqlite = self;
    dataset_destroy(sqlite->dataset);
    store_free(&sqlite->store);
    database_free(&sqlite->database);
    free(sqlite);
}

static bool flush(void *self, skopa_error *error)
{
    struct sqlite *sqlite = self;
    return dataset_update(sqlite->dataset, error) && store_flush(&sqlite->store, error) &&
           views_update(&sqlite->database, error) && database_publish(&sqlite->database, error);
}

static void *create(const skopa_export_host *host, skopa_error *error)
{
    struct sqlite *sqlite = malloc(sizeof *sqlite);
    if (!sqlite) {
        skopa_fail_memory(error);
        return NULL;
    }
    *sqlite = (struct sqlite){.host = host, .store = store_make(&sqlite->database)};
    if (database_create(&sqlite->database, host->path, host->live, error))
        sqlite->dataset = dataset_create(host, &sqlite->store.api, error);
    if (sqlite->dataset && database_execute(&sqlite->database, STACKS_JOIN_SQL, error) &&
        (!host->live || flush(sqlite, error)))
        return sqlite;
    destroy(sqlite);
    return NULL;
}

static bool consume(void *self, const skopa_batch *batch, skopa_error *error)
{
    return dataset_consume(((struct sqlite *)self)->dataset, batch, error);
}

static bool finish(void *self, skopa_error *error)
{
    struct sqlite *sqlite = self;
    bool in_use;
    if (!dataset_finish(sqlite->dataset, error) || !views_update(&sqlite->database, error) ||
        !database_finish(&sqlite->database, &in_use, error))
        return false;
    if (in_use) {
        skopa_error notice;
        skopa_fail(&notice, SKOPA_OK, "%s is complete, but another program still has it open",
                   sqlite->host->path);
        skopa_advise(&notice, "Copy its -wal file with it, for as long as there is one.");
        sqlite->host->notice(sqlite->host, &notice);
    }
    return true;
}

/* SQLite would apply an earlier database's log to the one that takes its name. */
static const char *const side_files[] = {"profile.sqlite-wal", "profile.sqlite-shm",
                                         "profile.sqlite-journal", NULL};

static const skopa_exporter exporter = {.size = sizeof exporter,
                                        .output = "profile.sqlite",
                                        .create = create,
                                        .consume = consume,
                                        .flush = flush,
                                        .finish = finish,
                                        .destroy = destroy,
                                        .side_files = side_files};

const skopa_plugin skopa_plugin_entry = SKOPA_EXPORTER_PLUGIN(
    "sqlite", SKOPA_VERSION, "An SQLite database with all the tables", SKOPA_NO_OPTIONS, &exporter);
