/* SQLite in terms of cells. It is a module that only `skopa overhead` loads: linked in, the library
 * would lengthen the start of every `skopa run`. */
#ifndef OVERHEAD_SQL_H
#define OVERHEAD_SQL_H

#include "table/table.h"

#define SQL_MODULE "libskopa-sql.so"
#define SQL_SYMBOL "skopa_sql"
#define SQL_MAX_COLUMNS 32

struct sqlite3;

/* The cells are borrowed for the call. Numbers come as CELL_REAL. */
typedef bool sql_consumer(void *context, const struct cell *cells, skopa_error *error);

struct sql_request {
    const char *text; /* one statement, or several if there are no parameters */
    const struct cell *parameters;
    size_t parameter_count;
    sql_consumer *consume; /* or NULL */
    void *context;
};

struct sql {
    /* Of a file that exists. Close the handle even when this fails. */
    bool (*open)(const char *path, struct sqlite3 **handle, skopa_error *error);
    /* SKOPA_ERROR_INVALID means that the file is no database. */
    bool (*run)(struct sqlite3 *handle, const struct sql_request *request, skopa_error *error);
    void (*close)(struct sqlite3 *handle);
};

#endif
