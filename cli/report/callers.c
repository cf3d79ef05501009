/* The view `callers`. */
#include "view.h"

#define USUAL_FUNCTIONS 10
#define USUAL_CALLERS 5

static bool add_callers(struct view *view, const struct function *function, skopa_error *error)
{
    static const struct column columns[] = {{"share", CELL_REAL, "share"},
                                            {"time", CELL_UNSIGNED, "ns"},
                                            {"module", CELL_TEXT, NULL},
                                            {"called by", CELL_TEXT, NULL}};
    static const struct table table = TABLE("callers", columns);
    struct table_sink *sink = &view->renderer.sink;
    size_t limit = view->options.function ? SIZE_MAX : USUAL_CALLERS;
    view_add_function_heading(view, function);
    view->renderer.optional = TABLE_OPTIONAL("time", "module");
    bool good = sink->begin(sink, &table, error);
    for (size_t i = 0; good && i < function->caller_count && i < limit; i++) {
        const struct caller *caller = &function->callers[i];
        const struct cell cells[] = {cell_share(caller->total_ns, function->total_ns),
                                     cell_unsigned(caller->total_ns), cell_text(caller->module),
                                     cell_text(caller->name)};
        good = sink->row(sink, cells, error);
    }
    good = good && sink->end(sink, error);
    view_add_rest(view, function->caller_count, limit, "--function");
    return good;
}

bool view_callers(struct view *view, skopa_error *error)
{
    const struct function_view parts = {USUAL_FUNCTIONS, add_callers, functions_write_callers};
    return view_add_functions(view, &parts, error);
}
