/* A diff as text, CSV, JSON and a page. */
#include "diff_output.h"

#include "base/trust.h"
#include "page.h"
#include "report/view.h"
#include "table/escape.h"
#include "table/number.h"
#include "terminal.h"

#include <math.h>

/* Of each kind, text shows every change, and the larger unchanged rows until there are so many. */
#define USUAL_ROWS 10
#define MOST_CHANGES 30
#define LEAST_SHARE 0.005
#define WIDEST_INTERVAL 10
/* On a narrower terminal, a table has shares or times, but not both. */
#define WIDE_TERMINAL 100
#define PAGE_ROWS 2000

enum field { BASE_SHARE, NEW_SHARE, BASE, NEW, CALLS, CHANGE, INTERVAL, VERDICT, SCOPE, NAME };
#define FIELDS (NAME + 1)

static const struct {
    const char *heading;
    const char *scope;
} kinds[DIFF_KINDS] = {
    [DIFF_TOTAL] = {"Whole run", ""},
    [DIFF_FUNCTION] = {"Functions", "module"},
    [DIFF_KERNEL] = {"GPU kernels", ""},
    [DIFF_COPY] = {"Memory copies", ""},
    [DIFF_REGION] = {"Regions, by wall time", "category"},
    [DIFF_METRIC] = {"Metrics", "core"},
    [DIFF_COUNTER] = {"Counters", "core"},
};

static void add_value(skopa_buffer *out, const struct diff_row *row, double value)
{
    bool is_spelt = is_same_text(row->unit, "ns") || is_same_text(row->unit, "bytes") ||
                    (is_same_text(row->unit, "%") && value >= 0);
    if (isnan(value) || is_spelt)
        table_add_readable(out, cell_real(value), row->unit);
    else if ((row->kind == DIFF_COUNTER || value >= 1000) && value >= 0 && value < 0x1p63)
        number_add_count(out, (uint64_t)llround(value));
    else
        skopa_buffer_printf(out, "%.3g", value);
}

static bool is_very_wide(const struct contrast *contrast)
{
    return contrast->high > WIDEST_INTERVAL * fmax(1, 1 + contrast->change);
}

/* Rounded outwards. Adding zero turns -0 into 0. */
static void add_interval(skopa_buffer *out, const struct contrast *contrast)
{
    if (is_very_wide(contrast))
        skopa_buffer_add_text(out, "very wide");
    else
        skopa_buffer_printf(out, "%+.0f%% to %+.0f%%", floor(100 * contrast->low) + 0.0,
                            ceil(100 * contrast->high) + 0.0);
}

/* Appends nothing where the row has no such figure. */
static void add_field(skopa_buffer *out, const struct diff_row *row, enum field field)
{
    const struct contrast *contrast = &row->contrast;
    if (field <= NEW_SHARE && !isnan(row->shares[field - BASE_SHARE])) {
        number_add_share(out, row->shares[field - BASE_SHARE]);
    } else if (field == BASE || field == NEW) {
        add_value(out, row, row->values[field - BASE]);
    } else if (field == CALLS && !isnan(row->calls[DIFF_BASE] + row->calls[DIFF_NEW])) {
        for (int side = 0; side < 1 + (llround(row->calls[0]) != llround(row->calls[1])); side++) {
            skopa_buffer_add_text(out, side ? " to " : "");
            number_add_count(out, (uint64_t)llround(row->calls[side]));
        }
    } else if (field == CHANGE && !isnan(contrast->change)) {
        /* Against a rest so unsure, the figure would only contradict the times beside it. */
        if (row->verdict != DIFF_NOISE || row->is_absolute || !is_very_wide(contrast))
            diff_add_change(out, contrast->change);
    } else if (field == CHANGE && row->values[DIFF_BASE] == 0 && row->values[DIFF_NEW] > 0) {
        skopa_buffer_add_text(out, "new");
    } else if (field == INTERVAL && !isnan(contrast->low)) {
        add_interval(out, contrast);
    } else if (field == VERDICT && row->verdict != DIFF_UNJUDGED) {
        skopa_buffer_add_text(out, diff_verdict_name(row->verdict));
        skopa_buffer_add_text(out, row->fails ? ", FAILS" : "");
    } else if (field == SCOPE && row->scope) {
        skopa_buffer_add_text(out, row->scope);
    } else if (field == NAME) {
        skopa_buffer_add_text(out, row->name);
    }
}

