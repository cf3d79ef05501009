/* Creating tables and replacing their rows. Names are lower-case identifiers, and are quoted
 * because some are keywords. */
#include "store.h"

/* Only the tables that prove large are worth the memory of the next pace. */
static const struct {
    uint64_t after_rows;
    size_t most_tables;
} paces[] = {[INSERTER_SINGLE] = {256, 64}, [INSERTER_BATCHES] = {8192, 16}};

struct stored_table {
    struct table_sink sink;
    struct store *store;
    const struct table *table;
    struct inserter inserter; /* closed until the table exists */
    uint64_t rows_added;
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

static bool begin_table(struct table_sink *sink, const struct table *table, skopa_error *error)
{
    struct stored_table *stored = (struct stored_table *)sink;
    struct database *database = stored->store->database;
    bool is_same = stored->inserter.column_count == table->column_count;
    skopa_buffer sql = {0};
    stored->table = table;
    if (is_same) {
        skopa_buffer_printf(&sql, "DELETE FROM \"%s\"", table->name);
    } else {
        inserter_close(&stored->inserter);
        skopa_buffer_printf(&sql, "DROP TABLE IF EXISTS \"%s\"; ", table->name);
        add_definition(&sql, table);
    }
    bool good = sql.failed ? skopa_fail_memory(error)
                           : database_execute(database, skopa_buffer_text(&sql), error);
    skopa_buffer_free(&sql);
    return good && (is_same || inserter_open(&stored->inserter, database, table, error));
}

static bool add_row(struct table_sink *sink, const struct cell *cells, skopa_error *error)
{
    struct stored_table *stored = (struct stored_table *)sink;
    enum inserter_pace pace = stored->inserter.pace;
    bool hastens = pace < INSERTER_LOADS && ++stored->rows_added == paces[pace].after_rows &&
                   stored->store->hastened[pace]++ < paces[pace].most_tables;
    return (!hastens || inserter_hasten(&stored->inserter, stored->table, error)) &&
           inserter_add(&stored->inserter, cells, error);
}

static bool end_table(struct table_sink *sink, skopa_error *error)
{
    return inserter_flush(&((struct stored_table *)sink)->inserter, error);
}

static struct table_sink *open_table(struct table_store *api, skopa_error *error)
{
    struct store *store = (struct store *)api;
    struct stored_table *stored = malloc(sizeof *stored);
    struct stored_table **kept = stored ? SKOPA_ARRAY_PUSH(&store->tables) : NULL;
    if (!kept) {
        free(stored);
        skopa_fail_memory(error);
        return NULL;
    }
    *stored = (struct stored_table){.sink = {begin_table, add_row, end_table}, .store = store};
    *kept = stored;
    return &stored->sink;
}

struct store store_make(struct database *database)
{
    return (struct store){.api = {open_table, .can_join = true}, .database = database};
}

bool store_flush(struct store *store, skopa_error *error)
{
    for (size_t i = 0; i < store->tables.count; i++) {
        if (!inserter_flush(&store->tables.items[i]->inserter, error))
            return false;
    }
    return true;
}

void store_free(struct store *store)
{
    for (size_t i = 0; i < store->tables.count; i++) {
        inserter_close(&store->tables.items[i]->inserter);
        free(store->tables.items[i]);
    }
    SKOPA_ARRAY_FREE(&store->tables);
}
