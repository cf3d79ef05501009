/* The view `gpu-counters`, and the summary's share of it. */
#include "estimates.h"

#include "gpu/kernel_counters.h"
#include "table/escape.h"
#include "table/number.h"

#include <inttypes.h>
#include <math.h>

#define USUAL_KERNELS 30
#define BRIEF_LINES 4
#define SHOW_ALL "skopa report RUN --view gpu-counters"
/* From here on a mean and its interval have no decimals. */
#define WHOLE 1000

static void add_heading(struct view *view, const struct counted_kernel *kernel, size_t width)
{
    static const char before[] = "Counters per dispatch of ";
    skopa_buffer after = {0};
    skopa_buffer_add_text(&after, " (");
    number_add_count(&after, kernel->dispatches);
    if (view->profile.is_job) {
        const char *architecture = kernel_counters_architecture(&view->profile, kernel);
        skopa_buffer_add_text(&after, " on the job's ");
        escape_terminal(&after, architecture ? architecture : "unnamed");
        skopa_buffer_add_text(&after, " GPUs)\n");
    } else {
        skopa_buffer_printf(&after, " on GPU %" PRIu64 ")\n", kernel->device);
    }
    view_add_gap(&view->out);
    skopa_buffer_add_text(&view->out, before);
    view_add_name(&view->out, kernel->name ? kernel->name : "[unknown]", width,
                  sizeof before + after.size);
    skopa_buffer_add_text(&view->out, skopa_buffer_text(&after));
    view->out.failed |= after.failed;
    skopa_buffer_free(&after);
}

static void add_whole(skopa_buffer *out, const char *before, double whole)
{
    skopa_buffer_add_text(out, before);
    number_add_count(out, whole < (double)UINT64_MAX ? (uint64_t)whole : UINT64_MAX);
}

static void add_mean(struct estimate_line *line, const struct estimate *mean, const char *unit)
{
    bool is_estimate = mean->status == ESTIMATE_ESTIMATED;
    if (fmax(mean->value, mean->high) < WHOLE || fmin(mean->value, mean->low) < 0 ||
        is_same_text(unit, "%")) {
        view_add_value(&line->value, mean, unit);
        view_add_interval(&line->trust, mean, unit);
    } else {
        add_whole(&line->value, is_estimate ? "~" : "", round(mean->value));
        if (is_estimate && !isnan(mean->low)) {
            add_whole(&line->trust, "", floor(mean->low));
            add_whole(&line->trust, " to ", ceil(mean->high));
        }
    }
    if (unit && !is_same_text(unit, "%") && !is_same_text(unit, "count"))
        skopa_buffer_printf(&line->trust, "%s%s", line->trust.size ? " " : "", unit);
}

static bool add_line(struct view *view, const struct metric_definition *definition,
                     const struct kernel_counter *counter, skopa_error *error)
{
    struct estimate_line line = {0};
    bool is_estimate = counter->mean.status == ESTIMATE_ESTIMATED;
    skopa_buffer_add_text(&line.name, definition->name);
    add_mean(&line, &counter->mean, definition->unit);
    if (counter->total.type != CELL_NULL) {
        skopa_buffer_printf(&line.trust, "%stotal %s", line.trust.size ? ", " : "",
                            is_estimate ? "~" : "");
        number_add_count(&line.trust, counter->total.u);
    }
    if (counter->mean.flags & ESTIMATE_PARTIAL) {
        skopa_buffer_add_text(&line.trust, line.trust.size ? "; " : "");
        skopa_buffer_add_text(&line.trust, "some dispatches may be lost");
    } else if (is_estimate) {
        skopa_buffer_add_text(&line.trust, line.trust.size ? ", from " : "from ");
        number_add_count(&line.trust, counter->counted);
        skopa_buffer_add_text(&line.trust, " of ");
        number_add_count(&line.trust, counter->dispatches);
        skopa_buffer_add_text(&line.trust, counter->is_atypical ? " dispatches; not typical ones"
                                                                : " dispatches");
    }
    if (counter->mean.flags & ESTIMATE_OUT_OF_RANGE)
        skopa_buffer_add_text(&line.trust, line.trust.size ? "; out of range" : "out of range");
    return view_add_estimate(view, &line, error);
}

