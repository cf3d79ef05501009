/* The renderer. CSV and JSON stream; text holds its cells until the columns' widths are known. */
#include "table/table.h"

#include "table/escape.h"
#include "table/namesakes.h"
#include "table/number.h"

#define GAP 2
#define NARROWEST_SHORTENED 12
/* Text that is no wider is shortened last. */
#define SHORT_TEXT 14
/* The last column holds what a row is about, so optional ones give way until it has this much. */
#define WANTED_LAST 26
#define LEFT_OUT SIZE_MAX

static struct table_renderer *renderer_of(struct table_sink *sink)
{
    return (struct table_renderer *)sink;
}

static bool check(const struct table_renderer *renderer, skopa_error *error)
{
    return !(renderer->out->failed || renderer->held.failed) || skopa_fail_memory(error);
}

static inline char *put_exact_number(char *at, const struct cell *cell)
{
    return cell->type == CELL_UNSIGNED ? number_put_unsigned(at, cell->u)
           : cell->type == CELL_SIGNED ? number_put_signed(at, cell->i)
                                       : number_put_real(at, cell->real);
}

static void add_exact_number(skopa_buffer *out, struct cell cell)
{
    char *at = skopa_buffer_reserve(out, NUMBER_MAX_SIZE);
    if (at)
        out->size += (size_t)(put_exact_number(at, &cell) - at);
}

static bool begin_csv(struct table_sink *sink, const struct table *table, skopa_error *error)
{
    struct table_renderer *renderer = renderer_of(sink);
    renderer->table = table;
    for (size_t i = 0; i < table->column_count; i++) {
        skopa_buffer_add_text(renderer->out, i ? "," : "");
        escape_csv(renderer->out, table->columns[i].name);
    }
    skopa_buffer_add_text(renderer->out, "\r\n");
    return check(renderer, error);
}

static bool add_csv_row(struct table_sink *sink, const struct cell *cells, skopa_error *error)
{
    struct table_renderer *renderer = renderer_of(sink);
    skopa_buffer *out = renderer->out;
    size_t count = renderer->table->column_count;
    size_t room = count * (NUMBER_MAX_SIZE + 1) + 2; /* for all but text */
    char *at = skopa_buffer_reserve(out, room);
    for (size_t i = 0; at && i < count; i++) {
        *at = ',';
        at += i > 0;
        if (cells[i].type == CELL_TEXT) {
            out->size = (size_t)(at - out->data);
            escape_csv(out, cells[i].text);
            at = skopa_buffer_reserve(out, room);
        } else if (cells[i].type != CELL_NULL) {
            at = put_exact_number(at, &cells[i]);
        }
    }
    if (at)
        out->size = (size_t)(stpcpy(at, "\r\n") - out->data);
    return check(renderer, error);
}

static bool end_csv(struct table_sink *sink, skopa_error *error)
{
    return check(renderer_of(sink), error);
}

static bool begin_json(struct table_sink *sink, const struct table *table, skopa_error *error)
{
    struct table_renderer *renderer = renderer_of(sink);
    renderer->table = table;
    renderer->row_count = 0;
    skopa_buffer_add_char(renderer->out, '[');
    return check(renderer, error);
}

void table_add_json(skopa_buffer *out, struct cell cell)
{
    if (cell.type == CELL_TEXT)
        escape_json(out, cell.text);
    else if (cell.type == CELL_NULL)
        skopa_buffer_add_text(out, "null");
    else
        add_exact_number(out, cell);
}

static bool add_json_row(struct table_sink *sink, const struct cell *cells, skopa_error *error)
{
    struct table_renderer *renderer = renderer_of(sink);
    skopa_buffer *out = renderer->out;
    skopa_buffer_add_text(out, renderer->row_count++ ? ",\n  {" : "\n  {");
    for (size_t i = 0; i < renderer->table->column_count; i++) {
        skopa_buffer_add_text(out, i ? ", " : "");
        escape_json(out, renderer->table->columns[i].name);
        skopa_buffer_add_text(out, ": ");
        table_add_json(out, cells[i]);
    }
    skopa_buffer_add_char(out, '}');
    return check(renderer, error);
}

static bool end_json(struct table_sink *sink, skopa_error *error)
{
    struct table_renderer *renderer = renderer_of(sink);
    skopa_buffer_add_text(renderer->out, renderer->row_count ? "\n]\n" : "]\n");
    return check(renderer, error);
}

static bool is_unit(const char *unit, const char *name)
{
    return unit && strcmp(unit, name) == 0;
}

