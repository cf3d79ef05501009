/* The part of the view `threads` that tells where they waited. */
#include "view.h"

#include "abridge.h"
#include "number.h"

#define USUAL_FRAMES 6
#define BRIEF_FRAMES 3
#define NAME_WIDTH 60
#define BEFORE_STACK 35
#define UNSEEN "[too short to be looked at, or closed to skopa]"

/* The runtime whose name stands for a frame: one of its own that has no symbol, or lies around the
 * program's code. */
static const char *stand_in(const struct runtimes *runtimes, skopa_stack_id stack, bool is_first)
{
    return is_first && !strstr(runtimes_function(runtimes, stack), "+0x")
               ? NULL
               : runtime_name(runtimes_owner(runtimes, stack));
}

/* It begins with the call that the program made, and ends with main or the thread's function: what
 * lies beyond those is the same everywhere. */
static void add_stack(skopa_buffer *text, const struct runtimes *runtimes,
                      const struct wait_row *row, size_t most, size_t room)
{
    const skopa_catalog *catalog = runtimes->catalog;
    skopa_stack_id id = row->role.place ? row->role.call : row->role.entry;
    const char *last_runtime = NULL;
    id = id ? id : row->stack;
    for (size_t count = 0; id; id = catalog->stack(catalog, id)->caller) {
        const char *function = runtimes_function(runtimes, id);
        const char *runtime = stand_in(runtimes, id, count == 0);
        if (!runtime || runtime != last_runtime) {
            skopa_buffer_add_text(text, count > 0 ? " <- " : "");
            size_t start = text->size;
            if (runtime)
                skopa_buffer_printf(text, "[%s]", runtime);
            else
                abridge_name(text, function, NAME_WIDTH);
            if (count++ == most || (count > 1 && text->size + strlen(" <- ...") > room)) {
                text->size = start;
                skopa_buffer_add_text(text, "...");
                return;
            }
        }
        last_runtime = runtime;
        if (id == row->role.start || strcmp(function, "main") == 0)
            return;
    }
    if (row->stack && catalog->stack(catalog, row->stack)->status == SKOPA_STACK_CUT)
        skopa_buffer_add_text(text, " <- [cut]");
}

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
    add_stack(&where, &view->profile.threads.runtimes, row, frames,
              view->width ? view->width - BEFORE_STACK : SIZE_MAX);
    const struct cell cells[] = {cell_text(skopa_buffer_text(&time)),
                                 cell_share(row->ns, view->threads.waited),
                                 cell_text(skopa_buffer_text(&reason)),
                                 cell_text(row->kind == WAIT_UNSEEN ? UNSEEN
                                           : row->stack             ? skopa_buffer_text(&where)
                                                                    : "[no stack]")};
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
                  is_brief ? "skopa report --view threads" : "--limit 0");
    return good;
}
