/* The view `counters`. */
#include "estimates.h"

#include "table/number.h"

#include <math.h>

static void add_amount(skopa_buffer *out, const struct counter *counter, uint64_t amount)
{
    const char *unit = counter->event->unit ? counter->event->unit : "count";
    bool is_spelt = strcmp(unit, "ns") == 0 || strcmp(unit, "bytes") == 0;
    table_add_readable(out, cell_unsigned(amount), is_spelt ? unit : "count");
    if (!is_spelt && strcmp(unit, "count") != 0)
        skopa_buffer_printf(out, " %s", unit);
}

static void describe_trust(skopa_buffer *out, const struct counter *counter)
{
    const struct estimate *estimate = &counter->estimate;
    if (!isnan(estimate->low)) {
        skopa_buffer_add_text(out, counter->is_bounded ? "between " : "");
        add_amount(out, counter, counter->low);
        skopa_buffer_add_text(out, counter->is_bounded ? " and " : " to ");
        add_amount(out, counter, counter->high);
    }
    if (counter->is_bounded && estimate->coverage < 1) {
        skopa_buffer_add_text(out, ", exact for ");
        number_add_share(out, estimate->coverage);
        skopa_buffer_add_text(out, " of the time");
    } else {
        view_add_coverage(out, estimate);
    }
}

static bool add_counter(struct view *view, const struct counter *counter, const char *core,
                        skopa_error *error)
{
    struct estimate_line line = {0};
    skopa_buffer_printf(&line.name, "%s%s%s", counter->event->name, core ? " on " : "",
                        core ? core : "");
    if (counter->estimate.status == ESTIMATE_ESTIMATED) {
        skopa_buffer_add_char(&line.value, '~');
        describe_trust(&line.trust, counter);
    }
    add_amount(&line.value, counter, counter->value);
    if (counter->event->note)
        skopa_buffer_printf(&line.trust, "%s%s", line.trust.size ? "; " : "", counter->event->note);
    return view_add_estimate(view, &line, error);
}

static bool has_several_cores(const struct counters *counters)
{
    const char *first = NULL;
    for (size_t i = 0; i < counters->list.count; i++) {
        const char *core = counters->list.items[i].event->core;
        if (core && first && strcmp(core, first) != 0)
            return true;
        first = first ? first : core;
    }
    return false;
}

bool view_add_counters(struct view *view, size_t limit, size_t core_limit, skopa_error *error)
{
    const struct counters *counters = &view->counters;
    bool tells_cores = has_several_cores(counters);
    struct absences absences = {.is_brief = core_limit != SIZE_MAX};
    size_t shown = 0;
    view_add_gap(&view->out);
    skopa_buffer_add_text(&view->out, "Counters\n");
    bool good = view_begin_estimates(view, error);
    for (size_t i = 0, of_cores = 0; good && i < counters->list.count && shown < limit; i++) {
        const struct counter *counter = &counters->list.items[i];
        const char *core = tells_cores ? counter->event->core : NULL;
        if (counter->event->core && of_cores++ >= core_limit)
            continue;
        shown++;
        const struct absence absence = {counter->event->name, core, counter->estimate.reason, NULL};
        good = counter->estimate.status == ESTIMATE_MISSING
                   ? view_note_absence(&absences, absence, error)
                   : add_counter(view, counter, core, error);
    }
    good = good && view->renderer.sink.end(&view->renderer.sink, error);
    view_add_absences(view, &absences);
    view_add_rest(view, counters->list.count, shown,
                  shown < limit ? "--view counters" : "--limit 0");
    return good;
}

bool view_counters(struct view *view, skopa_error *error)
{
    size_t limit = view_limit(view, SIZE_MAX);
    bool is_text = view->options.format == TABLE_TEXT;
    if (!counters_build(&view->counters, &view->profile, error))
        return false;
    bool is_empty = view->counters.list.count == 0;
    if (is_empty)
        skopa_buffer_printf(is_text ? &view->out : &view->aside,
                            "%s: no counters: no collector counted events in this run\n"
                            "  To count them: skopa run -c overview -- PROGRAM\n"
                            "  To see whether this machine allows it: skopa doctor\n",
                            is_text ? "note" : "skopa");
    bool good = is_text ? is_empty || view_add_counters(view, limit, SIZE_MAX, error)
                        : counters_write(&view->counters, limit, &view->renderer.sink, error);
    view_add_findings(view, FINDING_FILTER);
    return good;
}
