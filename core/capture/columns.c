/* A column is quickest filled many values at a time, so records that come in short runs first wait
 * in rows, with the others of their schema.
 *
 * A column keeps its memory from chunk to chunk only while it uses a good part of it, so that all
 * of them together hold a few chunks' worth, however the schemas take turns. */
#include "capture/columns.h"

#include "capture/format.h"

#define LONG_RUN 16       /* records */
#define MOST_WAITING 8192 /* bytes for each schema */

struct column {
    skopa_buffer bytes;
    uint64_t previous;
};

struct column_table {
    struct column *columns; /* NULL before the schema's first record */
    uint32_t count;
    skopa_buffer waiting;
};

static bool has_records(const struct column_table *table)
{
    return table->waiting.size > 0 ||
           (table->columns && table->columns[COLUMN_TRACK].bytes.size > 0);
}

bool columns_have(const struct columns *columns, skopa_schema_id schema)
{
    return schema < columns->tables.count && has_records(&columns->tables.items[schema]);
}

static inline uint64_t value_in(const skopa_record *record, uint32_t column)
{
    return column == COLUMN_TRACK  ? record->track
           : column == COLUMN_TIME ? record->time
                                   : skopa_record_values(record)[column - COLUMN_FIELDS].u;
}

/* Returns the bytes added. */
__attribute__((always_inline)) static inline size_t
fill_column(struct column *all, uint32_t index, const char *first, size_t stride, size_t count)
{
    struct column *column = &all[index];
    char *start = skopa_buffer_reserve(&column->bytes, count * SKOPA_VARINT_MAX);
    if (!start)
        return 0;
    char *end = start;
    uint64_t previous = column->previous;
    size_t i = 0;
    /* Most fields of a long record seldom change. */
    for (; i < count && value_in((const void *)(first + i * stride), index) == previous; i++)
        *end++ = 0;
    for (; i < count; i++) {
        uint64_t value = value_in((const void *)(first + i * stride), index);
        end = skopa_varint_put(end, difference_encode(value, previous));
        previous = value;
    }
    column->previous = previous;
    column->bytes.size += (size_t)(end - start);
    return (size_t)(end - start);
}

static void fill_table(struct columns *columns, const struct column_table *table, const void *first,
                       size_t stride, size_t count)
{
    columns->size += fill_column(table->columns, COLUMN_TRACK, first, stride, count);
    columns->size += fill_column(table->columns, COLUMN_TIME, first, stride, count);
    for (uint32_t i = COLUMN_FIELDS; i < table->count; i++)
        columns->size += fill_column(table->columns, i, first, stride, count);
}

static void end_wait(struct columns *columns, struct column_table *table)
{
    if (table->waiting.size == 0)
        return;
    size_t size = skopa_record_size(table->count - COLUMN_FIELDS);
    fill_table(columns, table, table->waiting.data, size, table->waiting.size / size);
    columns->size -= table->waiting.size;
    table->waiting.size = 0;
}

void columns_add(struct columns *columns, uint32_t field_count, const skopa_record *first,
                 size_t stride, size_t count)
{
    struct column_table *table = SKOPA_ARRAY_REACH(&columns->tables, first->schema);
    if (table && !table->columns) {
        table->columns = calloc(COLUMN_FIELDS + field_count, sizeof *table->columns);
        table->count = table->columns ? COLUMN_FIELDS + field_count : 0;
    }
    if (!table || !table->columns) {
        columns->failed = true;
        return;
    }
    if (count >= LONG_RUN) {
        end_wait(columns, table);
        fill_table(columns, table, first, stride, count);
        return;
    }
    size_t size = skopa_record_size(field_count);
    for (size_t i = 0; i < count; i++)
        skopa_buffer_append(&table->waiting, (const char *)first + i * stride, size);
    columns->size += count * size;
    if (table->waiting.size >= MOST_WAITING)
        end_wait(columns, table);
}

static void clear_column(struct column *column)
{
    if (column->bytes.size < column->bytes.capacity / 4)
        skopa_buffer_free(&column->bytes);
    column->bytes.size = 0;
    column->previous = 0;
}

void columns_take(struct columns *columns, skopa_buffer *section)
{
    for (size_t id = 0; id < columns->tables.count; id++) {
        struct column_table *table = &columns->tables.items[id];
        end_wait(columns, table);
        columns->failed |= table->waiting.failed;
        skopa_buffer_free(&table->waiting);
        bool is_used = has_records(table);
        if (is_used)
            skopa_buffer_add_varint(section, id);
        for (uint32_t i = 0; i < table->count; i++) {
            struct column *column = &table->columns[i];
            if (is_used) {
                skopa_buffer_add_varint(section, column->bytes.size);
                skopa_buffer_append(section, column->bytes.data, column->bytes.size);
            }
            columns->failed |= column->bytes.failed;
            clear_column(column);
        }
    }
    columns->size = 0;
}

void columns_free(struct columns *columns)
{
    for (size_t id = 0; id < columns->tables.count; id++) {
        struct column_table *table = &columns->tables.items[id];
        for (uint32_t i = 0; i < table->count; i++)
            skopa_buffer_free(&table->columns[i].bytes);
        free(table->columns);
        skopa_buffer_free(&table->waiting);
    }
    SKOPA_ARRAY_FREE(&columns->tables);
}
