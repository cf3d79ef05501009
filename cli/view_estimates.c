/* Rows of estimates, and the lists of what is missing. */
#include "view_estimates.h"

#include "escape.h"
#include "number.h"

bool view_begin_estimates(struct view *view, skopa_error *error)
{
    /* The values come as text, each in its own unit, and are to align as numbers do. */
    static const struct column columns[] = {
        {"name", CELL_TEXT, NULL}, {"value", CELL_REAL, NULL}, {"note", CELL_TEXT, NULL}};
    static const struct table table = TABLE("estimates", columns);
    view->renderer.hides_headings = true;
    /* A note that lost its middle would mislead; a long line only wraps. */
    view->renderer.width = 0;
    return view->renderer.sink.begin(&view->renderer.sink, &table, error);
}

bool view_add_estimate(struct view *view, struct estimate_line *line, skopa_error *error)
{
    struct table_sink *sink = &view->renderer.sink;
    const struct cell cells[] = {cell_text(skopa_buffer_text(&line->name)),
                                 cell_text(skopa_buffer_text(&line->value)),
                                 cell_text(skopa_buffer_text(&line->trust))};
    bool good = line->name.failed || line->value.failed || line->trust.failed
                    ? skopa_fail_memory(error)
                    : sink->row(sink, cells, error);
    skopa_buffer_free(&line->name);
    skopa_buffer_free(&line->value);
    skopa_buffer_free(&line->trust);
    return good;
}

void view_add_coverage(skopa_buffer *out, const struct estimate *estimate)
{
    if (estimate->flags & ESTIMATE_FEW_SLICES)
        skopa_buffer_printf(out, "%stoo few slices for an interval", out->size ? ", " : "");
    if (estimate->coverage < 1) {
        skopa_buffer_add_text(out, out->size ? ", from " : "from ");
        number_add_share(out, estimate->coverage);
        skopa_buffer_add_text(out, " of the time");
    }
    if (estimate->flags & ESTIMATE_COMBINED)
        skopa_buffer_add_text(out, ", in several groups");
    if (estimate->flags & ESTIMATE_BURSTY)
        skopa_buffer_add_text(out, "; bursty");
    if (estimate->flags & ESTIMATE_OUT_OF_RANGE)
        skopa_buffer_add_text(out, out->size ? "; out of range" : "out of range");
}

bool view_note_absence(struct absences *absences, struct absence absence, skopa_error *error)
{
    struct absence *added = SKOPA_ARRAY_PUSH(&absences->list);
    if (added)
        *added = absence;
    return added || skopa_fail_memory(error);
}

/* Clears the reasons of those that it lists. */
static void add_reason(struct view *view, struct absence *absences, size_t count)
{
    skopa_buffer *out = &view->out;
    const struct absence first = absences[0];
    skopa_buffer_printf(out, "%*smissing", VIEW_INDENT, "");
    for (size_t i = 0; i < count; i++) {
        if (!is_same_text(absences[i].reason, first.reason) ||
            !is_same_text(absences[i].core, first.core))
            continue;
        skopa_buffer_add_text(out, i > 0 ? ", " : " ");
        escape_terminal(out, absences[i].name);
        if (absences[i].event) {
            skopa_buffer_add_text(out, " (needs ");
            escape_terminal(out, absences[i].event);
            skopa_buffer_add_char(out, ')');
        }
        absences[i].reason = NULL;
    }
    if (first.core) {
        skopa_buffer_add_text(out, " on ");
        escape_terminal(out, first.core);
    }
    skopa_buffer_add_text(out, ": ");
    escape_terminal(out, first.reason);
    skopa_buffer_add_char(out, '\n');
    for (size_t i = 0; i < view->findings.list.count; i++) {
        const struct finding *finding = &view->findings.list.items[i];
        if (finding->kind == FINDING_MISSING_COUNTERS && strstr(finding->what, first.reason))
            view_add_remedy(out, finding->remedy, 2 * VIEW_INDENT);
    }
}

void view_add_absences(struct view *view, struct absences *absences)
{
    for (size_t i = 0; i < absences->list.count; i++) {
        if (absences->list.items[i].reason)
            add_reason(view, &absences->list.items[i], absences->list.count - i);
    }
    SKOPA_ARRAY_FREE(&absences->list);
}
