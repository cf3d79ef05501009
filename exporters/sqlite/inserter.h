/* Inserts rows into one table. Values only ever reach SQLite as bound parameters. */
#ifndef SQLITE_INSERTER_H
#define SQLITE_INSERTER_H

#include "database.h"
#include "table.h"

struct held_value;

/* All zero is closed. */
struct inserter {
    struct database *database;
    size_t column_count;
    sqlite3_stmt *single;
    sqlite3_stmt *batch;                 /* or NULL */
    size_t batch_rows;                   /* so many wait to be inserted together */
    SKOPA_ARRAY(struct held_value) held; /* the rows that wait */
    skopa_buffer bytes;                  /* their text */
};

/* The table must exist. */
bool inserter_open(struct inserter *inserter, struct database *database, const struct table *table,
                   skopa_error *error);

/* From now on inserts many rows with each statement: twice as fast, in far more memory. */
bool inserter_batch(struct inserter *inserter, const struct table *table, skopa_error *error);

bool inserter_add(struct inserter *inserter, const struct cell *cells, skopa_error *error);

/* Inserts the rows that wait. */
bool inserter_flush(struct inserter *inserter, skopa_error *error);

/* Drops the rows that wait. */
void inserter_close(struct inserter *inserter);

#endif
