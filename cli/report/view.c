/* Reading a capture for a view, and what all views have in common. */
#include "view.h"

#include "capture/rereading.h"
#include "run_argument.h"
#include "table/abridge.h"
#include "table/escape.h"
#include "table/number.h"
#include "terminal.h"

#include <signal.h>

#define NARROWEST_NAME 20

size_t view_limit(const struct view *view, size_t usual)
{
    if (view->options.limit)
        return view->options.limit;
    return view->options.format == TABLE_TEXT ? usual : SIZE_MAX;
}

void view_add_gap(skopa_buffer *out)
{
    if (out->size > 0)
        skopa_buffer_add_char(out, '\n');
}

void view_add_name(skopa_buffer *out, const char *name, size_t width, size_t taken)
{
    skopa_buffer escaped = {0};
    escape_terminal(&escaped, name);
    (void)abridge_add_fitted(out, skopa_buffer_text(&escaped),
                             width == 0                       ? SIZE_MAX
                             : width > taken + NARROWEST_NAME ? width - taken
                                                              : NARROWEST_NAME);
    out->failed |= escaped.failed;
    skopa_buffer_free(&escaped);
}

void view_add_rest(struct view *view, size_t count, size_t shown, const char *how)
{
    if (count <= shown)
        return;
    skopa_buffer_printf(&view->out, "%*sand ", VIEW_INDENT, "");
    number_add_count(&view->out, count - shown);
    skopa_buffer_printf(&view->out, " more; %s shows all\n", how);
}

struct table_sink *view_add_member(struct view *view, const char *name)
{
    skopa_buffer_printf(&view->out, "%s\"%s\": ", view->out.size ? ", " : "{ ", name);
    return &view->renderer.sink;
}

void view_add_finding(skopa_buffer *out, const struct finding *finding, const char *label,
                      int indent)
{
    skopa_buffer_printf(out, "%*s%s", indent, "", label);
    if (finding->source) {
        escape_terminal(out, finding->source);
        skopa_buffer_add_text(out, ": ");
    }
    escape_terminal(out, finding->what);
    skopa_buffer_add_char(out, '\n');
    terminal_add_lines(out, finding->remedy, indent + VIEW_INDENT);
}

void view_add_notices(struct view *view, const char *subject, const char *heading,
                      enum finding_kind absence)
{
    view_add_gap(&view->out);
    skopa_buffer_printf(&view->out, "%s\n", heading);
    for (size_t i = 0; i < view->findings.list.count; i++) {
        struct finding *finding = &view->findings.list.items[i];
        bool is_about = !finding->is_shown && finding_is_about(finding, subject);
        if (is_about)
            view_add_finding(&view->out, finding, "", VIEW_INDENT);
        finding->is_shown |= is_about || finding->kind == absence;
    }
}

void view_add_findings(struct view *view, enum finding_kind first)
{
    bool is_text = view->options.format == TABLE_TEXT;
    skopa_buffer *out = is_text ? &view->out : &view->aside;
    for (size_t i = 0, shown = 0; i < view->findings.list.count; i++) {
        const struct finding *finding = &view->findings.list.items[i];
        if (finding->kind < first || finding->is_shown)
            continue;
        if (is_text && shown++ == 0)
            view_add_gap(out);
        view_add_finding(out, finding, is_text ? "note: " : "skopa: ", 0);
    }
}

static bool reread(const void *first, const char *const *schemas, batch_consumer *consume,
                   void *context, skopa_error *error)
{
    struct rereading rereading = {.first = first,
                                  .sort_folder = cli_temporary_folder(),
                                  .sort_remedy =
                                      "A large capture is sorted in TMPDIR. Set that to a "
                                      "folder of yours with room."};
    /* Past `ulimit -f` the sort is to fail, and not to kill. */
    struct sigaction earlier;
    (void)sigaction(SIGXFSZ, &(struct sigaction){.sa_handler = SIG_IGN}, &earlier);
    bool good = rereading_read(&rereading, schemas, consume, context, error);
    rereading_free(&rereading);
    (void)sigaction(SIGXFSZ, &earlier, NULL);
    return good;
}

struct rereader view_rereader(const struct view *view)
{
    return (struct rereader){reread, view->reader};
}

static void lay_out(struct view *view, const struct terminal *terminal)
{
    skopa_buffer *text = &view->out;
    if (view->renderer.has_left_out)
        skopa_buffer_printf(text, "%s" VIEW_LEFT_OUT,
                            strstr(skopa_buffer_text(text), "\nnote: ") ? "" : "\n");
    terminal_lay_out(terminal, text);
}

static bool emit(struct view *view, const struct terminal *terminal, FILE *stream,
                 skopa_error *error)
{
    if (view->options.format == TABLE_TEXT)
        lay_out(view, terminal);
    else
        terminal_defuse(terminal, &view->out);
    if (view->out.failed || view->aside.failed)
        return skopa_fail_memory(error);
    if (fputs(skopa_buffer_text(&view->out), stream) == EOF || fflush(stream) != 0) {
        skopa_fail_errno(error, errno, "cannot write the report");
        clearerr(stream);
        return false;
    }
    fputs(skopa_buffer_text(&view->aside), stderr);
    return true;
}

bool view_print(view_function *render, const char *capture_path, const struct view_options *options,
                FILE *stream, skopa_error *error)
{
    struct reader *reader = reader_open(capture_path, &options->read, error);
    if (!reader)
        return false;
    const struct terminal terminal = terminal_of(stream);
    struct view view = {.options = *options,
                        .width = terminal.width,
                        .reader = reader,
                        .profile = profile_make(reader_catalog(reader))};
    view.renderer = table_renderer_make(options->format, &view.out);
    view.renderer.width = view.width;
    view.renderer.indent = VIEW_INDENT;
    bool good = run_argument_read(reader, &view.profile, error) &&
                calls_build(&view.calls, &view.profile, error) &&
                findings_gather(&view.findings, &view.profile, error) && render(&view, error) &&
                emit(&view, &terminal, stream, error);
    table_renderer_free(&view.renderer);
    skopa_buffer_free(&view.out);
    skopa_buffer_free(&view.aside);
    findings_free(&view.findings);
    SKOPA_ARRAY_FREE(&view.regions.list);
    thread_report_free(&view.threads);
    rank_report_free(&view.ranks);
    pc_report_free(&view.pc);
    gpu_report_free(&view.gpu);
    metrics_free(&view.metrics);
    counters_free(&view.counters);
    interiors_free(&view.interiors);
    calls_free(&view.calls);
    profile_free(&view.profile);
    reader_close(reader);
    return good;
}
