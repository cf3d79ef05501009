/* Between the tables of analysis/ and their files: choosing the columns, putting hashes for the
 * stacks' ids, and writing CSV that DuckDB and Spark read alike. */
#include "partition.h"

#include "table/escape.h"

#include <skopa/util/file.h>

#include <limits.h>
#include <stddef.h>

struct partition_table {
    struct table_sink sink;
    struct partition *partition;
    struct table_sink *file;
    bool has_file; /* its sink has begun */
    bool is_wanted;
    bool is_frames;
    bool repeats_stack; /* the frames now coming are in the file already */
    const struct table *source;
    struct table kept; /* named by its file's path */
    skopa_buffer name;
    SKOPA_ARRAY(struct column) columns;
    SKOPA_ARRAY(size_t) places; /* of those columns in the source */
    SKOPA_ARRAY(struct cell) cells;
};

static bool end_line(skopa_buffer *out, skopa_error *error)
{
    skopa_buffer_add_char(out, '\n');
    return !out->failed || skopa_fail_memory(error);
}

static bool write_header(struct table_sink *sink, const struct table *table, skopa_error *error)
{
    struct table_renderer *renderer = (struct table_renderer *)sink;
    renderer->table = table;
    for (size_t i = 0; i < table->column_count; i++)
        skopa_buffer_printf(renderer->out, "%s%s", i ? "," : "", table->columns[i].name);
    return end_line(renderer->out, error);
}

/* All text is quoted, so that no engine trims it or takes it for NULL or a comment. */
static bool write_row(struct table_sink *sink, const struct cell *cells, skopa_error *error)
{
    struct table_renderer *renderer = (struct table_renderer *)sink;
    for (size_t i = 0; i < renderer->table->column_count; i++) {
        if (i > 0)
            skopa_buffer_add_char(renderer->out, ',');
        if (cells[i].type == CELL_TEXT)
            escape_csv_verbatim(renderer->out, cells[i].text);
        else if (cells[i].type != CELL_NULL)
            table_add_json(renderer->out, cells[i]);
    }
    return end_line(renderer->out, error);
}

static struct table_renderer make_renderer(skopa_buffer *out)
{
    struct table_renderer renderer = table_renderer_make(TABLE_CSV, out);
    renderer.sink.begin = write_header;
    renderer.sink.row = write_row;
    return renderer;
}

static bool compress(struct folder *folder, skopa_buffer *rows, skopa_error *error)
{
    struct partition *partition =
        (struct partition *)(void *)((char *)folder - offsetof(struct partition, folder));
    size_t bound = ZSTD_compressBound(rows->size);
    char *packed = skopa_buffer_reserve(&partition->packed, bound);
    if (!packed)
        return skopa_fail_memory(error);
    size_t size = ZSTD_compress2(partition->compressor, packed, bound, rows->data, rows->size);
    if (ZSTD_isError(size))
        return skopa_fail(error, SKOPA_ERROR_SYSTEM, "cannot compress: %s",
                          ZSTD_getErrorName(size));
    rows->size = 0;
    skopa_buffer_append(rows, packed, size);
    return !rows->failed || skopa_fail_memory(error);
}

static bool has_unit(const struct column *column, const char *unit)
{
    return column->unit && strcmp(column->unit, unit) == 0;
}

/* Times get subtracted, which an unsigned type would turn into an error. */
static const char *name_type(const struct column *column)
{
    if (column->type == CELL_UNSIGNED && !has_unit(column, "ns") && !has_unit(column, STACK_UNIT))
        return "unsigned";
    return column->type == CELL_TEXT ? "text" : column->type == CELL_REAL ? "real" : "integer";
}

static bool write_file(const char *path, skopa_buffer *content, skopa_error *error)
{
    (void)unlink(path);
    return skopa_file_save(path, content, error);
}

static bool write_columns(const struct partition_table *table, skopa_error *error)
{
    skopa_buffer path = {0};
    skopa_buffer text = {0};
    for (size_t i = 0; i < table->columns.count; i++) {
        const struct column *column = &table->columns.items[i];
        skopa_buffer_printf(&text, "%s %s\n", column->name, name_type(column));
    }
    const struct folder *folder = &table->partition->folder;
    skopa_buffer_printf(&path, "%s/%s/_columns", folder->path, table->source->name);
    bool good = folder_add(folder, table->source->name, error) &&
                (path.failed || text.failed ? skopa_fail_memory(error)
                                            : write_file(skopa_buffer_text(&path), &text, error));
    skopa_buffer_free(&path);
    skopa_buffer_free(&text);
    return good;
}

/* The folder's name gives the rank, and one hash stands for stacks at many addresses. */
static bool choose_columns(struct partition_table *table)
{
    size_t kept = 0;
    size_t count = table->source->column_count;
    if (!SKOPA_ARRAY_RESIZE(&table->columns, count) || !SKOPA_ARRAY_RESIZE(&table->places, count) ||
        !SKOPA_ARRAY_RESIZE(&table->cells, count))
        return false;
    for (size_t i = 0; i < count; i++) {
        const struct column *column = &table->source->columns[i];
        if (strcmp(column->name, "rank") == 0 ||
            (table->is_frames && strcmp(column->name, "address") == 0))
            continue;
        table->places.items[kept] = i;
        table->columns.items[kept++] = *column;
    }
    table->columns.count = kept;
    return true;
}

/* `run` is what shows that a rank is there. */
static bool is_wanted(const skopa_export_host *host, const char *name)
{
    const skopa_setting *tables = host->setting(host, "tables");
    bool wanted = tables->count == 0 || strcmp(name, "run") == 0;
    for (size_t i = 0; i < tables->count; i++)
        wanted |= strcmp(tables->items[i], name) == 0;
    return wanted;
}

