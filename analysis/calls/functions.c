/* Tables of functions, their callers and their lines. */
#include "calls/functions.h"

#include "table/escape.h"

bool functions_write(const struct calls *calls, size_t limit, struct table_sink *sink,
                     skopa_error *error)
{
    static const struct column columns[] = {
        {"function", CELL_TEXT, NULL},       {"module", CELL_TEXT, NULL},
        {"self_ns", CELL_UNSIGNED, "ns"},    {"total_ns", CELL_UNSIGNED, "ns"},
        {"samples", CELL_UNSIGNED, "count"}, {"self_share", CELL_REAL, "share"},
        {"total_share", CELL_REAL, "share"}};
    static const struct table table = TABLE("functions", columns);
    bool good = sink->begin(sink, &table, error);
    for (size_t i = 0; good && i < calls->functions.count && i < limit; i++) {
        const struct function *function = &calls->functions.items[i];
        bool known = function->is_known;
        const struct cell cells[] = {
            cell_text(function->name),
            cell_text(function->module),
            cell_if(known, cell_unsigned(function->self_ns)),
            cell_if(known, cell_unsigned(function->total_ns)),
            cell_if(function->is_sampled, cell_unsigned(function->samples)),
            cell_if(known, cell_share(function->self_ns, calls->time.total)),
            cell_if(known, cell_share(function->total_ns, calls->time.total))};
        good = sink->row(sink, cells, error);
    }
    return good && sink->end(sink, error);
}

bool functions_write_callers(const struct function *const *functions, size_t count,
                             struct table_sink *sink, skopa_error *error)
{
    static const struct column columns[] = {
        {"function", CELL_TEXT, NULL},       {"module", CELL_TEXT, NULL},
        {"caller", CELL_TEXT, NULL},         {"caller_module", CELL_TEXT, NULL},
        {"total_ns", CELL_UNSIGNED, "ns"},   {"share", CELL_REAL, "share"},
        {"caller_share", CELL_REAL, "share"}};
    static const struct table table = TABLE("callers", columns);
    bool good = sink->begin(sink, &table, error);
    for (size_t i = 0; good && i < count; i++) {
        const struct function *function = functions[i];
        for (size_t j = 0; good && j < function->caller_count; j++) {
            const struct caller *caller = &function->callers[j];
            const struct cell cells[] = {cell_text(function->name),
                                         cell_text(function->module),
                                         cell_text(caller->name),
                                         cell_text(caller->module),
                                         cell_unsigned(caller->total_ns),
                                         cell_share(caller->total_ns, function->total_ns),
                                         cell_share(caller->total_ns, caller->whole_ns)};
            good = sink->row(sink, cells, error);
        }
    }
    return good && sink->end(sink, error);
}

bool functions_write_lines(const struct function *const *functions, size_t count,
                           struct table_sink *sink, skopa_error *error)
{
    static const struct column columns[] = {
        {"function", CELL_TEXT, NULL},       {"module", CELL_TEXT, NULL},
        {"file", CELL_TEXT, NULL},           {"line", CELL_UNSIGNED, NULL},
        {"self_ns", CELL_UNSIGNED, "ns"},    {"total_ns", CELL_UNSIGNED, "ns"},
        {"samples", CELL_UNSIGNED, "count"}, {"share", CELL_REAL, "share"}};
    static const struct table table = TABLE("function_lines", columns);
    bool good = sink->begin(sink, &table, error);
    for (size_t i = 0; good && i < count; i++) {
        const struct function *function = functions[i];
        for (size_t j = 0; good && j < function->line_count; j++) {
            const struct function_line *line = &function->lines[j];
            const struct cell cells[] = {
                cell_text(function->name),    cell_text(function->module),
                cell_text(line->file),        cell_if(line->line > 0, cell_unsigned(line->line)),
                cell_unsigned(line->self_ns), cell_unsigned(line->total_ns),
                cell_unsigned(line->samples), cell_share(line->total_ns, function->total_ns)};
            good = sink->row(sink, cells, error);
        }
    }
    return good && sink->end(sink, error);
}

static bool matches(const char *full, const char *name)
{
    size_t length = strlen(name);
    return strncmp(full, name, length) == 0 && (full[length] == '\0' || full[length] == '(');
}

bool function_is_named(const struct function *function, const char *name)
{
    if (matches(function->name, name) || (function->symbol && strcmp(function->symbol, name) == 0))
        return true;
    if (!strchr(name, '\\'))
        return false;
    /* A name that is copied from a report or a table has its odd bytes spelt out. */
    skopa_buffer full = {0};
    skopa_buffer typed = {0};
    escape_terminal(&full, function->name);
    escape_terminal(&typed, name);
    bool is_named = !full.failed && !typed.failed &&
                    matches(skopa_buffer_text(&full), skopa_buffer_text(&typed));
    skopa_buffer_free(&full);
    skopa_buffer_free(&typed);
    return is_named;
}
