/* The view `pc`, and the summary's share of it. */
#include "view.h"

#include "gpu/pc_findings.h"
#include "gpu/pc_tables.h"
#include "table/escape.h"
#include "table/number.h"
#include "terminal.h"

#include <inttypes.h>

#define USUAL_KERNELS 10
#define USUAL_LISTINGS 3
#define USUAL_ROWS 40
#define BRIEF_KERNELS 3
/* An error's remedy has room for so many names of that width. */
#define SUGGESTED_KERNELS 10
#define SUGGESTED_WIDTH 70
/* About what the figures beside a kernel's name take. */
#define FIGURES_WIDTH 28
#define MAX_COLUMNS 8

static const char *name_of(const struct pc_kernel *kernel)
{
    return kernel->name ? kernel->name : "[unknown]";
}

/* A table for people, whose columns depend on what the samples tell. The first row sets them. */
struct sheet {
    struct view *view;
    struct table table;
    struct column columns[MAX_COLUMNS];
    struct cell cells[MAX_COLUMNS];
    skopa_buffer texts[MAX_COLUMNS];
    size_t count; /* of this row's cells so far */
};

static void add_cell(struct sheet *sheet, struct column column, struct cell cell)
{
    sheet->columns[sheet->count] = column;
    sheet->cells[sheet->count++] = cell;
}

/* Adds a cell, and returns the buffer for its text. */
static skopa_buffer *add_text_cell(struct sheet *sheet, const char *heading)
{
    skopa_buffer *text = &sheet->texts[sheet->count];
    text->size = 0;
    add_cell(sheet, (struct column){heading, CELL_TEXT, NULL}, cell_null());
    return text;
}

static bool end_row(struct sheet *sheet, skopa_error *error)
{
    struct table_sink *sink = &sheet->view->renderer.sink;
    bool is_first = sheet->table.columns == NULL;
    sheet->table = (struct table){"pc", sheet->columns, sheet->count, 0};
    for (size_t i = 0; i < sheet->count; i++) {
        if (sheet->columns[i].type == CELL_TEXT)
            sheet->cells[i] = cell_text(skopa_buffer_text(&sheet->texts[i]));
    }
    sheet->count = 0;
    return (!is_first || sink->begin(sink, &sheet->table, error)) &&
           sink->row(sink, sheet->cells, error);
}

/* Frees the sheet, whose rows were all added if `good`. */
static bool end_sheet(struct sheet *sheet, bool good, skopa_error *error)
{
    static const char *const optional[] = {"issued", "samples", "offset", "line", NULL};
    struct view *view = sheet->view;
    view->renderer.optional = sheet->table.columns ? optional : NULL;
    for (size_t i = 0; i < MAX_COLUMNS; i++) {
        view->out.failed |= sheet->texts[i].failed;
        skopa_buffer_free(&sheet->texts[i]);
    }
    return good && (!sheet->table.columns || view->renderer.sink.end(&view->renderer.sink, error));
}

static void add_samples(struct sheet *sheet, uint64_t samples, uint64_t whole)
{
    add_cell(sheet, (struct column){"samples", CELL_UNSIGNED, "count"}, cell_unsigned(samples));
    add_cell(sheet, (struct column){"share", CELL_REAL, "share"}, cell_share(samples, whole));
}

static void add_stall(struct sheet *sheet, const struct pc_row *row)
{
    add_cell(sheet, (struct column){"issued", CELL_REAL, "share"},
             cell_share(row->issued, row->explained));
    skopa_buffer *text = add_text_cell(sheet, "main stall");
    if (row->stall_reason) {
        skopa_buffer_printf(text, "%s ", row->stall_reason);
        number_add_share(text, (double)row->stalled / (double)row->explained);
    }
}

