/* The view `summary`: the first thing that anyone sees of a run, so it is kept to one screen. */
#include "summary.h"

#include "table/escape.h"
#include "table/number.h"
#include "view.h"

#define USUAL_FUNCTIONS 10
#define USUAL_REGIONS 5
#define USUAL_KERNELS 5
#define USUAL_COUNTED_KERNELS 1
#define USUAL_METRICS 6
/* Of the hardware's: all if they are so few, or else the first, which metrics make up for. */
#define USUAL_COUNTERS 12
#define COUNTERS_BESIDE_METRICS 2
#define LOG_WIDTH 100
/* [kernel] and [unsampled] are left out below this part of the CPU time. */
#define NEGLIGIBLE_DIVISOR 200

static size_t summary_width(const struct view *view)
{
    return view->width ? view->width : LOG_WIDTH;
}

static void add_command(struct view *view)
{
    const skopa_catalog *catalog = view->profile.catalog;
    const char *command = catalog->find_fact(catalog, "command");
    skopa_buffer line = {0};
    skopa_buffer_add_text(&line, "Profile of ");
    escape_terminal(&line, command ? command : "an unknown command");
    (void)escape_add_fitted(&view->out, skopa_buffer_text(&line), summary_width(view));
    skopa_buffer_add_char(&view->out, '\n');
    view->out.failed |= line.failed;
    skopa_buffer_free(&line);
}

static void add_attachment(skopa_buffer *out, const skopa_catalog *catalog)
{
    static const char *const ends[][2] = {{"duration", ", and left it running"},
                                          {"signal", ", and left it running"},
                                          {"exit", " until it ended"}};
    const char *pid = catalog->find_fact(catalog, "pid");
    const char *cause = catalog->find_fact(catalog, "detached_by");
    skopa_buffer_add_text(out, "  attached to process ");
    escape_terminal(out, pid ? pid : "?");
    for (size_t i = 0; cause && i < sizeof ends / sizeof ends[0]; i++) {
        if (strcmp(cause, ends[i][0]) == 0)
            skopa_buffer_add_text(out, ends[i][1]);
    }
    skopa_buffer_add_char(out, '\n');
}

static void add_ending(skopa_buffer *out, const skopa_catalog *catalog)
{
    if (catalog->find_fact(catalog, "attached")) {
        add_attachment(out, catalog);
        return;
    }
    const char *status = catalog->find_fact(catalog, "exit_status");
    const char *signal = catalog->find_fact(catalog, "signal");
    uint64_t bytes;
    skopa_buffer_add_text(out, "  exit status ");
    escape_terminal(out, status ? status : "not known");
    if (signal) {
        skopa_buffer_add_text(out, " (killed by ");
        escape_terminal(out, signal);
        skopa_buffer_add_char(out, ')');
    }
    if (facts_number(catalog, "max_rss_bytes", &bytes) && bytes > 0) {
        skopa_buffer_add_text(out, ", peak memory ");
        number_add_size(out, (double)bytes);
    }
    skopa_buffer_add_char(out, '\n');
}

static void add_duration(skopa_buffer *out, const char *before, uint64_t nanoseconds)
{
    skopa_buffer_add_text(out, before);
    number_add_duration(out, (double)nanoseconds);
}

static void add_selection(skopa_buffer *out, const struct profile *profile,
                          const struct cpu_time *time)
{
    bool complete = facts_tell_of_completion(profile->catalog);
    /* An interval is written when it ends. */
    add_duration(out, complete ? "  selected " : "  selected at least ", profile->selected);
    if (profile->has_cpu_time)
        add_duration(out, time->is_blurred ? " (CPU time ~" : " (CPU time ", profile->cpu_time);
    skopa_buffer_add_text(out, profile->has_cpu_time ? "): " : ": ");
    escape_terminal(out, facts_selection(profile->catalog));
    skopa_buffer_add_char(out, '\n');
}

static void add_times(skopa_buffer *out, const struct profile *profile, const struct cpu_time *time)
{
    const struct window *window = &profile->window;
    uint64_t end = 0;
    uint64_t start = 0;
    uint64_t user = 0;
    uint64_t kernel = 0;
    (void)facts_number(profile->catalog, "duration_ns", &end);
    (void)facts_number(profile->catalog, "program_start_ns", &start);
    bool has_rusage = facts_number(profile->catalog, "user_ns", &user) && !window->is_set;
    const char *filter = facts_filter(profile->catalog);
    bool is_selected = filter || facts_selection(profile->catalog);
    (void)facts_number(profile->catalog, "kernel_ns", &kernel);
    if (window->is_set) {
        add_duration(out, "  from ", window->from);
        add_duration(out, " to ", window->to < end ? window->to : end);
        add_duration(out, " of ", end);
    } else {
        add_duration(out, "  wall time ", start <= end ? end - start : end);
    }
    if (is_selected ? has_rusage : time->is_from_rusage) {
        add_duration(out, ", CPU time ", number_sum(user, kernel));
        add_duration(out, " (user ", user);
        add_duration(out, ", kernel ", kernel);
        skopa_buffer_add_char(out, ')');
    } else if (!is_selected && time->is_known) {
        add_duration(out, ", CPU time ", profile->cpu_time);
    } else if (!is_selected) {
        skopa_buffer_add_text(out, ", CPU time not known");
    }
    skopa_buffer_add_char(out, '\n');
    if (facts_selection(profile->catalog))
        add_selection(out, profile, time);
    if (facts_filter_has_tasks(profile->catalog)) {
        add_duration(out, "  sampled ", time->sampled);
        skopa_buffer_add_text(out, " of CPU time with ");
        escape_terminal(out, filter);
        skopa_buffer_add_char(out, '\n');
    }
}

