/* A database as a store of tables. */
#ifndef SQLITE_STORE_H
#define SQLITE_STORE_H

#include "inserter.h"
#include "records/dataset.h"

struct stored_table;

struct store {
    struct table_store api;
    struct database *database;
    SKOPA_ARRAY(struct stored_table *) tables;
    size_t hastened[INSERTER_LOADS]; /* how many tables asked to leave each pace */
};

struct store store_make(struct database *database);
void store_free(struct store *store);

/* Inserts the rows that still wait, in tables that have not ended. */
bool store_flush(struct store *store, skopa_error *error);

#endif
