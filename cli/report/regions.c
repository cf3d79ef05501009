/* The views `regions` and `region-functions`, and the summary's share of them. */
#include "view.h"

#include "table/escape.h"
#include "table/number.h"

#include <skopa/plugin.h>

#define USUAL_ROWS 30
#define BRIEF_FUNCTIONS 3
#define USUAL_FUNCTIONS 15

static bool look_inside(struct view *view, skopa_error *error)
{
    struct rereader rereader = view_rereader(view);
    return rereader.read(rereader.source, rereader_interiors, interiors_consume, &view->interiors,
                         error) &&
           interiors_finish(&view->interiors, error);
}

bool view_gather_regions(struct view *view, bool with_interiors, skopa_error *error)
{
    view->interiors.profile = &view->profile;
    return (!with_interiors || regions_count(&view->profile.regions) == 0 ||
            look_inside(view, error)) &&
           region_rows_build(&view->regions, &view->interiors, error);
}

/* The program's own regions go by their names alone. */
static void add_label(skopa_buffer *label, const struct region_total *total)
{
    skopa_buffer_add_text(label, total->name ? total->name : "");
    if (total->category && strcmp(total->category, "skopa") != 0)
        skopa_buffer_printf(label, " [%s]", total->category);
}

static bool add_row(struct view *view, const struct region_row *row, const int *figures,
                    size_t count, skopa_error *error)
{
    struct cell cells[REGION_OPEN + 2];
    skopa_buffer label = {0};
    add_label(&label, row->total);
    for (size_t i = 0; i < count; i++)
        cells[i] = region_row_figure(row, figures[i]);
    cells[count] = cell_text(skopa_buffer_text(&label));
    view->out.failed |= label.failed;
    bool good = view->renderer.sink.row(&view->renderer.sink, cells, error);
    skopa_buffer_free(&label);
    return good;
}

/* The column `open` is added if it has anything to say. */
static bool add_table(struct view *view, const int *wanted, size_t count, size_t limit,
                      skopa_error *error)
{
    static const struct column headings[] = {[REGION_COUNT] = {"count", CELL_UNSIGNED, "count"},
                                             [REGION_TOTAL] = {"total", CELL_UNSIGNED, "ns"},
                                             [REGION_SELF] = {"self", CELL_UNSIGNED, "ns"},
                                             [REGION_MIN] = {"min", CELL_UNSIGNED, "ns"},
                                             [REGION_MEDIAN] = {"median", CELL_UNSIGNED, "ns"},
                                             [REGION_MAX] = {"max", CELL_UNSIGNED, "ns"},
                                             [REGION_OPEN] = {"open", CELL_UNSIGNED, "count"}};
    const struct region_row *rows = view->regions.list.items;
    int figures[REGION_OPEN + 1];
    struct column columns[REGION_OPEN + 2];
    memcpy(figures, wanted, count * sizeof *wanted);
    if (rows[0].total->open)
        figures[count++] = REGION_OPEN;
    for (size_t i = 0; i < count; i++)
        columns[i] = headings[figures[i]];
    columns[count] = (struct column){"region", CELL_TEXT, NULL};
    struct table table = {.name = "regions", .columns = columns, .column_count = count + 1};
    struct table_sink *sink = &view->renderer.sink;
    view->renderer.optional = TABLE_OPTIONAL("min", "max", "median");
    bool good = sink->begin(sink, &table, error);
    for (size_t i = 0; good && i < view->regions.list.count && i < limit; i++)
        good = add_row(view, &rows[i], figures, count, error);
    return good && sink->end(sink, error);
}

bool view_add_regions(struct view *view, size_t limit, skopa_error *error)
{
    static const int figures[] = {REGION_COUNT, REGION_TOTAL, REGION_MAX};
    skopa_buffer_add_text(&view->out, "\nRegions\n");
    bool good = add_table(view, figures, SKOPA_COUNT_OF(figures), limit, error);
    view_add_rest(view, view->regions.list.count, limit, "skopa report RUN --view regions");
    return good;
}

static void add_heading(struct view *view, const struct region_row *row)
{
    skopa_buffer label = {0};
    skopa_buffer line = {0};
    add_label(&label, row->total);
    skopa_buffer_add_text(&line, "Inside ");
    escape_terminal(&line, skopa_buffer_text(&label));
    skopa_buffer_add_text(&line, ": ");
    number_add_duration(&line, (double)row->interior->sampled_ns);
    skopa_buffer_add_text(&line, " sampled");
    view_add_gap(&view->out);
    (void)escape_add_fitted(&view->out, skopa_buffer_text(&line),
                            view->width ? view->width : SIZE_MAX);
    skopa_buffer_add_char(&view->out, '\n');
    view->out.failed |= label.failed || line.failed;
    skopa_buffer_free(&label);
    skopa_buffer_free(&line);
}