static void add_methods(skopa_buffer *out, const struct profile *profile)
{
    const skopa_catalog *catalog = profile->catalog;
    const skopa_map *methods = &profile->gpu_samples.methods;
    for (uint32_t id = 1; id <= skopa_map_count(methods); id++) {
        const struct gpu_method *method = skopa_map_key(methods, id);
        const char *name = catalog->string(catalog, method->name);
        const char *unit = catalog->string(catalog, method->unit);
        skopa_buffer_add_text(out, "; ");
        escape_terminal(out, name ? name : "taken");
        if (unit && method->interval != SKOPA_MISSING_UNSIGNED) {
            skopa_buffer_add_text(out, ", every ");
            number_add_count(out, method->interval);
            skopa_buffer_add_char(out, ' ');
            escape_terminal(out, unit);
        }
    }
}

static void add_heading(struct view *view)
{
    uint64_t lost = profile_lost(&view->profile, SKOPA_SUBJECT_GPU_SAMPLES);
    view_add_gap(&view->out);
    skopa_buffer_add_text(&view->out, "GPU samples (");
    number_add_count(&view->out, view->pc.samples);
    if (lost > 0) {
        skopa_buffer_add_text(&view->out, ", and ");
        number_add_count(&view->out, lost);
        skopa_buffer_add_text(&view->out, " lost or invalid");
    }
    add_methods(&view->out, &view->profile);
    skopa_buffer_add_text(&view->out, ")\n");
}

static bool add_ranking(struct view *view, size_t limit, skopa_error *error)
{
    const struct pc_report *report = &view->pc;
    struct sheet sheet = {.view = view};
    size_t count = 0;
    bool good = true;
    add_heading(view);
    for (size_t i = 0; good && i < report->kernels.count; i++) {
        const struct pc_kernel *kernel = &report->kernels.items[i];
        if (!kernel->is_chosen || count++ >= limit)
            continue;
        add_cell(&sheet, (struct column){"index", CELL_UNSIGNED, NULL}, cell_unsigned(i));
        add_samples(&sheet, kernel->total.samples, report->samples);
        if (report->has_stalls)
            add_stall(&sheet, &kernel->total);
        skopa_buffer_add_text(add_text_cell(&sheet, "kernel"), name_of(kernel));
        good = end_row(&sheet, error);
    }
    good = end_sheet(&sheet, good, error);
    view_add_rest(view, count, limit, "--limit 0");
    return good;
}

static void add_line(skopa_buffer *text, const struct pc_row *row)
{
    const char *file = row->file ? row->file : "";
    const char *slash = strrchr(file, '/');
    if (row->line == SKOPA_MISSING_UNSIGNED)
        skopa_buffer_add_text(text, "[no line]");
    else
        skopa_buffer_printf(text, "%s:%" PRIu64, slash ? slash + 1 : file, row->line);
}

static bool has_source(const struct pc_rows *rows)
{
    for (size_t i = 0; i < rows->shown; i++) {
        if (rows->list.items[i].source)
            return true;
    }
    return false;
}

static void add_instruction(struct sheet *sheet, const struct pc_row *row, bool shows_text)
{
    skopa_buffer *offset = add_text_cell(sheet, "offset");
    if (row->offset != SKOPA_MISSING_UNSIGNED)
        skopa_buffer_printf(offset, "0x%" PRIx64, row->offset);
    if (shows_text)
        skopa_buffer_add_text(add_text_cell(sheet, "instruction"),
                              row->instruction ? row->instruction : "[unknown]");
}

static bool add_listing(struct view *view, const struct pc_kernel *kernel, skopa_error *error)
{
    enum pc_level level = kernel->has_lines ? view->options.level : PC_INSTRUCTIONS;
    const struct pc_rows *rows = &kernel->levels[level];
    bool shows_text = view->pc.has_instructions;
    bool shows_source = (level == PC_LINES || !shows_text) && has_source(rows);
    struct sheet sheet = {.view = view};
    bool good = true;
    for (size_t i = 0; good && i < rows->shown; i++) {
        const struct pc_row *row = &rows->list.items[i];
        add_samples(&sheet, row->samples, kernel->total.samples);
        if (kernel->total.explained > 0)
            add_stall(&sheet, row);
        if (kernel->has_lines)
            add_line(add_text_cell(&sheet, "line"), row);
        if (level == PC_INSTRUCTIONS)
            add_instruction(&sheet, row, shows_text);
        if (shows_source) {
            const char *source = row->source ? row->source : "";
            skopa_buffer_add_text(add_text_cell(&sheet, "source"), source + strspn(source, " \t"));
        }
        good = end_row(&sheet, error);
    }
    good = end_sheet(&sheet, good, error);
    view_add_rest(view, rows->list.count, rows->shown, "--limit 0");
    return good;
}

