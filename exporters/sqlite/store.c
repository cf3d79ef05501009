/* Creating tables and inserting rows. Values only ever reach SQLite as bound parameters. Names are
 * lower-case identifiers, and are quoted because some are keywords. */
#include "store.h"

#include "number.h"

#include <skopa/util/utf8.h>

struct inserter {
    struct table_sink sink;
    struct store *store;
    sqlite3_stmt *statement; /* NULL until the table exists */
    size_t column_count;
};

static void add_definition(skopa_buffer *sql, const struct table *table)
{
    static const char *const types[] = {[CELL_TEXT] = "TEXT",
                                        [CELL_UNSIGNED] = "INTEGER",
                                        [CELL_SIGNED] = "INTEGER",
                                        [CELL_REAL] = "REAL"};
    skopa_buffer_printf(sql, "CREATE TABLE \"%s\" (", table->name);
    for (size_t i = 0; i < table->column_count; i++)
        skopa_buffer_printf(sql, "%s\"%s\" %s", i ? ", " : "", table->columns[i].name,
                            types[table->columns[i].type]);
    for (size_t i = 0; i < table->key_count; i++)
        skopa_buffer_printf(sql, "%s\"%s\"", i ? ", " : ", PRIMARY KEY (", table->columns[i].name);
    /* A single integer key is the rowid itself; a longer one would need an index beside it. */
    skopa_buffer_add_text(sql, table->key_count > 1 ? ")) WITHOUT ROWID"
                               : table->key_count   ? "))"
                                                    : ")");
}

static bool execute_scratch(struct store *store, skopa_error *error)
{
    return store->scratch.failed
               ? skopa_fail_memory(error)
               : database_execute(store->database, skopa_buffer_text(&store->scratch), error);
}

static bool prepare_insert(struct inserter *inserter, const struct table *table, skopa_error *error)
{
    struct store *store = inserter->store;
    skopa_buffer *sql = &store->scratch;
    sql->size = 0;
    /* OR FAIL spares SQLite a journal for each statement. */
    skopa_buffer_printf(sql, "INSERT OR FAIL INTO \"%s\" VALUES (?", table->name);
    for (size_t i = 1; i < table->column_count; i++)
        skopa_buffer_add_text(sql, ", ?");
    skopa_buffer_add_char(sql, ')');
    if (sql->failed)
        return skopa_fail_memory(error);
    inserter->column_count = table->column_count;
    return sqlite3_prepare_v2(store->database->handle, skopa_buffer_text(sql), -1,
                              &inserter->statement, NULL) == SQLITE_OK ||
           database_fail(store->database, error);
}

static bool begin_table(struct table_sink *sink, const struct table *table, skopa_error *error)
{
    struct inserter *inserter = (struct inserter *)sink;
    skopa_buffer *sql = &inserter->store->scratch;
    sql->size = 0;
    if (inserter->statement && inserter->column_count == table->column_count) {
        skopa_buffer_printf(sql, "DELETE FROM \"%s\"", table->name);
        return execute_scratch(inserter->store, error);
    }
    if (inserter->statement)
        skopa_buffer_printf(sql, "DROP TABLE \"%s\"; ", table->name);
    (void)sqlite3_finalize(inserter->statement);
    inserter->statement = NULL;
    add_definition(sql, table);
    return execute_scratch(inserter->store, error) && prepare_insert(inserter, table, error);
}

static int bind_text(struct inserter *inserter, int index, const char *text)
{
    size_t valid = 0;
    for (size_t size; text[valid] && (size = skopa_utf8_character_size(text + valid)) > 0;)
        valid += size;
    if (!text[valid])
        return sqlite3_bind_text(inserter->statement, index, text, (int)valid, SQLITE_STATIC);
    skopa_buffer mended = {0};
    skopa_buffer_add_utf8(&mended, text);
    char *copy = skopa_buffer_take(&mended);
    return copy ? sqlite3_bind_text(inserter->statement, index, copy, -1, free) : SQLITE_NOMEM;
}

/* SQLite's integers are signed. An INTEGER column would round the digits of a larger number if
 * they came as text, and keeps them if they come as a blob. */
static int bind_large(struct inserter *inserter, int index, uint64_t value)
{
    char *digits = malloc(NUMBER_MAX_SIZE);
    if (!digits)
        return SQLITE_NOMEM;
    int size = (int)(number_put_unsigned(digits, value) - digits);
    return sqlite3_bind_blob(inserter->statement, index, digits, size, free);
}

static int bind_cell(struct inserter *inserter, int index, const struct cell *cell)
{
    if (cell->type == CELL_NULL)
        return sqlite3_bind_null(inserter->statement, index);
    if (cell->type == CELL_TEXT)
        return bind_text(inserter, index, cell->text);
    if (cell->type == CELL_REAL)
        return sqlite3_bind_double(inserter->statement, index, cell->real);
    if (cell->type == CELL_UNSIGNED && cell->u > INT64_MAX)
        return bind_large(inserter, index, cell->u);
    return sqlite3_bind_int64(inserter->statement, index, cell->i);
}

static bool insert_row(struct table_sink *sink, const struct cell *cells, skopa_error *error)
{
    struct inserter *inserter = (struct inserter *)sink;
    for (size_t i = 0; i < inserter->column_count; i++) {
        if (bind_cell(inserter, (int)i + 1, &cells[i]) != SQLITE_OK)
            return skopa_fail_memory(error);
    }
    bool good = sqlite3_step(inserter->statement) == SQLITE_DONE ||
                database_fail(inserter->store->database, error);
    (void)sqlite3_reset(inserter->statement);
    return good;
}

static bool end_table(struct table_sink *sink, skopa_error *error)
{
    (void)sink;
    (void)error;
    return true;
}

static struct table_sink *open_table(struct table_store *api, skopa_error *error)
{
    struct store *store = (struct store *)api;
    struct inserter *inserter = malloc(sizeof *inserter);
    struct inserter **kept = inserter ? SKOPA_ARRAY_PUSH(&store->inserters) : NULL;
    if (!kept) {
        free(inserter);
        skopa_fail_memory(error);
        return NULL;
    }
    *inserter = (struct inserter){.sink = {begin_table, insert_row, end_table}, .store = store};
    *kept = inserter;
    return &inserter->sink;
}

struct store store_make(struct database *database)
{
    return (struct store){.api = {open_table, .can_join = true}, .database = database};
}

void store_free(struct store *store)
{
    for (size_t i = 0; i < store->inserters.count; i++) {
        (void)sqlite3_finalize(store->inserters.items[i]->statement);
        free(store->inserters.items[i]);
    }
    SKOPA_ARRAY_FREE(&store->inserters);
    skopa_buffer_free(&store->scratch);
}
