/* The view `threads`, and the summary's share of it. */
#include "view.h"

#include "table/excerpt.h"
#include "table/number.h"

#define USUAL_THREADS 20
#define USUAL_INTERVALS 12
#define USUAL_TEAMS 5
#define USUAL_WAITS 10
#define USUAL_PROCESSES 5
#define BRIEF_WAITS 3
#define BAR_WIDTH 40
#define BEFORE_BAR 40

bool view_gather_threads(struct view *view, bool expects_states, skopa_error *error)
{
    return thread_report_build(&view->threads, &view->profile, error) &&
           findings_add_threads(&view->findings, &view->threads, expects_states, error);
}

static void add_overview(struct view *view)
{
    const struct thread_report *report = &view->threads;
    const uint64_t *spent = report->spent;
    double observed = (double)thread_report_observed(report);
    skopa_buffer *out = &view->out;
    view_add_gap(out);
    skopa_buffer_add_text(out, "Threads (");
    number_add_count(out, report->threads.count);
    skopa_buffer_add_text(out, " in ");
    number_add_duration(out, observed);
    if (report->is_sampled) {
        skopa_buffer_add_text(out, ", times are sampled)\n");
    } else {
        skopa_buffer_add_text(out, ", ");
        number_add_count(out, report->migrations);
        skopa_buffer_add_text(out, report->migrations == 1 ? " migration)\n" : " migrations)\n");
    }
    skopa_buffer_printf(out, "  on average %.2f working, %.2f runnable, %.2f waiting",
                        (double)(spent[SPENT_RUNNING] - spent[SPENT_SPINNING]) / observed,
                        (double)spent[SPENT_RUNNABLE] / observed,
                        ((double)spent[SPENT_WAITING] + (double)spent[SPENT_SPINNING]) / observed);
    if (spent[SPENT_SPINNING] > 0)
        skopa_buffer_printf(out, " (~%.2f of them spinning)",
                            (double)spent[SPENT_SPINNING] / observed);
    if (spent[SPENT_UNKNOWN] > 0)
        skopa_buffer_printf(out, ", %.2f unknown", (double)spent[SPENT_UNKNOWN] / observed);
    skopa_buffer_add_char(out, '\n');
}

/* Shows the first of a table's `count` rows. */
static bool add_excerpt(struct view *view, thread_table_writer *write, const struct heading *choice,
                        size_t count, size_t usual, skopa_error *error)
{
    struct excerpt excerpt = excerpt_make(choice, &view->renderer.sink);
    bool good = write(&view->threads, view_limit(view, usual), &excerpt.sink, error);
    view->renderer.optional = NULL;
    view_add_rest(view, count, view_limit(view, usual), "--limit 0");
    return good;
}

static bool add_threads(struct view *view, skopa_error *error)
{
    const struct thread_report *report = &view->threads;
    const struct heading choice[] = {
        {"running_ns", "running"},
        {"spinning_ns", report->spent[SPENT_SPINNING] ? "~of it spinning" : NULL},
        {"runnable_ns", "runnable"},
        {"waiting_ns", "waiting"},
        {"unknown_ns", report->spent[SPENT_UNKNOWN] ? "unknown" : NULL},
        {"migrations", report->is_sampled ? NULL : "migrations"},
        {"rank", "rank"},
        {"pid", "pid"},
        {"tid", "tid"},
        {"name", "thread"},
        {NULL, NULL}};
    view_add_gap(&view->out);
    view->renderer.optional = TABLE_OPTIONAL("migrations", "pid", "runnable");
    return add_excerpt(view, threads_write_totals, choice, report->threads.count, USUAL_THREADS,
                       error);
}

static bool add_teams(struct view *view, skopa_error *error)
{
    static const struct heading choice[] = {{"imbalance", "imbalance"}, {"threads", "threads"},
                                            {"min_work_ns", "least"},   {"mean_work_ns", "mean"},
                                            {"max_work_ns", "most"},    {"busiest_tid", "by"},
                                            {"rank", "rank"},           {"pid", "pid"},
                                            {"team", "team"},           {NULL, NULL}};
    size_t count = view->threads.teams.count;
    if (count == 0)
        return true;
    skopa_buffer_add_text(&view->out, "\nLoad balance (CPU time of each thread's work)\n");
    view->renderer.optional = TABLE_OPTIONAL("pid", "least", "by");
    return add_excerpt(view, threads_write_imbalance, choice, count, USUAL_TEAMS, error);
}

static bool add_processes(struct view *view, skopa_error *error)
{
    static const struct heading choice[] = {{"peak_resident_bytes", "peak memory"},
                                            {"read_bytes", "read"},
                                            {"written_bytes", "written"},
                                            {"storage_read_bytes", "from storage"},
                                            {"storage_written_bytes", "to storage"},
                                            {"rank", "rank"},
                                            {"pid", "pid"},
                                            {"name", "process"},
                                            {NULL, NULL}};
    size_t count = skopa_map_count(&view->profile.threads.processes);
    if (count == 0)
        return true;
    skopa_buffer_add_text(&view->out, "\nMemory and I/O\n");
    view->renderer.optional = TABLE_OPTIONAL("from storage", "to storage");
    return add_excerpt(view, threads_write_processes, choice, count, USUAL_PROCESSES, error);
}

