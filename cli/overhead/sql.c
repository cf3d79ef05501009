/* The module of sql.h. */
#include "sql.h"

#include <sqlite3.h>

#define PATIENCE_MS 60000

static bool fail(sqlite3 *handle, skopa_error *error)
{
    int code = sqlite3_errcode(handle);
    const char *path = handle ? sqlite3_db_filename(handle, "main") : NULL;
    skopa_fail(error, code == SQLITE_NOTADB ? SKOPA_ERROR_INVALID : SKOPA_ERROR_SYSTEM,
               "cannot use %s: %s", path ? path : "the database", sqlite3_errmsg(handle));
    if (code == SQLITE_BUSY)
        skopa_advise(error, "Another program has held it for a minute. End its transaction.");
    else
        skopa_advise(error, "Name another database with --database.");
    return false;
}

/* Even a reader may have to roll back what a killed writer left. SQLite falls back on reading. */
static bool open_database(const char *path, sqlite3 **handle, skopa_error *error)
{
    return (sqlite3_open_v2(path, handle, SQLITE_OPEN_READWRITE, NULL) == SQLITE_OK &&
            sqlite3_busy_timeout(*handle, PATIENCE_MS) == SQLITE_OK) ||
           fail(*handle, error);
}

static int bind_cell(sqlite3_stmt *statement, int index, struct cell cell)
{
    switch (cell.type) {
    case CELL_NULL:
        return sqlite3_bind_null(statement, index);
    case CELL_TEXT:
        return sqlite3_bind_text(statement, index, cell.text, -1, NULL);
    case CELL_REAL:
        return sqlite3_bind_double(statement, index, cell.real);
    default:
        return sqlite3_bind_int64(statement, index, cell.i);
    }
}

static struct cell read_cell(sqlite3_stmt *statement, int index)
{
    int type = sqlite3_column_type(statement, index);
    if (type == SQLITE_INTEGER || type == SQLITE_FLOAT)
        return cell_real(sqlite3_column_double(statement, index));
    return cell_text((const char *)sqlite3_column_text(statement, index));
}

static bool step_through(sqlite3 *handle, sqlite3_stmt *statement,
                         const struct sql_request *request, skopa_error *error)
{
    for (size_t i = 0; i < request->parameter_count; i++) {
        if (bind_cell(statement, (int)i + 1, request->parameters[i]) != SQLITE_OK)
            return fail(handle, error);
    }
    int result;
    while ((result = sqlite3_step(statement)) == SQLITE_ROW) {
        struct cell cells[SQL_MAX_COLUMNS] = {0};
        for (int i = 0; i < sqlite3_column_count(statement) && i < SQL_MAX_COLUMNS; i++)
            cells[i] = read_cell(statement, i);
        if (request->consume && !request->consume(request->context, cells, error))
            return false;
    }
    return result == SQLITE_DONE || fail(handle, error);
}

static bool run(sqlite3 *handle, const struct sql_request *request, skopa_error *error)
{
    bool good = true;
    for (const char *rest = request->text; good && *rest;) {
        sqlite3_stmt *statement;
        if (sqlite3_prepare_v2(handle, rest, -1, &statement, &rest) != SQLITE_OK)
            return fail(handle, error);
        good = !statement || step_through(handle, statement, request, error);
        (void)sqlite3_finalize(statement);
    }
    return good;
}

static void close_database(sqlite3 *handle)
{
    (void)sqlite3_close(handle);
}

__attribute__((visibility("default")))
const struct sql skopa_sql = {open_database, run, close_database};
