/* The view `counters`. */
#include "view.h"

#include "escape.h"
#include "number.h"

static void add_amount(skopa_buffer *out, const struct counter *counter, uint64_t amount)
{
    const char *unit = counter->unit ? counter->unit : "count";
    bool is_spelt = strcmp(unit, "ns") == 0 || strcmp(unit, "bytes") == 0;
    table_add_readable(out, cell_unsigned(amount), is_spelt ? unit : "count");
    if (!is_spelt && strcmp(unit, "count") != 0)
        skopa_buffer_printf(out, " %s", unit);
}

static void describe_trust(skopa_buffer *out, const struct counter *counter)
{
    if (counter->status == COUNTER_ESTIMATED && counter->has_bounds) {
        skopa_buffer_add_text(out, "between ");
        add_amount(out, counter, counter->low);
        skopa_buffer_add_text(out, " and ");
        add_amount(out, counter, counter->high);
        skopa_buffer_add_text(out, ", exact for ");
        number_add_share(out, counter->coverage);
        skopa_buffer_add_text(out, " of the time");
    } else if (counter->status == COUNTER_ESTIMATED && counter->coverage < 1) {
        skopa_buffer_add_text(out, "estimated from ");
        number_add_share(out, counter->coverage);
        skopa_buffer_add_text(out, " of the time");
    } else if (counter->status == COUNTER_ESTIMATED) {
        skopa_buffer_add_text(out, "estimated at the window's ends");
    }
    if (counter->note)
        skopa_buffer_printf(out, "%s%s", out->size ? "; " : "", counter->note);
}

static bool add_counter(struct table_sink *sink, const struct counter *counter, skopa_error *error)
{
    skopa_buffer value = {0};
    skopa_buffer trust = {0};
    skopa_buffer_add_text(&value, counter->status == COUNTER_ESTIMATED ? "~" : "");
    add_amount(&value, counter, counter->value);
    describe_trust(&trust, counter);
    const struct cell cells[] = {cell_text(counter->name), cell_text(skopa_buffer_text(&value)),
                                 cell_text(skopa_buffer_text(&trust))};
    bool good =
        value.failed || trust.failed ? skopa_fail_memory(error) : sink->row(sink, cells, error);
    skopa_buffer_free(&value);
    skopa_buffer_free(&trust);
    return good;
}

static bool is_missing_for(const struct counters *counters, size_t index, const char *reason)
{
    struct counter counter = counters_get(counters, index);
    return counter.status == COUNTER_MISSING && strcmp(counter.reason, reason) == 0;
}

/* Appends the line for a missing counter's reason, unless an earlier counter has that reason. */
static void add_missing(struct view *view, size_t first, size_t count)
{
    skopa_buffer *out = &view->out;
    const struct counters *counters = &view->profile.counters;
    const char *reason = counters_get(counters, first).reason;
    for (size_t i = 0; i < first; i++) {
        if (is_missing_for(counters, i, reason))
            return;
    }
    skopa_buffer_printf(out, "%*smissing", VIEW_INDENT, "");
    for (size_t i = first; i < count; i++) {
        if (!is_missing_for(counters, i, reason))
            continue;
        skopa_buffer_add_text(out, i > first ? ", " : " ");
        escape_terminal(out, counters_get(counters, i).name);
    }
    skopa_buffer_add_text(out, ": ");
    escape_terminal(out, reason);
    skopa_buffer_add_char(out, '\n');
    for (size_t i = 0; i < view->findings.list.count; i++) {
        const struct finding *finding = &view->findings.list.items[i];
        if (finding->kind == FINDING_MISSING_COUNTERS && strstr(finding->what, reason))
            view_add_remedy(out, finding->remedy, 2 * VIEW_INDENT);
    }
}

bool view_add_counters(struct view *view, size_t limit, skopa_error *error)
{
    /* The values come as text, each in its own unit, and are to align as numbers do. */
    static const struct column columns[] = {
        {"name", CELL_TEXT, NULL}, {"value", CELL_REAL, NULL}, {"note", CELL_TEXT, NULL}};
    static const struct table table = TABLE("counters", columns);
    const struct counters *counters = &view->profile.counters;
    size_t count = counters_count(counters) < limit ? counters_count(counters) : limit;
    struct table_sink *sink = &view->renderer.sink;
    view->renderer.hides_headings = true;
    /* A note that lost its middle would mislead; a long line only wraps. */
    view->renderer.width = 0;
    view_add_gap(&view->out);
    skopa_buffer_add_text(&view->out, "Counters\n");
    bool good = sink->begin(sink, &table, error);
    for (size_t i = 0; good && i < count; i++) {
        struct counter counter = counters_get(counters, i);
        good = counter.status == COUNTER_MISSING || add_counter(sink, &counter, error);
    }
    good = good && sink->end(sink, error);
    for (size_t i = 0; i < count; i++) {
        if (counters_get(counters, i).status == COUNTER_MISSING)
            add_missing(view, i, count);
    }
    return good;
}

bool view_counters(struct view *view, skopa_error *error)
{
    const struct counters *counters = &view->profile.counters;
    size_t limit = view_limit(view, SIZE_MAX);
    bool is_text = view->options.format == TABLE_TEXT;
    if (counters_count(counters) == 0)
        skopa_buffer_printf(is_text ? &view->out : &view->aside,
                            "%s: no counters: no collector counted events in this run\n"
                            "  To count them: skopa run -c overview -- PROGRAM\n"
                            "  To see whether this machine allows it: skopa doctor\n",
                            is_text ? "note" : "skopa");
    bool good = is_text ? counters_count(counters) == 0 || view_add_counters(view, limit, error)
                        : counters_write(counters, limit, &view->renderer.sink, error);
    view_add_findings(view, FINDING_LOSS);
    return good;
}
