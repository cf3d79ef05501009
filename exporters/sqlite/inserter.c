/* Holding rows in SQLite's own types, and binding them to prepared statements. */
#include "inserter.h"

#include "number.h"

#include <skopa/util/utf8.h>

#define BATCH_ROWS 16
#define MOST_PARAMETERS 999 /* SQLite's limit before 3.32 */
#define MOST_KEPT_BYTES 16384

struct held_value {
    int type; /* SQLITE_INTEGER and so on */
    int size; /* of text or a blob */
    union {
        int64_t integer;
        double real;
        size_t offset; /* into the inserter's bytes */
    };
};

static bool prepare(struct inserter *inserter, const struct table *table, size_t rows,
                    sqlite3_stmt **statement, skopa_error *error)
{
    skopa_buffer sql = {0};
    /* OR FAIL spares SQLite a journal to undo half a statement with. */
    skopa_buffer_printf(&sql, "INSERT OR FAIL INTO \"%s\" VALUES ", table->name);
    for (size_t i = 0; i < rows * table->column_count; i++)
        skopa_buffer_add_text(&sql, i == 0 ? "(?" : i % table->column_count ? ",?" : "),(?");
    skopa_buffer_add_char(&sql, ')');
    bool good = sql.failed ? skopa_fail_memory(error)
                           : sqlite3_prepare_v2(inserter->database->handle, skopa_buffer_text(&sql),
                                                -1, statement, NULL) == SQLITE_OK ||
                                 database_fail(inserter->database, error);
    skopa_buffer_free(&sql);
    return good;
}

bool inserter_open(struct inserter *inserter, struct database *database, const struct table *table,
                   skopa_error *error)
{
    *inserter = (struct inserter){
        .database = database, .column_count = table->column_count, .batch_rows = 1};
    return prepare(inserter, table, 1, &inserter->single, error);
}

bool inserter_batch(struct inserter *inserter, const struct table *table, skopa_error *error)
{
    size_t most = MOST_PARAMETERS / table->column_count;
    inserter->batch_rows = most < BATCH_ROWS ? most : BATCH_ROWS;
    return prepare(inserter, table, inserter->batch_rows, &inserter->batch, error);
}

void inserter_close(struct inserter *inserter)
{
    (void)sqlite3_finalize(inserter->single);
    (void)sqlite3_finalize(inserter->batch);
    SKOPA_ARRAY_FREE(&inserter->held);
    skopa_buffer_free(&inserter->bytes);
    *inserter = (struct inserter){0};
}

static struct held_value hold(skopa_buffer *bytes, const struct cell *cell)
{
    if (cell->type == CELL_NULL)
        return (struct held_value){.type = SQLITE_NULL};
    if (cell->type == CELL_REAL)
        return (struct held_value){.type = SQLITE_FLOAT, .real = cell->real};
    if (cell->type == CELL_SIGNED || (cell->type == CELL_UNSIGNED && cell->u <= INT64_MAX))
        return (struct held_value){.type = SQLITE_INTEGER, .integer = cell->i};
    struct held_value value = {.type = SQLITE_TEXT, .offset = bytes->size};
    if (cell->type == CELL_TEXT) {
        skopa_buffer_add_utf8(bytes, cell->text);
    } else {
        /* SQLite's integers are signed. An INTEGER column would round the digits of a larger number
         * if they came as text, and keeps them if they come as a blob. */
        char digits[NUMBER_MAX_SIZE];
        skopa_buffer_append(bytes, digits, (size_t)(number_put_unsigned(digits, cell->u) - digits));
        value.type = SQLITE_BLOB;
    }
    value.size = (int)(bytes->size - value.offset);
    return value;
}

static int bind_value(sqlite3_stmt *statement, int index, const struct held_value *value,
                      const char *bytes)
{
    switch (value->type) {
    case SQLITE_INTEGER:
        return sqlite3_bind_int64(statement, index, value->integer);
    case SQLITE_FLOAT:
        return sqlite3_bind_double(statement, index, value->real);
    case SQLITE_TEXT:
        return sqlite3_bind_text(statement, index, bytes + value->offset, value->size,
                                 SQLITE_STATIC);
    case SQLITE_BLOB:
        return sqlite3_bind_blob(statement, index, bytes + value->offset, value->size,
                                 SQLITE_STATIC);
    default:
        return sqlite3_bind_null(statement, index);
    }
}

static bool execute(struct inserter *inserter, sqlite3_stmt *statement,
                    const struct held_value *values, size_t count, skopa_error *error)
{
    const char *bytes = skopa_buffer_text(&inserter->bytes);
    bool good = true;
    for (size_t i = 0; good && i < count; i++)
        good = bind_value(statement, (int)i + 1, &values[i], bytes) == SQLITE_OK;
    good = (good && sqlite3_step(statement) == SQLITE_DONE) ||
           database_fail(inserter->database, error);
    (void)sqlite3_reset(statement);
    return good;
}

bool inserter_flush(struct inserter *inserter, skopa_error *error)
{
    size_t count = inserter->held.count;
    bool is_batch = inserter->batch && count == inserter->batch_rows * inserter->column_count;
    sqlite3_stmt *statement = is_batch ? inserter->batch : inserter->single;
    size_t step = is_batch ? count : inserter->column_count;
    bool good = !inserter->bytes.failed || skopa_fail_memory(error);
    for (size_t at = 0; good && at < count; at += step)
        good = execute(inserter, statement, inserter->held.items + at, step, error);
    inserter->held.count = 0;
    inserter->bytes.size = 0;
    if (inserter->bytes.capacity > MOST_KEPT_BYTES)
        skopa_buffer_free(&inserter->bytes);
    return good;
}

bool inserter_add(struct inserter *inserter, const struct cell *cells, skopa_error *error)
{
    size_t full = inserter->batch_rows * inserter->column_count;
    if (!SKOPA_ARRAY_RESERVE(&inserter->held, full))
        return skopa_fail_memory(error);
    for (size_t i = 0; i < inserter->column_count; i++)
        inserter->held.items[inserter->held.count++] = hold(&inserter->bytes, &cells[i]);
    return (inserter->held.count < full && inserter->bytes.size < MOST_KEPT_BYTES) ||
           inserter_flush(inserter, error);
}
