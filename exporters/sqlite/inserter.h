/* Inserts rows into one table. Values only ever reach SQLite as bound parameters. */
#ifndef SQLITE_INSERTER_H
#define SQLITE_INSERTER_H

#include "database.h"
#include "table/table.h"

struct held_value;

struct held_rows {
    SKOPA_ARRAY(struct held_value) values;
    skopa_buffer bytes; /* their text */
};

enum inserter_pace {
    INSERTER_SINGLE,
    INSERTER_BATCHES, /* many rows with each statement: twice as fast, in far more memory */
    INSERTER_LOADS    /* and many of those at a time, on the database's errand: about 1 MiB */
};

/* All zero is closed. */
struct inserter {
    struct database *database;
    size_t column_count;
    enum inserter_pace pace;
    size_t batch_size; /* in values */
    size_t most_held;  /* likewise */
    struct held_rows held;

    /* The errand's. */
    struct held_rows sent;
    sqlite3_stmt *single;
    sqlite3_stmt *batch;                  /* or NULL */
    SKOPA_ARRAY(struct held_value) bound; /* the last batch */
};

/* The table must exist. */
bool inserter_open(struct inserter *inserter, struct database *database, const struct table *table,
                   skopa_error *error);

/* Goes on to the next pace. */
bool inserter_hasten(struct inserter *inserter, const struct table *table, skopa_error *error);

/* A failure may come to light in a later call on the database. */
bool inserter_add(struct inserter *inserter, const struct cell *cells, skopa_error *error);

/* Inserts the rows that wait. */
bool inserter_flush(struct inserter *inserter, skopa_error *error);

/* Drops the rows that wait. */
void inserter_close(struct inserter *inserter);

#endif