/* Sets the columns that some row has a figure for, and their fields. Returns their count. */
static size_t choose_columns(struct table_renderer *renderer, struct diff_row *const *rows,
                             size_t count, struct column *columns, enum field *fields)
{
    enum diff_kind kind = rows[0]->kind;
    const char *const headings[FIELDS] = {"base",
                                          "new",
                                          "base",
                                          "new",
                                          "calls",
                                          "change",
                                          "interval",
                                          "verdict",
                                          kinds[kind].scope,
                                          kind ? diff_kind_name(kind) : ""};
    skopa_buffer text = {0};
    size_t chosen = 0;
    for (enum field field = 0; field < FIELDS; field++) {
        text.size = 0;
        for (size_t i = 0; i < count && text.size == 0; i++)
            add_field(&text, rows[i], field);
        if (text.size == 0)
            continue;
        const char *heading = headings[field];
        bool is_beside_shares =
            chosen > 0 && fields[0] <= NEW_SHARE && (field == BASE || field == NEW);
        if (is_beside_shares && renderer->width > 0 && renderer->width < WIDE_TERMINAL) {
            renderer->has_left_out = true;
            continue;
        }
        if (is_beside_shares)
            heading = field == BASE ? "base time" : "new time";
        /* The type of a number, to be aligned as one. */
        columns[chosen] = (struct column){heading, field < VERDICT ? CELL_REAL : CELL_TEXT, NULL};
        fields[chosen++] = field;
    }
    skopa_buffer_free(&text);
    return chosen;
}

static bool add_table(struct table_renderer *renderer, struct diff_row *const *rows, size_t count,
                      skopa_error *error)
{
    struct column columns[FIELDS];
    enum field fields[FIELDS] = {0};
    struct table table = {"changes", columns,
                          choose_columns(renderer, rows, count, columns, fields), 0};
    struct table_sink *sink = &renderer->sink;
    skopa_buffer texts[FIELDS] = {{0}};
    struct cell cells[FIELDS];
    renderer->optional = TABLE_OPTIONAL("category", "module", "calls");
    bool good = sink->begin(sink, &table, error);
    for (size_t i = 0; good && i < count; i++) {
        for (size_t column = 0; column < table.column_count; column++) {
            texts[column].size = 0;
            add_field(&texts[column], rows[i], fields[column]);
            renderer->out->failed |= texts[column].failed;
            cells[column] = cell_text(skopa_buffer_text(&texts[column]));
        }
        good = sink->row(sink, cells, error);
    }
    good = good && sink->end(sink, error);
    renderer->optional = NULL;
    for (size_t column = 0; column < FIELDS; column++)
        skopa_buffer_free(&texts[column]);
    return good;
}

static size_t usual_count(struct diff_row *const *rows, size_t count)
{
    size_t shown = 0;
    while (shown < count && shown < (diff_row_changed(rows[shown]) ? MOST_CHANGES : USUAL_ROWS) &&
           (shown == 0 || diff_row_changed(rows[shown]) ||
            !(fmax(rows[shown]->shares[DIFF_BASE], rows[shown]->shares[DIFF_NEW]) < LEAST_SHARE)))
        shown++;
    return shown;
}

static bool add_kind(const struct diff *diff, struct table_renderer *renderer,
                     struct diff_row *const *rows, size_t count, size_t limit, skopa_error *error)
{
    size_t shown = limit == 0 ? usual_count(rows, count) : count < limit ? count : limit;
    size_t changed = 0;
    for (size_t i = shown; i < count; i++)
        changed += diff_row_changed(rows[i]);
    skopa_buffer_printf(renderer->out, "\n%s%s\n", kinds[rows[0]->kind].heading,
                        rows[0]->kind != DIFF_FUNCTION ? ""
                        : diff->options.is_by_total
                            ? ", with all that they call"
                            : ", by their own CPU time (--total adds what they call)");
    bool good = add_table(renderer, rows, shown, error);
    if (shown == count)
        return good;
    skopa_buffer_printf(renderer->out, "%*sand ", VIEW_INDENT, "");
    number_add_count(renderer->out, count - shown);
    skopa_buffer_add_text(renderer->out, " more, ");
    if (changed)
        skopa_buffer_printf(renderer->out, "%zu", changed);
    skopa_buffer_printf(renderer->out, "%s beyond noise; --limit 0 shows all\n",
                        changed ? "" : "none");
    return good;
}

static void add_side(const struct diff *diff, int side, skopa_buffer *out)
{
    const struct diff_run *runs = diff->runs.items + (side ? diff->run_counts[DIFF_BASE] : 0);
    uint64_t samples = 0;
    for (size_t i = 0; i < diff->run_counts[side]; i++)
        samples += runs[i].samples.count;
    skopa_buffer_add_text(out, side ? "  new   " : "  base  ");
    escape_terminal(out, runs->label);
    if (diff->run_counts[side] > 1)
        skopa_buffer_printf(out, " and %zu more", diff->run_counts[side] - 1);
    if (runs->extent)
        skopa_buffer_printf(out, ", %s", runs->extent);
    skopa_buffer_add_text(out, ", ");
    number_add_count(out, samples);
    skopa_buffer_printf(out, " sample%s%s", samples == 1 ? "" : "s", runs->command ? ": " : "");
    skopa_buffer command = {0};
    escape_terminal(&command, runs->command ? runs->command : "");
    (void)escape_add_fitted(out, skopa_buffer_text(&command), 100);
    out->failed |= command.failed;
    skopa_buffer_free(&command);
    skopa_buffer_add_char(out, '\n');
}

