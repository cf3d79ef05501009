/* The part of the view `threads` that tells where they waited. */
#include "view.h"

#include "table/number.h"

#define USUAL_FRAMES 6
#define BRIEF_FRAMES 3
#define BEFORE_STACK 35

static bool add_wait(struct view *view, const struct wait_row *row, size_t frames,
                     skopa_error *error)
{
    const char *runtime = runtime_name(row->role.runtime);
    skopa_buffer time = {0};
    skopa_buffer reason = {0};
    skopa_buffer where = {0};
    skopa_buffer_printf(&reason, "%s", row->reason ? row->reason : "");
    skopa_buffer_add_text(&time, row->is_estimated ? "~" : "");
    number_add_duration(&time, (double)row->ns);
    if (runtime || row->call)
        skopa_buffer_printf(&reason, " (%s)", runtime ? runtime : row->call);
    /* Outer frames go first, rather than the middle of the line. */
    wait_row_add_place(&where, &view->profile.threads.runtimes, row, frames,
                       view->width ? view->width - BEFORE_STACK : SIZE_MAX);
    const struct cell cells[] = {
        cell_text(skopa_buffer_text(&time)), cell_share(row->ns, view->threads.waited),
        cell_text(skopa_buffer_text(&reason)), cell_text(skopa_buffer_text(&where))};
    bool good = view->renderer.sink.row(&view->renderer.sink, cells, error);
    view->out.failed |= time.failed || reason.failed || where.failed;
    skopa_buffer_free(&time);
    skopa_buffer_free(&reason);
    skopa_buffer_free(&where);
    return good;
}

bool view_add_waits(struct view *view, size_t limit, bool is_brief, skopa_error *error)
{
    static const struct column columns[] = {{"waited", CELL_REAL, NULL},
                                            {"share", CELL_REAL, "share"},
                                            {"reason", CELL_TEXT, NULL},
                                            {"where", CELL_TEXT, NULL}};
    static const struct table table = TABLE("wait_totals", columns);
    const struct thread_report *report = &view->threads;
    struct table_sink *sink = &view->renderer.sink;
    size_t frames = is_brief ? BRIEF_FRAMES : limit == SIZE_MAX ? SIZE_MAX : USUAL_FRAMES;
    if (report->waits.count == 0)
        return true;
    if (!is_brief) {
        skopa_buffer_add_text(&view->out, "\nTop waits (");
        number_add_duration(&view->out, (double)report->waited);
        skopa_buffer_printf(&view->out, " over all threads%s)\n",
                            report->spent[SPENT_SPINNING]
                                ? "; spinning is estimated from CPU samples"
                            : report->knows_spinning ? ""
                                                     : "; no CPU samples to show spinning");
    }
    view->renderer.optional = TABLE_OPTIONAL("share");
    bool good = sink->begin(sink, &table, error);
    for (size_t i = 0; good && i < report->waits.count && i < limit; i++)
        good = add_wait(view, &report->waits.items[i], frames, error);
    good = good && sink->end(sink, error);
    view_add_rest(view, report->waits.count, limit,
                  is_brief ? "skopa report RUN --view threads" : "--limit 0");
    return good;
}
