/* The view `functions`. */
#include "view.h"

#define USUAL_ROWS 30

static bool add_row(struct view *view, const struct function *function, skopa_error *error)
{
    uint64_t total = view->calls.time.total;
    bool known = function->is_known;
    const struct cell cells[] = {cell_if(known, cell_share(function->self_ns, total)),
                                 cell_if(known, cell_unsigned(function->self_ns)),
                                 cell_if(known, cell_share(function->total_ns, total)),
                                 cell_if(known, cell_unsigned(function->total_ns)),
                                 cell_if(function->is_sampled, cell_unsigned(function->samples)),
                                 cell_text(function->module),
                                 cell_text(function->name)};
    return view->renderer.sink.row(&view->renderer.sink, cells, error);
}

static bool add_table(struct view *view, size_t limit, skopa_error *error)
{
    /* The name comes last, where a long one moves nothing else. */
    static const struct column columns[] = {
        {"self", CELL_REAL, "share"},        {"time", CELL_UNSIGNED, "ns"},
        {"total", CELL_REAL, "share"},       {"time", CELL_UNSIGNED, "ns"},
        {"samples", CELL_UNSIGNED, "count"}, {"module", CELL_TEXT, NULL},
        {"function", CELL_TEXT, NULL}};
    static const struct table table = TABLE("functions", columns);
    struct table_sink *sink = &view->renderer.sink;
    size_t count = view->calls.functions.count;
    view->renderer.optional = TABLE_OPTIONAL("samples", "time", "module");
    bool good = sink->begin(sink, &table, error);
    for (size_t i = 0; good && i < count && i < limit; i++)
        good = add_row(view, &view->calls.functions.items[i], error);
    good = good && sink->end(sink, error);
    view_add_rest(view, count, limit, "--limit 0");
    return good;
}

bool view_functions(struct view *view, skopa_error *error)
{
    size_t limit = view_limit(view, USUAL_ROWS);
    bool good = view->options.format == TABLE_TEXT
                    ? view->calls.time.total == 0 || add_table(view, limit, error)
                    : functions_write(&view->calls, limit, &view->renderer.sink, error);
    view_add_findings(view, FINDING_NO_SAMPLES);
    return good;
}