static bool add_stalls(struct view *view, const struct pc_kernel *kernel, skopa_error *error)
{
    const struct pc_rows *stalls = &kernel->levels[PC_STALLS];
    const char *heading = "the wave";
    struct sheet sheet = {.view = view};
    add_samples(&sheet, kernel->total.issued, kernel->total.explained);
    skopa_buffer_add_text(add_text_cell(&sheet, heading), "issued");
    bool good = end_row(&sheet, error);
    for (size_t i = 0; good && i < stalls->shown; i++) {
        const struct pc_row *row = &stalls->list.items[i];
        add_samples(&sheet, row->samples, kernel->total.explained);
        skopa_buffer_printf(add_text_cell(&sheet, heading), "stalled: %s", row->stall_reason);
        good = end_row(&sheet, error);
    }
    good = end_sheet(&sheet, good, error);
    view_add_gap(&view->out);
    return good;
}

static bool add_kernel(struct view *view, size_t index, skopa_error *error)
{
    const struct pc_kernel *kernel = &view->pc.kernels.items[index];
    uint64_t samples = kernel->total.samples;
    skopa_buffer_printf(&view->out, "\nKernel %zu: ", index);
    view_add_name(&view->out, name_of(kernel), view->renderer.width, FIGURES_WIDTH);
    skopa_buffer_add_text(&view->out, samples < PC_FEW_SAMPLES ? " (only " : " (");
    number_add_count(&view->out, samples);
    skopa_buffer_add_text(&view->out, samples == 1 ? " sample)\n" : " samples)\n");
    return (kernel->total.explained == 0 || add_stalls(view, kernel, error)) &&
           add_listing(view, kernel, error);
}

/* If there are no samples, what the collector said of them goes ahead of the notes. */
static void add_no_samples(struct view *view)
{
    if (findings_explain_no_gpu_samples(&view->findings, &view->profile))
        view_add_notices(view, SKOPA_SUBJECT_GPU_SAMPLES, "No GPU samples were recorded",
                         FINDING_NO_GPU_SAMPLES);
}

static bool add_text(struct view *view, skopa_error *error)
{
    const struct pc_report *report = &view->pc;
    add_no_samples(view);
    if (report->samples == 0)
        return true;
    bool shows_all = view->options.kernel || view->options.limit == SIZE_MAX;
    size_t count = shows_all || report->kernels.count < USUAL_LISTINGS ? report->kernels.count
                                                                       : USUAL_LISTINGS;
    bool good = add_ranking(view, shows_all ? SIZE_MAX : USUAL_KERNELS, error);
    for (size_t i = 0; good && i < count; i++)
        good = !report->kernels.items[i].is_chosen || add_kernel(view, i, error);
    if (gpu_samples_find_method(&view->profile.gpu_samples, view->profile.catalog, "host_trap"))
        skopa_buffer_add_text(
            &view->out,
            "\nWith host_trap, a sample may lie up to two instructions from the one that waits.\n");
    if (count < report->kernels.count)
        skopa_buffer_add_text(&view->out, "\nTo look inside another kernel: --kernel INDEX\n");
    return good;
}

static bool add_json(struct view *view, skopa_error *error)
{
    const enum pc_table tables[] = {PC_TABLE_KERNELS, (enum pc_table)view->options.level,
                                    PC_TABLE_STALLS};
    bool good = true;
    for (size_t i = 0; good && i < SKOPA_COUNT_OF(tables); i++)
        good = (tables[i] == PC_TABLE_STALLS && !view->pc.has_stalls) ||
               pc_table_write(&view->pc, tables[i], PC_DROP_EMPTY_COLUMNS,
                              view_add_member(view, pc_table_name(tables[i])), error);
    skopa_buffer_add_text(&view->out, "}\n");
    return good;
}