/* A sink that keeps the rows of `parallelism`, since the longest bar sets the scale of all. */
struct chart {
    struct table_sink sink;
    struct cell rows[USUAL_INTERVALS][INTERVAL_COLUMNS];
    size_t count;
    double peak;
};

static bool begin_chart(struct table_sink *sink, const struct table *table, skopa_error *error)
{
    (void)sink;
    (void)table;
    (void)error;
    return true;
}

static bool add_chart_row(struct table_sink *sink, const struct cell *cells, skopa_error *error)
{
    (void)error;
    struct chart *chart = (struct chart *)sink;
    double wanted = cells[INTERVAL_RUNNING].real + cells[INTERVAL_RUNNABLE].real;
    memcpy(chart->rows[chart->count++], cells, sizeof chart->rows[0]);
    chart->peak = wanted > chart->peak ? wanted : chart->peak;
    return true;
}

static bool end_chart(struct table_sink *sink, skopa_error *error)
{
    return begin_chart(sink, NULL, error);
}

static void add_bar(skopa_buffer *out, const struct cell *cells, double peak, size_t width)
{
    double running = cells[INTERVAL_RUNNING].real;
    double spinning =
        cells[INTERVAL_SPINNING].type == CELL_REAL ? cells[INTERVAL_SPINNING].real : 0;
    double runnable = cells[INTERVAL_RUNNABLE].real;
    skopa_buffer start = {0};
    number_add_duration(&start, (double)cells[INTERVAL_START].u);
    skopa_buffer_printf(out, "  %8s  %7.2f  %8.2f  %7.2f", skopa_buffer_text(&start),
                        running - spinning, runnable, cells[INTERVAL_WAITING].real + spinning);
    out->failed |= start.failed;
    skopa_buffer_free(&start);
    for (size_t i = 0; i < width; i++) {
        double at = ((double)i + 0.5) * peak / (double)width;
        if (at < running + runnable)
            skopa_buffer_printf(out, "%s%c", i == 0 ? "  " : "",
                                at < running - spinning ? '#'
                                : at < running          ? '~'
                                                        : '.');
    }
    skopa_buffer_add_char(out, '\n');
}

static bool add_chart(struct view *view, skopa_error *error)
{
    struct chart chart = {.sink = {begin_chart, add_chart_row, end_chart}, .peak = 1};
    if (!threads_write_parallelism(&view->threads, USUAL_INTERVALS, &chart.sink, error))
        return false;
    skopa_buffer_printf(&view->out,
                        "\nThreads over time (# working, %s. runnable)\n"
                        "      from  working  runnable  waiting\n",
                        view->threads.spent[SPENT_SPINNING] ? "~ spinning, " : "");
    bool is_narrow = view->width > 0 && view->width < BEFORE_BAR + BAR_WIDTH;
    for (size_t i = 0; i < chart.count; i++)
        add_bar(&view->out, chart.rows[i], chart.peak,
                is_narrow ? view->width - BEFORE_BAR : BAR_WIDTH);
    return true;
}

bool view_add_threads(struct view *view, skopa_error *error)
{
    if (view->threads.threads.count == 0)
        return true;
    add_overview(view);
    return view_add_waits(view, BRIEF_WAITS, true, error);
}

static bool add_text(struct view *view, skopa_error *error)
{
    if (view->threads.threads.count == 0)
        return true;
    add_overview(view);
    return add_threads(view, error) && add_chart(view, error) && add_teams(view, error) &&
           view_add_waits(view, view_limit(view, USUAL_WAITS), false, error) &&
           add_processes(view, error);
}

static bool add_json(struct view *view, skopa_error *error)
{
    bool good = true;
    for (const struct thread_table *table = thread_tables;
         good && table < thread_tables + THREAD_TABLES; table++)
        good = table->write(&view->threads, view_limit(view, 0), view_add_member(view, table->name),
                            error);
    skopa_buffer_add_text(&view->out, "}\n");
    return good;
}

static bool add_csv(struct view *view, skopa_error *error)
{
    return threads_write_totals(&view->threads, view_limit(view, 0), &view->renderer.sink, error);
}

bool view_threads(struct view *view, skopa_error *error)
{
    static view_function *const formats[] = {
        [TABLE_TEXT] = add_text, [TABLE_CSV] = add_csv, [TABLE_JSON] = add_json};
    bool good =
        view_gather_threads(view, true, error) && formats[view->options.format](view, error);
    view_add_findings(view, FINDING_NO_THREADS);
    return good;
}
