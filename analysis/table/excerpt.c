/* Choosing columns by name. */
#include "table/excerpt.h"

static bool begin_excerpt(struct table_sink *sink, const struct table *table, skopa_error *error)
{
    struct excerpt *excerpt = (struct excerpt *)sink;
    size_t count = 0;
    for (const struct heading *heading = excerpt->headings; heading->column; heading++) {
        for (size_t i = 0; heading->text && i < table->column_count; i++) {
            if (strcmp(table->columns[i].name, heading->column) != 0 ||
                count == EXCERPT_MAX_COLUMNS)
                continue;
            excerpt->columns[count] = table->columns[i];
            excerpt->columns[count].name = heading->text;
            excerpt->sources[count++] = i;
        }
    }
    excerpt->table = (struct table){table->name, excerpt->columns, count, 0};
    return excerpt->next->begin(excerpt->next, &excerpt->table, error);
}

static bool add_excerpt_row(struct table_sink *sink, const struct cell *cells, skopa_error *error)
{
    struct excerpt *excerpt = (struct excerpt *)sink;
    struct cell chosen[EXCERPT_MAX_COLUMNS];
    for (size_t i = 0; i < excerpt->table.column_count; i++)
        chosen[i] = cells[excerpt->sources[i]];
    return excerpt->next->row(excerpt->next, chosen, error);
}

static bool end_excerpt(struct table_sink *sink, skopa_error *error)
{
    struct excerpt *excerpt = (struct excerpt *)sink;
    return excerpt->next->end(excerpt->next, error);
}

struct excerpt excerpt_make(const struct heading *headings, struct table_sink *next)
{
    return (struct excerpt){
        .sink = {begin_excerpt, add_excerpt_row, end_excerpt}, .next = next, .headings = headings};
}