/* `rows` has room for every event. It holds the reasons until the absences are written. */
static bool add_kernel(struct view *view, const struct kernel_counters *counters,
                       const struct counted_kernel *kernel, size_t limit,
                       struct kernel_counter *rows, skopa_error *error)
{
    struct absences absences = {.is_brief = limit != SIZE_MAX};
    size_t count = 0;
    bool good = view_begin_estimates(view, error);
    for (size_t i = 0; good && i < counters->events.count; i++) {
        const struct gpu_event *event = &counters->events.items[i];
        if (event->device != kernel->device)
            continue;
        rows[i] = kernel_counter_estimate(&view->profile, kernel, event);
        if (rows[i].mean.status == ESTIMATE_MISSING)
            good = view_note_absence(
                &absences,
                (struct absence){.name = event->definition.name, .reason = rows[i].mean.reason},
                error);
        else if (count++ < limit)
            good = add_line(view, &event->definition, &rows[i], error);
    }
    good = good && view->renderer.sink.end(&view->renderer.sink, error);
    view_add_rest(view, count, limit, SHOW_ALL);
    view_add_absences(view, &absences);
    return good;
}

static bool add_kernels(struct view *view, const struct kernel_counters *counters, size_t limit,
                        bool is_brief, skopa_error *error)
{
    if (counters->kernels.count == 0)
        return true;
    struct kernel_counter *rows = calloc(counters->events.count, sizeof *rows);
    if (!rows)
        return skopa_fail_memory(error);
    size_t width = view->renderer.width;
    bool good = true;
    for (size_t i = 0; good && i < counters->kernels.count && i < limit; i++) {
        const struct counted_kernel *kernel = &counters->kernels.items[i];
        add_heading(view, kernel, width);
        good = add_kernel(view, counters, kernel, is_brief ? BRIEF_LINES : SIZE_MAX, rows, error);
    }
    free(rows);
    view->renderer.width = width;
    view->renderer.hides_headings = false;
    if (counters->kernels.count > limit) {
        size_t rest = counters->kernels.count - limit;
        skopa_buffer_printf(&view->out, "%*sand %zu more kernel%s; %s shows all\n", VIEW_INDENT, "",
                            rest, rest == 1 ? "" : "s", is_brief ? SHOW_ALL : "--limit 0");
    }
    return good;
}

static bool add_text(struct view *view, size_t limit, bool is_brief, skopa_error *error)
{
    struct kernel_counters counters;
    if (!gpu_counts_exist(&view->profile.gpu_counts) &&
        findings_have_about(&view->findings, SKOPA_SUBJECT_GPU_COUNTERS)) {
        view_add_notices(view, SKOPA_SUBJECT_GPU_COUNTERS, "No GPU counters were read",
                         FINDING_NO_GPU_COUNTERS);
        return true;
    }
    bool good = kernel_counters_build(&counters, &view->profile, error) &&
                add_kernels(view, &counters, limit, is_brief, error);
    kernel_counters_free(&counters);
    return good;
}

bool view_add_gpu_counters(struct view *view, size_t limit, skopa_error *error)
{
    return add_text(view, limit, true, error);
}

bool view_gpu_counters(struct view *view, skopa_error *error)
{
    size_t limit = view_limit(view, USUAL_KERNELS);
    bool good = findings_add_gpu_counters(&view->findings, &view->profile, error) &&
                (view->options.format == TABLE_TEXT
                     ? add_text(view, limit, false, error)
                     : kernel_counters_write(&view->profile, limit, &view->renderer.sink, error));
    view_add_findings(view, FINDING_NO_KERNELS);
    return good;
}
