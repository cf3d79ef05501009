/* The view `metrics`: for each kind of core the top-down tree, its verdict, and the other metrics
 * by section. */
#include "estimates.h"

#include "counters/topdown.h"
#include "table/escape.h"

/* A deeper metric, or one whose parents run in a circle, is listed in its section. */
#define MAX_DEPTH 6

/* One kind of core's part of the text. */
struct page {
    struct view *view;
    const struct metric *metrics;
    size_t count;
    const char *core;
    bool *is_shown; /* for each metric, of any core */
    size_t left;    /* rows, outside the tree */
};

static bool is_due(const struct page *page, size_t index)
{
    const struct metric *metric = &page->metrics[index];
    return !page->is_shown[index] && is_same_text(metric->definition->core, page->core) &&
           metric->estimate.status != ESTIMATE_MISSING;
}

static bool add_metric(struct page *page, size_t index, int depth, skopa_error *error)
{
    const struct metric *metric = &page->metrics[index];
    const struct estimate *estimate = &metric->estimate;
    const char *unit = metric->definition->unit ? metric->definition->unit : "";
    struct estimate_line line = {0};
    page->is_shown[index] = true;
    skopa_buffer_printf(&line.name, "%*s%s", depth * VIEW_INDENT, "", metric->definition->name);
    view_add_value(&line.value, estimate, unit);
    view_add_interval(&line.trust, estimate, unit);
    if (*unit && strcmp(unit, "%") != 0)
        skopa_buffer_printf(&line.trust, "%s%s", line.trust.size ? " " : "", unit);
    view_add_coverage(&line.trust, estimate);
    return view_add_estimate(page->view, &line, error);
}

/* NOLINTNEXTLINE(misc-no-recursion): MAX_DEPTH bounds it. */
static bool add_branch(struct page *page, size_t index, int depth, int levels, skopa_error *error)
{
    const char *name = page->metrics[index].definition->name;
    bool good = add_metric(page, index, depth, error);
    for (size_t i = 0; good && depth + 1 < levels && i < page->count; i++) {
        if (is_due(page, i) && is_same_text(page->metrics[i].definition->parent, name))
            good = add_branch(page, i, depth + 1, levels, error);
    }
    return good;
}

static bool begin_part(const struct page *page, const char *title, skopa_error *error)
{
    skopa_buffer *out = &page->view->out;
    view_add_gap(out);
    size_t start = out->size;
    escape_terminal(out, title);
    if (out->size > start && out->data[start] >= 'a' && out->data[start] <= 'z')
        out->data[start] -= 'a' - 'A';
    if (page->core) {
        skopa_buffer_add_text(out, " on ");
        escape_terminal(out, page->core);
    }
    skopa_buffer_add_char(out, '\n');
    return view_begin_estimates(page->view, error);
}

static bool end_part(const struct page *page, skopa_error *error)
{
    return page->view->renderer.sink.end(&page->view->renderer.sink, error);
}

/* The finding's source, the core, is in the title already. Without a tree it would only repeat why
 * the metrics are missing. */
static void add_verdict(const struct page *page, bool has_tree)
{
    struct findings *findings = &page->view->findings;
    for (size_t i = 0; i < findings->list.count; i++) {
        struct finding finding = findings->list.items[i];
        if (finding.kind != FINDING_BOTTLENECK || !is_same_text(finding.source, page->core))
            continue;
        findings->list.items[i].is_shown = true;
        finding.source = NULL;
        if (has_tree)
            view_add_finding(&page->view->out, &finding, "=> ", VIEW_INDENT);
    }
}

static bool add_tree(struct page *page, int levels, skopa_error *error)
{
    size_t first = 0;
    while (first < page->count &&
           !(topdown_is_root(&page->metrics[first], page->core) && is_due(page, first)))
        first++;
    if (first == page->count) {
        add_verdict(page, false);
        return true;
    }
    bool good = begin_part(page, SKOPA_SECTION_TOPDOWN, error);
    for (size_t i = first; good && i < page->count; i++) {
        if (topdown_is_root(&page->metrics[i], page->core) && is_due(page, i))
            good = add_branch(page, i, 0, levels, error);
    }
    good = good && end_part(page, error);
    add_verdict(page, true);
    return good;
}

