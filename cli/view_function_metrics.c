/* The functions behind a top-down metric, in the view `metrics`. */
#include "view_estimates.h"

#include "escape.h"
#include "function_metrics.h"

#include <math.h>

#define USUAL_ROWS 5

static bool add_row(struct view *view, const struct culprit *culprit, skopa_error *error)
{
    char within[96];
    int length = snprintf(within, sizeof within, "~%.3g", culprit->value);
    if (!isnan(culprit->low))
        length += snprintf(within + length, sizeof within - (size_t)length, " (%.3g to %.3g)",
                           culprit->low, culprit->high);
    if (culprit->is_mixed)
        (void)snprintf(within + length, sizeof within - (size_t)length, ", mixed");
    const struct cell cells[] = {cell_real(culprit->share), cell_real(culprit->cycle_share),
                                 cell_text(within), cell_text(culprit->module),
                                 cell_text(culprit->function)};
    return view->renderer.sink.row(&view->renderer.sink, cells, error);
}

static bool add_table(struct view *view, const culprit_list *culprits, skopa_error *error)
{
    static const struct column columns[] = {{"of it", CELL_REAL, "share"},
                                            {"of cycles", CELL_REAL, "share"},
                                            {"value there", CELL_TEXT, NULL},
                                            {"module", CELL_TEXT, NULL},
                                            {"function", CELL_TEXT, NULL}};
    static const struct table table = TABLE("functions", columns);
    struct table_sink *sink = &view->renderer.sink;
    size_t limit = view_limit(view, USUAL_ROWS);
    view->renderer.hides_headings = false;
    bool good = sink->begin(sink, &table, error);
    for (size_t i = 0; good && i < culprits->count && i < limit; i++)
        good = add_row(view, &culprits->items[i], error);
    good = good && sink->end(sink, error);
    view_add_rest(view, culprits->count, limit, "--limit 0");
    return good;
}

bool view_add_metric_functions(struct view *view, const struct metric_definition *metric,
                               skopa_error *error)
{
    if (view->profile.function_counts.groups.count == 0)
        return true;
    culprit_list culprits = {0};
    bool good = function_metrics_rank(&view->profile, metric, &culprits, error);
    view_add_gap(&view->out);
    skopa_buffer_add_text(&view->out, "Functions behind ");
    escape_terminal(&view->out, metric->name);
    skopa_buffer_add_char(&view->out, '\n');
    if (culprits.count == 0)
        skopa_buffer_printf(&view->out, "%*sNone has enough samples of its events.\n", VIEW_INDENT,
                            "");
    else
        good = good && add_table(view, &culprits, error);
    SKOPA_ARRAY_FREE(&culprits);
    return good;
}