static bool refuse_kernel(const struct pc_report *report, const char *pattern, skopa_error *error)
{
    skopa_fail(error, SKOPA_ERROR_INVALID, "no sampled kernel has the index or name '%s'", pattern);
    skopa_advise(error, "The sampled kernels are:");
    for (size_t i = 0; i < report->kernels.count && i < SUGGESTED_KERNELS; i++) {
        skopa_buffer name = {0};
        view_add_name(&name, name_of(&report->kernels.items[i]), SUGGESTED_WIDTH, 0);
        skopa_advise(error, "%3zu  %s", i, skopa_buffer_text(&name));
        skopa_buffer_free(&name);
    }
    if (report->kernels.count > SUGGESTED_KERNELS)
        skopa_advise(error, "and %zu more; --view pc --limit 0 shows all",
                     report->kernels.count - SUGGESTED_KERNELS);
    return false;
}

/* Bare offsets in their order tell people little. Programs get the same table from any capture. */
static void choose_defaults(struct view_options *options, const struct pc_report *report)
{
    if (report->has_instructions || options->format != TABLE_TEXT)
        return;
    if (!options->has_level)
        options->level = PC_LINES;
    if (!options->has_order)
        options->order = PC_BY_COUNT;
}

bool view_pc(struct view *view, skopa_error *error)
{
    const struct view_options *options = &view->options;
    struct pc_report *report = &view->pc;
    if (!pc_report_build(report, &view->profile, error))
        return false;
    if (options->kernel && report->samples > 0 && !pc_report_choose(report, options->kernel))
        return refuse_kernel(report, options->kernel, error);
    choose_defaults(&view->options, report);
    pc_report_arrange(report, view_limit(view, USUAL_ROWS), options->order);
    bool good = findings_add_pc(&view->findings, report, &view->profile, true, error);
    if (options->format == TABLE_CSV)
        good = good && pc_table_write(report, (enum pc_table)options->level, PC_DROP_EMPTY_COLUMNS,
                                      &view->renderer.sink, error);
    else
        good = good && (options->format == TABLE_JSON ? add_json : add_text)(view, error);
    view_add_findings(view, FINDING_NO_KERNELS);
    return good;
}

bool view_gather_pc(struct view *view, skopa_error *error)
{
    return pc_report_build(&view->pc, &view->profile, error) &&
           findings_add_pc(&view->findings, &view->pc, &view->profile, false, error);
}

static void add_hottest(struct view *view)
{
    const struct pc_kernel *kernel = &view->pc.kernels.items[0];
    const struct pc_row *row = kernel->levels[PC_INSTRUCTIONS].list.items;
    if (!row->instruction)
        row = kernel->levels[PC_LINES].list.items;
    bool has_line = row->line != SKOPA_MISSING_UNSIGNED;
    if (!row->instruction && !has_line)
        return;
    skopa_buffer text = {0};
    number_add_share(&text, (double)row->samples / (double)kernel->total.samples);
    skopa_buffer_add_text(&text, " of kernel 0 is ");
    if (row->instruction)
        skopa_buffer_printf(&text, "at %s%s", row->instruction, has_line ? ", " : "");
    if (has_line) {
        skopa_buffer_add_text(&text, "in ");
        add_line(&text, row);
    }
    terminal_add_lines(&view->out, skopa_buffer_text(&text), VIEW_INDENT);
    view->out.failed |= text.failed;
    skopa_buffer_free(&text);
}

bool view_add_pc(struct view *view, skopa_error *error)
{
    add_no_samples(view);
    if (view->pc.samples == 0)
        return true;
    bool good = add_ranking(view, view_limit(view, BRIEF_KERNELS), error);
    add_hottest(view);
    skopa_buffer_printf(&view->out, "%*sFor instructions and lines: skopa report RUN --view pc\n",
                        VIEW_INDENT, "");
    return good;
}