static void add_notes(const struct diff *diff, const char *label, skopa_buffer *out)
{
    for (size_t i = 0; i < diff->notes.count; i++) {
        const struct diff_note *note = &diff->notes.items[i];
        struct finding finding = {.source = note->run, .what = note->what, .remedy = note->remedy};
        view_add_finding(out, &finding, label, 0);
    }
}

static void add_sentence(const struct diff *diff, void (*add)(const struct diff *, skopa_buffer *),
                         skopa_buffer *out)
{
    skopa_buffer sentence = {0};
    add(diff, &sentence);
    if (sentence.size > 0) {
        view_add_gap(out);
        escape_terminal(out, skopa_buffer_text(&sentence));
        skopa_buffer_add_char(out, '\n');
    }
    out->failed |= sentence.failed;
    skopa_buffer_free(&sentence);
}

static bool add_text(const struct diff *diff, struct table_renderer *renderer, size_t limit,
                     skopa_error *error)
{
    skopa_buffer *out = renderer->out;
    skopa_buffer_printf(out, "Changes, at %g%% confidence\n", 100 * (1 - diff->options.risk));
    add_side(diff, DIFF_BASE, out);
    add_side(diff, DIFF_NEW, out);
    add_sentence(diff, diff_add_conclusion, out);
    bool good = true;
    for (size_t first = 0, end = 0; good && first < diff->rows.count; first = end) {
        struct diff_row *const *rows = diff->rows.items;
        while (end < diff->rows.count && rows[end]->kind == rows[first]->kind)
            end++;
        good = add_kind(diff, renderer, rows + first, end - first, limit, error);
    }
    if (diff->notes.count > 0 || renderer->has_left_out)
        view_add_gap(out);
    if (renderer->has_left_out)
        skopa_buffer_add_text(out, VIEW_LEFT_OUT);
    add_notes(diff, "note: ", out);
    add_sentence(diff, diff_add_outcome, out);
    return good;
}

static bool add_json(const struct diff *diff, struct table_renderer *renderer, size_t limit,
                     skopa_error *error)
{
    struct table_sink *sink = &renderer->sink;
    skopa_buffer_add_text(renderer->out, "{ \"summary\": ");
    bool good = diff_write_summary(diff, sink, error);
    skopa_buffer_add_text(renderer->out, ", \"runs\": ");
    good = good && diff_write_runs(diff, sink, error);
    skopa_buffer_add_text(renderer->out, ", \"changes\": ");
    good = good && diff_write_changes(diff, limit, sink, error);
    skopa_buffer_add_text(renderer->out, ", \"notes\": ");
    good = good && diff_write_notes(diff, sink, error);
    skopa_buffer_add_text(renderer->out, "}\n");
    return good;
}

bool diff_print(const struct diff *diff, enum table_format format, size_t limit, skopa_error *error)
{
    struct terminal terminal = terminal_of(stdout);
    skopa_buffer out = {0};
    skopa_buffer aside = {0};
    struct table_renderer renderer = table_renderer_make(format, &out);
    renderer.width = terminal.width;
    renderer.indent = VIEW_INDENT;
    bool good;
    if (format == TABLE_TEXT) {
        good = add_text(diff, &renderer, limit, error);
    } else if (format == TABLE_JSON) {
        good = add_json(diff, &renderer, limit ? limit : SIZE_MAX, error);
    } else {
        good = diff_write_changes(diff, limit ? limit : SIZE_MAX, &renderer.sink, error);
        add_notes(diff, "skopa: ", &aside);
        add_sentence(diff, diff_add_outcome, &aside);
    }
    (format == TABLE_TEXT ? terminal_lay_out : terminal_defuse)(&terminal, &out);
    good = good && (!(out.failed || aside.failed) || skopa_fail_memory(error));
    if (good) {
        fputs(skopa_buffer_text(&out), stdout);
        fputs(skopa_buffer_text(&aside), stderr);
    }
    table_renderer_free(&renderer);
    skopa_buffer_free(&out);
    skopa_buffer_free(&aside);
    return good;
}

bool diff_save_page(const struct diff *diff, const char *path, skopa_error *error)
{
    static const char *const assets[] = {FLAME_ASSETS, "diff.js", NULL};
    if (!trust_output(path, error))
        return false;
    FILE *file = fopen(path, "we");
    if (!file)
        return skopa_fail_errno(error, errno, "cannot create %s", path);
    char title[256];
    (void)snprintf(title, sizeof title, "%.100s to %.100s", diff->runs.items[0].label,
                   diff->runs.items[diff->run_counts[DIFF_BASE]].label);
    struct page page;
    struct table_sink *sink = &page.sink;
    bool good = page_begin(&page, file, title, assets, error) &&
                diff_write_summary(diff, sink, error) && diff_write_runs(diff, sink, error) &&
                diff_write_changes(diff, PAGE_ROWS, sink, error) &&
                diff_write_notes(diff, sink, error) && diff_write_tree(diff, sink, error) &&
                page_finish(&page, error);
    page_free(&page);
    if (fclose(file) != 0 && good)
        return skopa_fail_errno(error, errno, "cannot write %s", path);
    return good;
}