void table_add_readable(skopa_buffer *out, struct cell cell, const char *unit)
{
    if (cell.type == CELL_NULL || cell.type == CELL_TEXT) {
        escape_terminal(out, cell.type == CELL_TEXT ? cell.text : "-");
        return;
    }
    double value = cell.type == CELL_UNSIGNED ? (double)cell.u
                   : cell.type == CELL_SIGNED ? (double)cell.i
                                              : cell.real;
    if (is_unit(unit, "ns"))
        number_add_duration(out, value);
    else if (is_unit(unit, "bytes") || is_unit(unit, "bytes/s"))
        number_add_size(out, value);
    else if (is_unit(unit, "share") || is_unit(unit, "%"))
        number_add_share(out, is_unit(unit, "%") ? value / 100 : value);
    else if (cell.type == CELL_REAL)
        skopa_buffer_printf(out, "%.6g", value);
    else if (is_unit(unit, "count") && value >= 0)
        number_add_count(out, cell.u);
    else
        add_exact_number(out, cell);
    if (is_unit(unit, "bytes/s"))
        skopa_buffer_add_text(out, "/s");
}

static bool begin_text(struct table_sink *sink, const struct table *table, skopa_error *error)
{
    struct table_renderer *renderer = renderer_of(sink);
    renderer->table = table;
    renderer->held.size = 0;
    renderer->row_count = !renderer->hides_headings;
    for (size_t i = 0; !renderer->hides_headings && i < table->column_count; i++) {
        escape_terminal(&renderer->held, table->columns[i].name);
        skopa_buffer_add_char(&renderer->held, '\0');
    }
    return check(renderer, error);
}

static bool add_text_row(struct table_sink *sink, const struct cell *cells, skopa_error *error)
{
    struct table_renderer *renderer = renderer_of(sink);
    renderer->row_count++;
    for (size_t i = 0; i < renderer->table->column_count; i++) {
        const struct column *column = &renderer->table->columns[i];
        if (cells[i].type != CELL_NULL || column->type != CELL_TEXT)
            table_add_readable(&renderer->held, cells[i], column->unit);
        skopa_buffer_add_char(&renderer->held, '\0');
    }
    return check(renderer, error);
}

static void measure_columns(const struct table_renderer *renderer, size_t *widths)
{
    const char *text = renderer->held.data;
    for (size_t row = 0; row < renderer->row_count; row++) {
        for (size_t i = 0; i < renderer->table->column_count; i++, text += strlen(text) + 1) {
            size_t width = escape_width(text);
            widths[i] = width > widths[i] ? width : widths[i];
        }
    }
}

/* The width of a line, if no text were wider than `most`, and the last column's than `most_last`.
 */
static size_t line_width(const struct table_renderer *renderer, const size_t *widths, size_t most,
                         size_t most_last)
{
    const struct table *table = renderer->table;
    size_t line = renderer->indent;
    for (size_t i = 0; i < table->column_count; i++) {
        size_t limit = table->columns[i].type != CELL_TEXT ? SIZE_MAX
                       : i + 1 < table->column_count       ? most
                                                           : most_last;
        if (widths[i] != LEFT_OUT)
            line += (widths[i] < limit ? widths[i] : limit) + GAP;
    }
    return line - GAP;
}

static void leave_out_columns(struct table_renderer *renderer, size_t *widths)
{
    const struct table *table = renderer->table;
    size_t wanted = renderer->wanted_last ? renderer->wanted_last : WANTED_LAST;
    for (const char *const *heading = renderer->optional; heading && *heading; heading++) {
        if (line_width(renderer, widths, SHORT_TEXT, wanted) <= renderer->width)
            return;
        for (size_t i = 0; i + 1 < table->column_count; i++) {
            if (strcmp(table->columns[i].name, *heading) == 0) {
                widths[i] = LEFT_OUT;
                renderer->has_left_out = true;
            }
        }
    }
}

/* Takes from the widest column of text until the line fits, or none has more to give. The last
 * counts as half its width. */
static void narrow_columns(const struct table_renderer *renderer, size_t *widths)
{
    const struct table *table = renderer->table;
    for (size_t line = line_width(renderer, widths, SIZE_MAX, SIZE_MAX); line > renderer->width;
         line--) {
        size_t *widest = NULL;
        size_t most = 0;
        for (size_t i = 0; i < table->column_count; i++) {
            bool is_last = i + 1 == table->column_count;
            size_t weight = is_last ? widths[i] / 2 : widths[i] > SHORT_TEXT ? widths[i] : 1;
            if (table->columns[i].type == CELL_TEXT && widths[i] != LEFT_OUT &&
                widths[i] > NARROWEST_SHORTENED && weight > most) {
                widest = &widths[i];
                most = weight;
            }
        }
        if (!widest)
            return;
        --*widest;
    }
}

