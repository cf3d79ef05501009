/* Rows of estimates, and the lists of what is missing. */
#include "estimates.h"

#include "table/escape.h"
#include "table/number.h"
#include "terminal.h"

#include <math.h>

#define MAX_DECIMALS 9
#define MAX_PERCENT_DECIMALS 3
#define FEW_NAMES 4
#define WRAP_COLUMN 100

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

/* Three digits, of the value or of a wider interval. */
static int choose_decimals(const struct estimate *estimate, const char *unit)
{
    double size = fmax(fabs(estimate->value), (estimate->high - estimate->low) / 2);
    bool is_percent = is_same_text(unit, "%");
    if (is_percent && (size >= 1 || estimate->value == 0))
        return 1;
    double most = is_percent ? MAX_PERCENT_DECIMALS : MAX_DECIMALS;
    return size > 0 ? (int)fmax(0, fmin(most, 2 - floor(log10(size)))) : 0;
}

void view_add_value(skopa_buffer *out, const struct estimate *estimate, const char *unit)
{
    skopa_buffer_printf(out, "%s%.*f%s", estimate->status == ESTIMATE_ESTIMATED ? "~" : "",
                        choose_decimals(estimate, unit), estimate->value,
                        is_same_text(unit, "%") ? "%" : "");
}

void view_add_interval(skopa_buffer *out, const struct estimate *estimate, const char *unit)
{
    int decimals = choose_decimals(estimate, unit);
    double scale = pow(10, decimals);
    /* Adding 0 turns a negative zero into a plain one. */
    if (estimate->status == ESTIMATE_ESTIMATED && !isnan(estimate->low))
        skopa_buffer_printf(out, "%.*f to %.*f", decimals, floor(estimate->low * scale) / scale,
                            decimals, ceil(estimate->high * scale) / scale + 0.0);
}

void view_add_coverage(skopa_buffer *out, const struct estimate *estimate)
{
    if (estimate->flags & ESTIMATE_FEW_SLICES)
        skopa_buffer_printf(out, "%stoo few slices for an interval", out->size ? ", " : "");
    if (estimate->flags & ESTIMATE_PARTIAL) {
        skopa_buffer_printf(out, "%s%s", out->size ? ", " : "", estimate->reason);
        return;
    }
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

/* Appends a space, or begins a further line if `length` more bytes would make this one too long. */
static void make_room(struct view *view, size_t *line_start, size_t length)
{
    skopa_buffer *out = &view->out;
    /* A terminal's lines are broken later. */
    if (view->width > 0 || out->size - *line_start + 1 + length <= WRAP_COLUMN) {
        skopa_buffer_add_char(out, ' ');
        return;
    }
    *line_start = out->size + 1;
    skopa_buffer_printf(out, "\n%*s", 2 * VIEW_INDENT, "");
}

static void add_name(struct view *view, size_t *line_start, const struct absence *absence)
{
    skopa_buffer *out = &view->out;
    make_room(view, line_start,
              strlen(absence->name) +
                  (absence->event ? strlen(" (needs )") + strlen(absence->event) : 0));
    escape_terminal(out, absence->name);
    if (absence->event) {
        skopa_buffer_add_text(out, " (needs ");
        escape_terminal(out, absence->event);
        skopa_buffer_add_char(out, ')');
    }
}

static void add_remedies(struct view *view, const char *reason)
{
    for (size_t i = 0; i < view->findings.list.count; i++) {
        struct finding *finding = &view->findings.list.items[i];
        if (finding->kind != FINDING_MISSING_COUNTERS || finding->is_shown ||
            !strstr(finding->what, reason))
            continue;
        finding->is_shown = true;
        terminal_add_lines(&view->out, finding->remedy, 2 * VIEW_INDENT);
    }
}

/* Lists those from `start` on that have its reason, and clears theirs. */
static void add_reason(struct view *view, struct absences *absences, size_t start)
{
    skopa_buffer *out = &view->out;
    const struct absence first = absences->list.items[start];
    size_t most = absences->is_brief ? FEW_NAMES : SIZE_MAX;
    size_t line_start = out->size;
    size_t count = 0;
    skopa_buffer_printf(out, "%*smissing", VIEW_INDENT, "");
    for (size_t i = start; i < absences->list.count; i++) {
        struct absence *absence = &absences->list.items[i];
        if (!is_same_text(absence->reason, first.reason) ||
            !is_same_text(absence->core, first.core))
            continue;
        absence->reason = NULL;
        if (count++ >= most)
            continue;
        skopa_buffer_add_text(out, i > start ? "," : "");
        add_name(view, &line_start, absence);
    }
    if (count > most)
        skopa_buffer_printf(out, " and %zu more", count - most);
    if (first.core) {
        skopa_buffer_add_text(out, " on ");
        escape_terminal(out, first.core);
    }
    skopa_buffer_add_char(out, ':');
    make_room(view, &line_start, count >= FEW_NAMES ? strlen(first.reason) : 0);
    escape_terminal(out, first.reason);
    skopa_buffer_add_char(out, '\n');
    add_remedies(view, first.reason);
}

void view_add_absences(struct view *view, struct absences *absences)
{
    for (size_t i = 0; i < absences->list.count; i++) {
        if (absences->list.items[i].reason)
            add_reason(view, absences, i);
    }
    SKOPA_ARRAY_FREE(&absences->list);
}
