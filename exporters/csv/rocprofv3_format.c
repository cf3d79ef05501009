/* A renderer of tables in rocprofv3's dialect. */
#include "rocprofv3_format.h"

#include "table/escape.h"

/* Below this rocprofv3 turns to scientific notation. */
#define SMALL 0.01

static bool end(struct table_sink *sink, skopa_error *error)
{
    return !((struct table_renderer *)sink)->out->failed || skopa_fail_memory(error);
}

static bool begin(struct table_sink *sink, const struct table *table, skopa_error *error)
{
    struct table_renderer *renderer = (struct table_renderer *)sink;
    renderer->table = table;
    for (size_t i = 0; i < table->column_count; i++) {
        escape_csv_quoted(renderer->out, table->columns[i].name);
        skopa_buffer_add_char(renderer->out, i + 1 < table->column_count ? ',' : '\n');
    }
    return end(sink, error);
}

static void add_real(skopa_buffer *out, double value, const char *unit)
{
    bool is_percentage = unit && strcmp(unit, "%") == 0;
    if (value > SMALL)
        skopa_buffer_printf(out, "%.*f", !is_percentage ? 6 : value >= 1 ? 2 : 4, value);
    else
        skopa_buffer_printf(out, "%.*e", is_percentage ? 3 : 8, value);
}

static bool add_row(struct table_sink *sink, const struct cell *cells, skopa_error *error)
{
    struct table_renderer *renderer = (struct table_renderer *)sink;
    const struct table *table = renderer->table;
    for (size_t i = 0; i < table->column_count; i++) {
        if (cells[i].type == CELL_TEXT)
            escape_csv_quoted(renderer->out, cells[i].text);
        else if (cells[i].type == CELL_REAL)
            add_real(renderer->out, cells[i].real, table->columns[i].unit);
        else if (cells[i].type != CELL_NULL)
            table_add_json(renderer->out, cells[i]);
        skopa_buffer_add_char(renderer->out, i + 1 < table->column_count ? ',' : '\n');
    }
    return end(sink, error);
}

struct table_renderer rocprofv3_renderer_make(skopa_buffer *out)
{
    return (struct table_renderer){.sink = {begin, add_row, end}, .format = TABLE_CSV, .out = out};
}
