/* Holding rows in SQLite's own types, and binding them to prepared statements.
 *
 * A statement keeps what was bound to it, and many columns seldom change. So a batch binds only
 * what differs from the batch before. */
#include "inserter.h"

#include "table/number.h"

#include <skopa/util/utf8.h>

#define BATCH_ROWS 32
#define LOAD_VALUES 32768
#define MOST_PARAMETERS 999 /* SQLite's limit before 3.32 */
#define MOST_KEPT_BYTES 16384
#define MOST_LOAD_BYTES 524288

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
    if (!database_await(inserter->database, error))
        return false;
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
    *inserter = (struct inserter){.database = database,
                                  .column_count = table->column_count,
                                  .most_held = table->column_count};
    return prepare(inserter, table, 1, &inserter->single, error);
}

bool inserter_hasten(struct inserter *inserter, const struct table *table, skopa_error *error)
{
    if (++inserter->pace == INSERTER_LOADS) {
        inserter->most_held = LOAD_VALUES / inserter->batch_size * inserter->batch_size;
        return true;
    }
    size_t most = MOST_PARAMETERS / table->column_count;
    size_t rows = most < BATCH_ROWS ? most : BATCH_ROWS;
    inserter->most_held = inserter->batch_size = rows * table->column_count;
    return (SKOPA_ARRAY_RESIZE(&inserter->bound, inserter->batch_size) ||
            skopa_fail_memory(error)) &&
           prepare(inserter, table, rows, &inserter->batch, error);
}

static void free_rows(struct held_rows *rows)
{
    SKOPA_ARRAY_FREE(&rows->values);
    skopa_buffer_free(&rows->bytes);
}

void inserter_close(struct inserter *inserter)
{
    if (inserter->database)
        skopa_errand_wait(&inserter->database->errand);
    (void)sqlite3_finalize(inserter->single);
    (void)sqlite3_finalize(inserter->batch);
    free_rows(&inserter->held);
    free_rows(&inserter->sent);
    SKOPA_ARRAY_FREE(&inserter->bound);
    *inserter = (struct inserter){0};
}

/* `above` is the same column's value in the row before, or NULL. Equal text is held once. */
static struct held_value hold(skopa_buffer *bytes, const struct cell *cell,
                              const struct held_value *above)
{
    if (cell->type == CELL_NULL)
        return (struct held_value){.type = SQLITE_NULL};
    if (cell->type == CELL_REAL)
        return (struct held_value){.type = SQLITE_FLOAT, .real = cell->real};
    if (cell->type == CELL_SIGNED || (cell->type == CELL_UNSIGNED && cell->u <= INT64_MAX))
        return (struct held_value){.type = SQLITE_INTEGER, .integer = cell->i};
    if (cell->type == CELL_TEXT && above && above->type == SQLITE_TEXT && !bytes->failed &&
        strcmp(cell->text, bytes->data + above->offset) == 0)
        return *above;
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
    skopa_buffer_add_char(bytes, '\0');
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

static bool is_same(const struct held_value *one, const struct held_value *other)
{
    return one->type == other->type && one->integer == other->integer;
}

/* It lay in the bytes of earlier rows. */
static void forget_bound_text(struct inserter *inserter)
{
    for (size_t i = 0; i < inserter->bound.count; i++) {
        struct held_value *value = &inserter->bound.items[i];
        if (value->type == SQLITE_TEXT || value->type == SQLITE_BLOB)
            value->type = 0;
    }
}

/* `bound` is NULL, or holds what the statement has, and is kept so. */
static bool execute(sqlite3_stmt *statement, const struct held_value *values, size_t count,
                    const char *bytes, struct held_value *bound)
{
    for (size_t i = 0; i < count; i++) {
        if (bound && is_same(&values[i], &bound[i]))
            continue;
        if (bind_value(statement, (int)i + 1, &values[i], bytes) != SQLITE_OK)
            return false;
        if (bound)
            bound[i] = values[i];
    }
    bool good = sqlite3_step(statement) == SQLITE_DONE;
    return sqlite3_reset(statement) == SQLITE_OK && good;
}

/* Empties `rows`. */
static bool insert(struct inserter *inserter, struct held_rows *rows, skopa_error *error)
{
    const char *bytes = skopa_buffer_text(&rows->bytes);
    bool good = !rows->bytes.failed || skopa_fail_memory(error);
    forget_bound_text(inserter);
    for (size_t at = 0, step; good && at < rows->values.count; at += step) {
        bool is_batch = inserter->batch && rows->values.count - at >= inserter->batch_size;
        step = is_batch ? inserter->batch_size : inserter->column_count;
        good = execute(is_batch ? inserter->batch : inserter->single, rows->values.items + at, step,
                       bytes, is_batch ? inserter->bound.items : NULL) ||
               database_fail(inserter->database, error);
    }
    rows->values.count = rows->bytes.size = 0;
    return good;
}

static void insert_sent_rows(void *context)
{
    struct inserter *inserter = context;
    struct database *database = inserter->database;
    database->has_failed = !insert(inserter, &inserter->sent, &database->error);
}

static bool send_rows(struct inserter *inserter, skopa_error *error)
{
    if (!database_await(inserter->database, error))
        return false;
    struct held_rows emptied = inserter->sent;
    inserter->sent = inserter->held;
    inserter->held = emptied;
    skopa_errand_start(&inserter->database->errand, insert_sent_rows, inserter);
    return true;
}

bool inserter_flush(struct inserter *inserter, skopa_error *error)
{
    if (!inserter->database)
        return true;
    bool good =
        database_await(inserter->database, error) && insert(inserter, &inserter->held, error);
    if (inserter->held.bytes.capacity > MOST_KEPT_BYTES)
        skopa_buffer_free(&inserter->held.bytes);
    return good;
}

bool inserter_add(struct inserter *inserter, const struct cell *cells, skopa_error *error)
{
    struct held_rows *held = &inserter->held;
    if (!SKOPA_ARRAY_RESERVE(&held->values, inserter->most_held))
        return skopa_fail_memory(error);
    struct held_value *values = held->values.items + held->values.count;
    const struct held_value *above = held->values.count ? values - inserter->column_count : NULL;
    for (size_t i = 0, count = inserter->column_count; i < count; i++)
        values[i] = hold(&held->bytes, &cells[i], above ? &above[i] : NULL);
    held->values.count += inserter->column_count;
    bool sends = inserter->pace == INSERTER_LOADS;
    if (held->values.count < inserter->most_held &&
        held->bytes.size < (sends ? MOST_LOAD_BYTES : MOST_KEPT_BYTES))
        return true;
    return sends ? send_rows(inserter, error) : inserter_flush(inserter, error);
}
