/* The functions behind a top-down metric, in the view `metrics`. */
#include "estimates.h"

#include "counters/function_estimate.h"
#include "counters/function_metrics.h"
#include "table/escape.h"

#define USUAL_ROWS 5

static bool add_row(struct view *view, const struct culprit *culprit, const char *unit,
                    skopa_error *error)
{
    skopa_buffer value = {0};
    skopa_buffer interval = {0};
    view_add_value(&value, &culprit->within, unit);
    view_add_interval(&interval, &culprit->within, unit);
    skopa_buffer_add_text(&interval, interval.size ? "" : "none");
    skopa_buffer_add_text(&interval, culprit->within.flags & ESTIMATE_MIXED ? ", mixed" : "");
    const struct cell cells[] = {cell_real(culprit->share),
                                 cell_real(culprit->cycle_share),
                                 cell_text(skopa_buffer_text(&value)),
                                 cell_text(skopa_buffer_text(&interval)),
                                 cell_text(culprit->module),
                                 cell_text(culprit->function)};
    bool good = value.failed || interval.failed
                    ? skopa_fail_memory(error)
                    : view->renderer.sink.row(&view->renderer.sink, cells, error);
    skopa_buffer_free(&value);
    skopa_buffer_free(&interval);
    return good;
}

static bool add_table(struct view *view, const culprit_list *culprits, const char *unit,
                      skopa_error *error)
{
    /* The value and its interval come as text, but like numbers must never be shortened. */
    static const struct column columns[] = {
        {"of it", CELL_REAL, "share"},    {"of cycles", CELL_REAL, "share"},
        {"value there", CELL_REAL, NULL}, {"interval", CELL_REAL, NULL},
        {"module", CELL_TEXT, NULL},      {"function", CELL_TEXT, NULL}};
    static const struct table table = TABLE("functions", columns);
    struct table_sink *sink = &view->renderer.sink;
    size_t limit = view_limit(view, USUAL_ROWS);
    view->renderer.hides_headings = false;
    view->renderer.width = view->width;
    view->renderer.optional = TABLE_OPTIONAL("module", "of cycles");
    bool good = sink->begin(sink, &table, error);
    for (size_t i = 0; good && i < culprits->count && i < limit; i++)
        good = add_row(view, &culprits->items[i], unit, error);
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
    if (view->profile.definitions.groups_differ)
        skopa_buffer_printf(&view->out, "%*sNot known: " FUNCTION_GROUPS_DIFFER ".\n", VIEW_INDENT,
                            "");
    else if (culprits.count == 0)
        skopa_buffer_printf(&view->out, "%*sNone has enough samples of its events.\n", VIEW_INDENT,
                            "");
    else
        good = good && add_table(view, &culprits, metric->unit, error);
    SKOPA_ARRAY_FREE(&culprits);
    return good;
}