/* With `is_one`, all sections go into one part. */
static bool add_sections(struct page *page, bool is_one, skopa_error *error)
{
    bool good = true;
    for (size_t first = 0; good && page->left > 0 && first < page->count; first++) {
        const char *section = page->metrics[first].definition->section;
        if (!is_due(page, first))
            continue;
        good = begin_part(page, section && !is_one ? section : "metrics", error);
        for (size_t i = first; good && page->left > 0 && i < page->count; i++) {
            if (is_due(page, i) &&
                (is_one || is_same_text(page->metrics[i].definition->section, section))) {
                page->left--;
                good = add_metric(page, i, 0, error);
            }
        }
        good = good && end_part(page, error);
    }
    return good;
}

static bool refuses_every_event(const struct page *page)
{
    const struct counted_events *events = &page->view->profile.events;
    for (size_t i = 0; i < counted_events_count(events); i++) {
        const struct counted_event *event = counted_events_get(events, i);
        if (!event->refusal && is_same_text(event->core, page->core))
            return false;
    }
    return true;
}

/* Where no event can be counted, no one of them is to blame. */
static bool add_missing(struct page *page, bool is_brief, bool has_title, skopa_error *error)
{
    struct absences absences = {.is_brief = is_brief};
    bool tells_events = !refuses_every_event(page);
    bool good = true;
    for (size_t i = 0; good && i < page->count; i++) {
        const struct metric *metric = &page->metrics[i];
        if (metric->estimate.status != ESTIMATE_MISSING ||
            !is_same_text(metric->definition->core, page->core))
            continue;
        page->is_shown[i] = true;
        const struct absence absence = {metric->definition->name, NULL, metric->estimate.reason,
                                        tells_events ? metric->estimate.refused : NULL};
        good = view_note_absence(&absences, absence, error);
    }
    if (absences.list.count > 0 && has_title)
        good = good && begin_part(page, "without a value", error) && end_part(page, error);
    view_add_absences(page->view, &absences);
    return good;
}

static bool add_whole_core(struct page *page, skopa_error *error)
{
    skopa_buffer verdict = {0};
    const char *remedy;
    const struct metric *bottleneck =
        topdown_judge(&page->view->metrics, page->core, &verdict, &remedy);
    skopa_buffer_free(&verdict);
    return add_tree(page, MAX_DEPTH, error) &&
           (!bottleneck || view_add_metric_functions(page->view, bottleneck->definition, error)) &&
           add_sections(page, false, error) && add_missing(page, false, true, error);
}

static bool add_core_in_brief(struct page *page, skopa_error *error)
{
    size_t limit = page->left;
    return add_tree(page, 1, error) && add_sections(page, true, error) &&
           add_missing(page, limit != SIZE_MAX, page->left == limit, error);
}

bool view_add_metrics(struct view *view, size_t limit, bool is_brief, skopa_error *error)
{
    struct page page = {view, view->metrics.list.items, view->metrics.list.count,
                        .is_shown = calloc(view->metrics.list.count + 1, sizeof(bool))};
    if (!page.is_shown)
        return skopa_fail_memory(error);
    bool good = true;
    size_t shown = 0;
    for (size_t i = 0; good && i < page.count; i++) {
        page.core = page.metrics[i].definition->core;
        page.left = limit;
        if (metrics_begin_core(&view->metrics, i))
            good = is_brief ? add_core_in_brief(&page, error) : add_whole_core(&page, error);
        shown += page.is_shown[i];
    }
    view_add_rest(view, page.count, shown, is_brief ? "--view metrics" : "--limit 0");
    free(page.is_shown);
    return good;
}

bool view_gather_metrics(struct view *view, skopa_error *error)
{
    return metrics_build(&view->metrics, &view->profile, error) &&
           findings_add_metrics(&view->findings, &view->metrics, error);
}

bool view_metrics(struct view *view, skopa_error *error)
{
    size_t limit = view_limit(view, SIZE_MAX);
    bool is_text = view->options.format == TABLE_TEXT;
    if (!view_gather_metrics(view, error))
        return false;
    if (view->metrics.list.count == 0)
        skopa_buffer_printf(is_text ? &view->out : &view->aside,
                            "%s: no metrics: none was asked for in this run\n"
                            "  To get them: skopa run -c topdown -- PROGRAM\n"
                            "  To see which this machine has: skopa list metrics\n",
                            is_text ? "note" : "skopa");
    bool good = is_text ? view_add_metrics(view, limit, false, error)
                        : metrics_write(&view->metrics, limit, &view->renderer.sink, error);
    view_add_findings(view, FINDING_BOTTLENECK);
    return good;
}
