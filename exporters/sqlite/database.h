/* A new SQLite database that is always inside a transaction, with errors in skopa's words. */
#ifndef SQLITE_DATABASE_H
#define SQLITE_DATABASE_H

#include <skopa/error.h>
#include <skopa/util/errand.h>

#include <sqlite3.h>

struct database {
    sqlite3 *handle;
    const char *path;
    bool is_shared; /* others may read it while it is written */
    /* It has the handle until database_await, and notes its failure in what follows. */
    skopa_errand errand;
    bool has_failed;
    skopa_error error;
};

/* `path` is borrowed, and must not exist. Call database_free even when this fails. */
bool database_create(struct database *database, const char *path, bool is_shared,
                     skopa_error *error);

bool database_await(struct database *database, skopa_error *error);

/* Awaits the errand first. */
bool database_execute(struct database *database, const char *sql, skopa_error *error);

/* Describes the failure of the last call on the handle. Returns false. */
bool database_fail(const struct database *database, skopa_error *error);

/* Lets readers see what was written so far. */
bool database_publish(struct database *database, skopa_error *error);

/* Commits. `in_use` tells that a reader kept a shared database from becoming a single file. */
bool database_finish(struct database *database, bool *in_use, skopa_error *error);

/* Finalize every statement first. */
void database_free(struct database *database);

#endif