static void add_functions_heading(struct view *view)
{
    const struct profile *profile = &view->profile;
    uint64_t joined = profile_count_stacks(profile, SKOPA_STACK_JOINED);
    bool complete = facts_tell_of_completion(profile->catalog);
    skopa_buffer *out = &view->out;
    skopa_buffer_add_text(out, "\nHottest functions (");
    number_add_count(out, profile->samples.count);
    skopa_buffer_add_text(out, profile->samples.count == 1 ? " sample" : " samples");
    if (complete && skopa_map_count(&profile->losses) == 0 &&
        profile_count_stacks(profile, SKOPA_STACK_CUT) == 0)
        skopa_buffer_add_text(out, ", none lost or cut");
    if (joined > 0) {
        skopa_buffer_add_text(out, ", ");
        number_add_count(out, joined);
        skopa_buffer_add_text(out, " joined");
    }
    skopa_buffer_add_text(out, ")\n");
}

static bool add_functions(struct view *view, skopa_error *error)
{
    static const struct column columns[] = {{"self", CELL_REAL, "share"},
                                            {"total", CELL_REAL, "share"},
                                            {"module", CELL_TEXT, NULL},
                                            {"function", CELL_TEXT, NULL}};
    static const struct table table = TABLE("functions", columns);
    struct table_sink *sink = &view->renderer.sink;
    uint64_t total = view->calls.time.total;
    size_t left = view_limit(view, USUAL_FUNCTIONS);
    add_functions_heading(view);
    bool good = sink->begin(sink, &table, error);
    for (size_t i = 0; good && i < view->calls.functions.count; i++) {
        const struct function *function = &view->calls.functions.items[i];
        if (function->is_sampled ? function->samples == 0 || left == 0
                                 : function->self_ns <= total / NEGLIGIBLE_DIVISOR)
            continue;
        left -= function->is_sampled;
        const struct cell cells[] = {cell_share(function->self_ns, total),
                                     cell_share(function->total_ns, total),
                                     cell_text(function->module), cell_text(function->name)};
        good = sink->row(sink, cells, error);
    }
    return good && sink->end(sink, error);
}

static size_t usual_counters(const struct view *view)
{
    size_t count = 0;
    for (size_t i = 0; i < view->counters.list.count; i++)
        count += view->counters.list.items[i].event->core != NULL;
    return count > USUAL_COUNTERS && view->metrics.list.count > 0 ? COUNTERS_BESIDE_METRICS
                                                                  : USUAL_COUNTERS;
}

static bool add_text(struct view *view, skopa_error *error)
{
    const struct profile *profile = &view->profile;
    view->renderer.width = summary_width(view);
    add_command(view);
    view_add_job(view);
    add_ending(&view->out, profile->catalog);
    add_times(&view->out, profile, &view->calls.time);
    view_add_no_kernels(view);
    bool good = view_add_balance(view, error) &&
                (profile->samples.count == 0 || add_functions(view, error)) &&
                view_add_threads(view, error) &&
                view_add_gpu(view, view_limit(view, USUAL_KERNELS), error) &&
                view_add_pc(view, error) &&
                view_add_gpu_counters(view, view_limit(view, USUAL_COUNTED_KERNELS), error) &&
                (view->regions.list.count == 0 ||
                 view_add_regions(view, view_limit(view, USUAL_REGIONS), error)) &&
                view_add_metrics(view, view_limit(view, USUAL_METRICS), true, error) &&
                (view->counters.list.count == 0 ||
                 view_add_counters(view, SIZE_MAX, view_limit(view, usual_counters(view)), error));
    view_add_findings(view, FINDING_NO_SAMPLES);
    return good;
}

/* Many dispatches are sorted in a temporary file. A node with no room for it still gets the rest.
 */
static bool gather_gpu(struct view *view, skopa_error *error)
{
    if (view_gather_gpu(view, GPU_TIMELINE, error))
        return true;
    skopa_buffer what = {0};
    skopa_buffer_printf(&what, "the GPUs' use is left out: %s", error->what);
    findings_add(&view->findings, FINDING_NOTICE, NULL, &what,
                 "Set TMPDIR to a folder with room, and run: skopa report RUN");
    gpu_report_free(&view->gpu);
    return gpu_report_build(&view->gpu, &view->profile, GPU_TOTALS, NULL, error);
}

bool view_summary(struct view *view, skopa_error *error)
{
    return view_gather_regions(view, view->options.format != TABLE_TEXT, error) &&
           view_gather_ranks(view, error) && gather_gpu(view, error) &&
           view_gather_pc(view, error) && view_gather_metrics(view, error) &&
           view_gather_threads(view, false, error) &&
           counters_build(&view->counters, &view->profile, error) &&
           (view->options.format == TABLE_TEXT
                ? add_text(view, error)
                : view_add_summary_tables(
                      view, view->options.limit ? view->options.limit : USUAL_FUNCTIONS, error));
}

bool report_print_summary(const char *capture_path, FILE *stream, skopa_error *error)
{
    return view_print(view_summary, capture_path, &(struct view_options){0}, stream, error);
}