static bool holds_functions(const struct column *column)
{
    return strcmp(column->name, "function") == 0 || strcmp(column->name, "called by") == 0 ||
           strcmp(column->name, "kernel") == 0;
}

/* Replaces the held names of one column by what fits its width. */
static void abridge_column(struct table_renderer *renderer, size_t column, size_t width)
{
    size_t columns = renderer->table->column_count;
    size_t cells = renderer->row_count * columns;
    const char **names = (const char **)calloc(renderer->row_count + 1, sizeof *names);
    skopa_buffer fitted = {.failed = !names || renderer->held.failed};
    const char *text = renderer->held.data;
    for (size_t i = 0; !fitted.failed && i < cells; i++, text += strlen(text) + 1) {
        if (i % columns == column)
            names[i / columns] = text;
    }
    if (!fitted.failed)
        namesakes_add_fitted(&fitted, names, renderer->row_count, width);
    skopa_buffer held = {.failed = fitted.failed};
    const char *name = fitted.data;
    text = renderer->held.data;
    for (size_t i = 0; !held.failed && i < cells; i++) {
        const char *cell = i % columns == column ? name : text;
        skopa_buffer_append(&held, cell, strlen(cell) + 1);
        name += i % columns == column ? strlen(name) + 1 : 0;
        text += strlen(text) + 1;
    }
    skopa_buffer_free(&renderer->held);
    renderer->held = held;
    skopa_buffer_free(&fitted);
    free((void *)names);
}

/* Returns the next row's text. Spaces are owed until something follows, so that none trail. */
static const char *add_line(const struct table_renderer *renderer, const size_t *widths,
                            const char *text)
{
    size_t owed = renderer->indent;
    for (size_t i = 0; i < renderer->table->column_count; i++, text += strlen(text) + 1) {
        size_t left = widths[i];
        const struct column *column = &renderer->table->columns[i];
        if (left == LEFT_OUT)
            continue;
        if (column->type != CELL_TEXT) {
            left = escape_width(text);
            owed += widths[i] - left;
        }
        if (*text) {
            skopa_buffer_printf(renderer->out, "%*s", (int)owed, "");
            left -= escape_add_fitted(renderer->out, text, left);
            owed = 0;
        }
        owed += left + GAP;
    }
    skopa_buffer_add_char(renderer->out, '\n');
    return text;
}

static bool end_text(struct table_sink *sink, skopa_error *error)
{
    struct table_renderer *renderer = renderer_of(sink);
    size_t *widths = calloc(renderer->table->column_count, sizeof *widths);
    if (!widths)
        return skopa_fail_memory(error);
    measure_columns(renderer, widths);
    if (renderer->width > 0) {
        leave_out_columns(renderer, widths);
        narrow_columns(renderer, widths);
        for (size_t i = 0; i < renderer->table->column_count; i++) {
            if (holds_functions(&renderer->table->columns[i]))
                abridge_column(renderer, i, widths[i]);
        }
    }
    renderer->optional = NULL;
    renderer->wanted_last = 0;
    const char *text = renderer->held.data;
    for (size_t row = 0; !renderer->held.failed && row < renderer->row_count; row++)
        text = add_line(renderer, widths, text);
    free(widths);
    return check(renderer, error);
}

static const struct {
    const char *name;
    struct table_sink sink;
} formats[] = {
    [TABLE_TEXT] = {"text", {begin_text, add_text_row, end_text}},
    [TABLE_CSV] = {"csv", {begin_csv, add_csv_row, end_csv}},
    [TABLE_JSON] = {"json", {begin_json, add_json_row, end_json}},
};

bool table_format_parse(const char *name, enum table_format *format)
{
    for (size_t i = 0; i < sizeof formats / sizeof formats[0]; i++) {
        if (strcmp(name, formats[i].name) == 0) {
            *format = (enum table_format)i;
            return true;
        }
    }
    return false;
}

struct table_renderer table_renderer_make(enum table_format format, skopa_buffer *out)
{
    return (struct table_renderer){.sink = formats[format].sink, .format = format, .out = out};
}

void table_renderer_free(struct table_renderer *renderer)
{
    skopa_buffer_free(&renderer->held);
}