static bool begin_file(struct partition_table *table, skopa_error *error)
{
    const skopa_export_host *host = table->partition->host;
    skopa_buffer *name = &table->name;
    name->size = 0;
    skopa_buffer_printf(name, "%s/rank=%u", table->source->name, host->rank);
    if (!name->failed && !folder_add(&table->partition->folder, skopa_buffer_text(name), error))
        return false;
    skopa_buffer_add_text(name, "/rows");
    if (name->failed)
        return skopa_fail_memory(error);
    table->kept = (struct table){.name = skopa_buffer_text(name),
                                 .columns = table->columns.items,
                                 .column_count = table->columns.count};
    table->has_file = true;
    return table->file->begin(table->file, &table->kept, error);
}

static bool begin_table(struct table_sink *sink, const struct table *source, skopa_error *error)
{
    struct partition_table *table = (struct partition_table *)sink;
    table->source = source;
    table->is_wanted = is_wanted(table->partition->host, source->name);
    table->is_frames = strcmp(source->name, "stack_frames") == 0;
    if (!table->is_wanted)
        return true;
    if (!choose_columns(table))
        return skopa_fail_memory(error);
    return write_columns(table, error) && (!table->has_file || begin_file(table, error));
}

/* Stacks that differ only in what the hash leaves out are one, and a join must find it once. */
static bool note_frame(struct partition_table *table)
{
    enum { STACK_ID, DEPTH };
    const struct cell *cells = table->cells.items;
    if (cells[DEPTH].u > 0)
        return true;
    bool added = false;
    uint32_t id = skopa_map_intern(&table->partition->written_stacks, &cells[STACK_ID].u,
                                   sizeof cells[STACK_ID].u, &added);
    table->repeats_stack = !added;
    return id != 0;
}

static bool add_row(struct table_sink *sink, const struct cell *cells, skopa_error *error)
{
    struct partition_table *table = (struct partition_table *)sink;
    if (!table->is_wanted)
        return true;
    for (size_t i = 0; i < table->columns.count; i++) {
        struct cell *cell = &table->cells.items[i];
        *cell = cells[table->places.items[i]];
        if (cell->type == CELL_UNSIGNED && has_unit(&table->columns.items[i], STACK_UNIT) &&
            !stack_hashes_get(&table->partition->hashes, (skopa_stack_id)cell->u, &cell->u))
            return skopa_fail_memory(error);
    }
    if (table->is_frames && !note_frame(table))
        return skopa_fail_memory(error);
    return table->repeats_stack || ((table->has_file || begin_file(table, error)) &&
                                    table->file->row(table->file, table->cells.items, error));
}

static bool end_table(struct table_sink *sink, skopa_error *error)
{
    struct partition_table *table = (struct partition_table *)sink;
    return !table->has_file || table->file->end(table->file, error);
}

static struct table_sink *open_table(struct table_store *store, skopa_error *error)
{
    struct partition *partition = (struct partition *)store;
    struct table_sink *file = partition->folder.store.open(&partition->folder.store, error);
    struct partition_table **kept = file ? SKOPA_ARRAY_PUSH(&partition->tables) : NULL;
    if (kept && (*kept = malloc(sizeof **kept))) {
        **kept = (struct partition_table){
            .sink = {begin_table, add_row, end_table}, .partition = partition, .file = file};
        return &(*kept)->sink;
    }
    skopa_fail_memory(error);
    return NULL;
}

bool partition_create(struct partition *partition, const skopa_export_host *host,
                      skopa_error *error)
{
    *partition = (struct partition){.store.open = open_table,
                                    .host = host,
                                    .compressor = ZSTD_createCCtx(),
                                    .hashes.catalog = host->catalog};
    if (!partition->compressor)
        return skopa_fail_memory(error);
    (void)ZSTD_CCtx_setParameter(partition->compressor, ZSTD_c_compressionLevel, 1);
    (void)ZSTD_CCtx_setParameter(partition->compressor, ZSTD_c_checksumFlag, 1);
    bool good = folder_create(&partition->folder, host->path, error);
    partition->folder.make_renderer = make_renderer;
    partition->folder.suffix = ".csv.zst";
    partition->folder.pack = compress;
    return good;
}

void partition_warn_of_absent(const struct partition *partition)
{
    const skopa_export_host *host = partition->host;
    const skopa_setting *tables = host->setting(host, "tables");
    for (size_t i = 0; i < tables->count; i++) {
        char path[PATH_MAX];
        (void)snprintf(path, sizeof path, "%s/%s/_columns", host->path, tables->items[i]);
        if (access(path, F_OK) == 0)
            continue;
        skopa_error notice;
        skopa_fail(&notice, SKOPA_OK, "a rank has no table '%s'", tables->items[i]);
        skopa_advise(&notice, "Without the option `tables`, the dataset has all that there are.");
        host->notice(host, &notice);
    }
}

void partition_free(struct partition *partition)
{
    folder_free(&partition->folder); /* first, since it may still be compressing */
    for (size_t i = 0; i < partition->tables.count && partition->tables.items[i]; i++) {
        struct partition_table *table = partition->tables.items[i];
        skopa_buffer_free(&table->name);
        SKOPA_ARRAY_FREE(&table->columns);
        SKOPA_ARRAY_FREE(&table->places);
        SKOPA_ARRAY_FREE(&table->cells);
        free(table);
    }
    SKOPA_ARRAY_FREE(&partition->tables);
    skopa_map_free(&partition->written_stacks);
    stack_hashes_free(&partition->hashes);
    skopa_buffer_free(&partition->packed);
    ZSTD_freeCCtx(partition->compressor);
}
