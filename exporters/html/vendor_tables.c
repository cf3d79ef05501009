/* A page takes one table at a time, and records of all schemas come mixed: so they are held. */
#include "vendor_tables.h"

#include "records/rows.h"

#define MOST_TABLES 100
#define MOST_ROWS 1000
/* The tables share so many equally, except that each has a row. */
#define MOST_CELLS 40000

bool vendor_tables_consume(struct vendor_tables *tables, const struct profile *profile,
                           const skopa_batch *batch, skopa_error *error)
{
    for (uint32_t i = 0; i < batch->count; i++) {
        const skopa_record *record = batch->records[i];
        if (profile_kind(profile, record->schema) != PUBLISHED_NONE)
            continue;
        struct vendor_table *table = SKOPA_ARRAY_REACH(&tables->list, record->schema);
        if (!table)
            return skopa_fail_memory(error);
        bool is_kept = table->count++ == 0 ? tables->count++ < MOST_TABLES
                                           : table->kept > 0 && table->kept < MOST_ROWS;
        if (!is_kept)
            continue;
        table->kept++;
        skopa_buffer_append(&table->records, record, record->size);
        if (table->records.failed)
            return skopa_fail_memory(error);
    }
    return true;
}

static bool write_table(const struct vendor_table *table, const struct layout *layout,
                        struct rows *rows, struct page *page, skopa_error *error)
{
    skopa_buffer name = {0};
    skopa_buffer_printf(&name, "vendor:%s", layout->table.name);
    struct table renamed = layout->table;
    renamed.name = skopa_buffer_text(&name);
    struct table_sink *sink = &page->sink;
    page->withheld = table->count - table->kept;
    bool good = name.failed ? skopa_fail_memory(error) : sink->begin(sink, &renamed, error);
    for (size_t at = 0, id = 1; good && at < table->records.size; id++) {
        const skopa_record *record = (const skopa_record *)(table->records.data + at);
        struct cell cells[LAYOUT_MAX_COLUMNS];
        good = rows_describe(rows, layout, record, id, cells) ? sink->row(sink, cells, error)
                                                              : skopa_fail_memory(error);
        at += record->size;
    }
    good = good && sink->end(sink, error);
    skopa_buffer_free(&name);
    return good;
}

bool vendor_tables_write(const struct vendor_tables *tables, const struct profile *profile,
                         struct page *page, skopa_error *error)
{
    const skopa_catalog *catalog = profile->catalog;
    struct stacks stacks = {.catalog = catalog};
    struct rows rows = {catalog, &profile->gpu, &stacks, {0}};
    static const struct table list = {.name = "vendors"};
    size_t count = tables->count < MOST_TABLES ? tables->count : MOST_TABLES;
    page->withheld = tables->count - count;
    bool good = page->sink.begin(&page->sink, &list, error) && page->sink.end(&page->sink, error);
    for (uint32_t id = 0; good && count > 0 && id < tables->list.count; id++) {
        if (tables->list.items[id].kept == 0)
            continue;
        struct layout *layout = layout_create(catalog, catalog->schema(catalog, id));
        if (layout)
            page->row_limit = MOST_CELLS / count / layout->table.column_count + 1;
        good = layout ? write_table(&tables->list.items[id], layout, &rows, page, error)
                      : skopa_fail_memory(error);
        layout_destroy(layout);
    }
    rows_free(&rows);
    stacks_free(&stacks);
    return good;
}

void vendor_tables_free(struct vendor_tables *tables)
{
    for (size_t id = 0; id < tables->list.count; id++)
        skopa_buffer_free(&tables->list.items[id].records);
    SKOPA_ARRAY_FREE(&tables->list);
}
