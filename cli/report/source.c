/* The view `source`: a function's time by line. The lines' text is not in the capture, and is shown
 * where the files are at hand. */
#include "view.h"

#include "facts.h"
#include "table/escape.h"

#include <skopa/util/clock.h>
#include <skopa/util/source.h>

#define USUAL_FUNCTIONS 3
#define CONTEXT 2 /* lines before and after one with samples */
#define TAB_WIDTH 8

/* A function's lines in one file. */
struct listing {
    const struct function *function;
    const struct function_line *lines;
    size_t count;
    skopa_source_file source;
};

/* Beneath the folder, the longest end of the path that is there. */
static bool find_source(skopa_source_file *source, const char *path, const char *folder)
{
    for (const char *end = path; folder && end; end = strchr(end + 1, '/')) {
        skopa_buffer place = {0};
        skopa_buffer_printf(&place, "%s/%s", folder, end);
        bool found = !place.failed && skopa_source_read(source, skopa_buffer_text(&place));
        skopa_buffer_free(&place);
        if (found)
            return true;
        skopa_source_free(source);
    }
    return skopa_source_read(source, path);
}

static void expand_tabs(skopa_buffer *out, const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        if (text[i] == '\t')
            skopa_buffer_printf(out, "%*s", (int)(TAB_WIDTH - out->size % TAB_WIDTH), "");
        else
            skopa_buffer_add_char(out, text[i]);
    }
}

/* A cell that is empty reads better than a column of zeros. */
static struct cell share_or_blank(uint64_t part, uint64_t whole)
{
    return part ? cell_share(part, whole) : cell_text("");
}

static bool add_row(struct view *view, const struct listing *listing,
                    const struct function_line *line, skopa_error *error)
{
    skopa_buffer text = {0};
    size_t length = 0;
    const char *start = skopa_source_line(&listing->source, line->line, &length);
    expand_tabs(&text, start, length);
    uint64_t whole = listing->function->total_ns;
    const struct cell cells[] = {
        share_or_blank(line->self_ns, whole), share_or_blank(line->total_ns, whole),
        line->total_ns ? cell_unsigned(line->total_ns) : cell_text(""),
        cell_if(line->line > 0, cell_unsigned(line->line)),
        cell_text(line->line ? skopa_buffer_text(&text) : "(code that belongs to no line)")};
    bool good = view->renderer.sink.row(&view->renderer.sink, cells, error);
    skopa_buffer_free(&text);
    return good;
}

/* Adds the lines from `*next` up to `end`, which have no samples. */
static bool add_context(struct view *view, const struct listing *listing, uint64_t *next,
                        uint64_t end, skopa_error *error)
{
    bool good = true;
    for (; good && *next < end && *next <= listing->source.starts.count; ++*next)
        good = add_row(view, listing, &(struct function_line){.line = (uint32_t)*next}, error);
    return good;
}

static bool add_table(struct view *view, const struct listing *listing, skopa_error *error)
{
    static const struct column columns[] = {{"self", CELL_REAL, "share"},
                                            {"total", CELL_REAL, "share"},
                                            {"time", CELL_UNSIGNED, "ns"},
                                            {"line", CELL_UNSIGNED, NULL},
                                            {"", CELL_TEXT, NULL}};
    static const struct table table = TABLE("function_lines", columns);
    struct table_sink *sink = &view->renderer.sink;
    view->renderer.optional = TABLE_OPTIONAL("time");
    bool good = sink->begin(sink, &table, error);
    uint64_t next = 1;
    for (size_t i = 0; good && i < listing->count; i++) {
        uint64_t line = listing->lines[i].line;
        uint64_t end = line ? line + 1 + CONTEXT : 0;
        if (i + 1 < listing->count && listing->lines[i + 1].line < end)
            end = listing->lines[i + 1].line;
        if (line > next + CONTEXT)
            next = line - CONTEXT;
        good = add_context(view, listing, &next, line, error) &&
               add_row(view, listing, &listing->lines[i], error);
        next = line + 1;
        good = good && add_context(view, listing, &next, end, error);
    }
    return good && sink->end(sink, error);
}

static const char *doubt_source(const struct view *view, const struct listing *listing, bool found)
{
    uint64_t start;
    if (!found)
        return " (not found here; --source-dir DIR looks elsewhere)";
    bool is_newer = facts_number(view->profile.catalog, "start_unix_ns", &start) &&
                    skopa_from_timespec(listing->source.changed) > start;
    if (is_newer || listing->lines[listing->count - 1].line > listing->source.starts.count)
        return " (it may have changed since the run)";
    return "";
}

static bool add_listing(struct view *view, struct listing listing, skopa_error *error)
{
    const char *path = listing.lines->file;
    skopa_buffer_printf(&view->out, "%*s", VIEW_INDENT, "");
    if (!path) {
        table_add_readable(&view->out, cell_unsigned(listing.lines->total_ns), "ns");
        skopa_buffer_add_text(&view->out,
                              " has no source line. Build with -g, which can go with -O2, or "
                              "install the debug package.\n");
        return true;
    }
    /* Only a script is its functions' module. */
    const char *module = listing.function->module;
    const char *slash = strrchr(path, '/');
    if (listing.count == 1 && listing.lines->line == 0 && module &&
        strcmp(slash ? slash + 1 : path, module) == 0) {
        escape_terminal(&view->out, path);
        skopa_buffer_add_text(&view->out,
                              " has no time by line: its runtime names whole functions only.\n");
        return true;
    }
    bool found = find_source(&listing.source, path, view->options.source_folder);
    escape_terminal(&view->out, path);
    skopa_buffer_printf(&view->out, "%s\n", doubt_source(view, &listing, found));
    bool good = add_table(view, &listing, error);
    skopa_source_free(&listing.source);
    return good;
}

static bool add_function(struct view *view, const struct function *function, skopa_error *error)
{
    const struct function_line *lines = function->lines;
    bool good = true;
    view_add_function_heading(view, function);
    for (size_t first = 0, end = 0; good && first < function->line_count; first = end) {
        while (end < function->line_count && lines[end].file == lines[first].file)
            end++;
        good = add_listing(
            view,
            (struct listing){.function = function, .lines = lines + first, .count = end - first},
            error);
    }
    return good;
}

bool view_source(struct view *view, skopa_error *error)
{
    const struct function_view parts = {USUAL_FUNCTIONS, add_function, functions_write_lines};
    struct stat status;
    const char *folder = view->options.source_folder;
    if (folder && (stat(folder, &status) != 0 || !S_ISDIR(status.st_mode)))
        return skopa_fail(error, SKOPA_ERROR_NOT_FOUND, "--source-dir: there is no folder '%s'",
                          folder);
    return view_add_functions(view, &parts, error);
}
