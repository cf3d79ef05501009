/* A database as a store of tables. */
#ifndef SQLITE_STORE_H
#define SQLITE_STORE_H

#include "database.h"
#include "dataset.h"

struct inserter;

struct store {
    struct table_store api;
    struct database *database;
    SKOPA_ARRAY(struct inserter *) inserters;
    skopa_buffer scratch;
};

struct store store_make(struct database *database);
void store_free(struct store *store);

#endif