static bool add_functions(struct view *view, const struct region_row *row, size_t limit,
                          skopa_error *error)
{
    static const struct column columns[] = {{"share", CELL_REAL, "share"},
                                            {"time", CELL_UNSIGNED, "ns"},
                                            {"module", CELL_TEXT, NULL},
                                            {"function", CELL_TEXT, NULL}};
    static const struct table table = TABLE("region_functions", columns);
    struct table_sink *sink = &view->renderer.sink;
    add_heading(view, row);
    view->renderer.optional = TABLE_OPTIONAL("time");
    bool good = sink->begin(sink, &table, error);
    for (size_t i = 0; good && i < row->interior->function_count && i < limit; i++) {
        const struct interior_function *function = &row->interior->functions[i];
        const struct cell cells[] = {
            cell_share(function->samples.weight, row->interior->sampled_ns),
            cell_unsigned(function->samples.weight), cell_text(function->module),
            cell_text(function->name)};
        good = sink->row(sink, cells, error);
    }
    return good && sink->end(sink, error);
}

static bool add_interiors(struct view *view, size_t limit, size_t functions, skopa_error *error)
{
    bool good = true;
    for (size_t i = 0; good && i < view->regions.list.count && i < limit; i++) {
        const struct region_row *row = &view->regions.list.items[i];
        good = row->interior->function_count == 0 || add_functions(view, row, functions, error);
    }
    return good;
}

static bool add_text(struct view *view, size_t limit, skopa_error *error)
{
    static const int figures[] = {REGION_COUNT, REGION_TOTAL,  REGION_SELF,
                                  REGION_MIN,   REGION_MEDIAN, REGION_MAX};
    bool good = add_table(view, figures, SKOPA_COUNT_OF(figures), limit, error);
    view_add_rest(view, view->regions.list.count, limit, "--limit 0");
    bool all_exact = true;
    for (size_t i = 0; i < view->regions.list.count && i < limit; i++)
        all_exact &= durations_are_exact(&view->regions.list.items[i].total->durations);
    if (!all_exact)
        skopa_buffer_printf(&view->out, "%*sa median of over %d regions is within 1%%\n",
                            VIEW_INDENT, "", DURATIONS_KEPT);
    return good && add_interiors(view, limit, BRIEF_FUNCTIONS, error);
}

static void add_notes(struct view *view)
{
    bool is_text = view->options.format == TABLE_TEXT;
    skopa_buffer *out = is_text ? &view->out : &view->aside;
    const char *lead = is_text ? "note" : "skopa";
    if (view->regions.list.count > 0) {
        if (view->profile.samples.count > 0 && view->interiors.functions.count == 0)
            skopa_buffer_printf(out, "%s%s: no sample falls inside a region\n",
                                out->size ? "\n" : "", lead);
        view_add_findings(view, FINDING_NO_SAMPLES);
        return;
    }
    const char *widening = view->profile.widening;
    skopa_buffer_printf(out, "%s: no regions: %s\n  %s\n", lead,
                        widening ? "none falls in this part of the run"
                                 : "the program marked none, or the collector markers did not run",
                        widening ? widening
                                 : "Mark them with <skopa/mark.h>, skopa.py, ROCTx or NVTX, and "
                                   "record with: skopa run -c overview");
    view_add_findings(view, FINDING_FILTER);
}

bool view_regions(struct view *view, skopa_error *error)
{
    size_t limit = view_limit(view, USUAL_ROWS);
    bool good =
        view_gather_regions(view, true, error) &&
        (view->options.format == TABLE_TEXT
             ? view->regions.list.count == 0 || add_text(view, limit, error)
             : region_rows_write_totals(&view->regions, limit, &view->renderer.sink, error));
    add_notes(view);
    return good;
}

bool view_region_functions(struct view *view, skopa_error *error)
{
    size_t limit = view_limit(view, USUAL_ROWS);
    bool good =
        view_gather_regions(view, true, error) &&
        (view->options.format == TABLE_TEXT
             ? add_interiors(view, limit, limit == SIZE_MAX ? SIZE_MAX : USUAL_FUNCTIONS, error)
             : region_rows_write_functions(&view->regions, limit, &view->renderer.sink, error));
    add_notes(view);
    return good;
}
