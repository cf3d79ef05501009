/* Gathering each part of the report from analysis/, with its findings. */
#include "contents.h"

#include "calls/call_tree.h"
#include "counters/counters.h"
#include "counters/function_metrics.h"
#include "counters/topdown.h"
#include "hot_functions.h"
#include "regions/region_tables.h"
#include "threads/thread_tables.h"

#define MOST_WAITS 200
#define WAIT_FRAMES 8
#define INTERVALS 160
#define CULPRITS 20
#define RANK_COLUMNS 256
#define RANK_SUBJECTS 500 /* of each kind */
#define REGION_FUNCTIONS 20

void contents_excuse(struct contents *contents, const char *part, const skopa_error *error)
{
    static const char remedy[] = "To try again: skopa export RUN -e html";
    skopa_error notice;
    skopa_fail(&notice, SKOPA_OK, "%s is left out: %.900s", part, error->what);
    skopa_advise(&notice, "%s", error->remedy);
    skopa_advise(&notice, "%s", remedy);
    contents->host->notice(contents->host, &notice);
    skopa_buffer what = {0};
    skopa_buffer_add_text(&what, notice.what);
    findings_add(&contents->findings, FINDING_NOTICE, NULL, &what, remedy);
}

static bool write_totals(const struct contents *contents, skopa_error *error)
{
    static const struct column columns[] = {{"cpu_ns", CELL_UNSIGNED, "ns"},
                                            {"selected_ns", CELL_UNSIGNED, "ns"},
                                            {"samples", CELL_UNSIGNED, "count"}};
    static const struct table table = TABLE("totals", columns);
    const struct profile *profile = contents->profile;
    struct cpu_time time = profile_cpu_time(profile);
    const struct cell cells[] = {
        cell_if(time.is_known, cell_unsigned(time.total)),
        cell_if(facts_selection(profile->catalog), cell_unsigned(profile->selected)),
        cell_unsigned(profile->samples.count)};
    struct table_sink *sink = contents_sink(contents, 1);
    return sink->begin(sink, &table, error) && sink->row(sink, cells, error) &&
           sink->end(sink, error);
}

static bool write_losses(const struct contents *contents, skopa_error *error)
{
    static const struct column columns[] = {{"source", CELL_TEXT, NULL},
                                            {"count", CELL_UNSIGNED, "count"},
                                            {"reason", CELL_TEXT, NULL},
                                            {"subject", CELL_TEXT, NULL}};
    static const struct table table = TABLE("losses", columns);
    const skopa_map *losses = &contents->profile->losses;
    struct table_sink *sink = contents_sink(contents, MOST_ROWS);
    bool good = sink->begin(sink, &table, error);
    for (uint32_t id = 1; good && id <= skopa_map_count(losses); id++) {
        const struct loss *loss = skopa_map_value(losses, id);
        const struct cell cells[] = {cell_text(loss->source), cell_unsigned(loss->count),
                                     cell_text(loss->reason), cell_text(loss->subject)};
        good = sink->row(sink, cells, error);
    }
    return good && sink->end(sink, error);
}

static bool write_run(const struct contents *contents, skopa_error *error)
{
    const skopa_catalog *catalog = contents->profile->catalog;
    return write_totals(contents, error) && write_losses(contents, error) &&
           facts_write_run(catalog, contents_sink(contents, MOST_ROWS), error) &&
           facts_write_processes(catalog, contents_sink(contents, MOST_ROWS), error);
}

/* It has a row for each of `wait_totals`. */
static bool write_wait_places(const struct thread_report *report, struct table_sink *sink,
                              skopa_error *error)
{
    static const struct column columns[] = {{"place", CELL_TEXT, NULL}};
    static const struct table table = TABLE("wait_places", columns);
    skopa_buffer place = {0};
    bool good = sink->begin(sink, &table, error);
    for (size_t i = 0; good && i < report->waits.count && i < MOST_WAITS; i++) {
        place.size = 0;
        wait_row_add_place(&place, &report->profile->threads.runtimes, &report->waits.items[i],
                           WAIT_FRAMES, SIZE_MAX);
        const struct cell cell = cell_text(skopa_buffer_text(&place));
        good = place.failed ? skopa_fail_memory(error) : sink->row(sink, &cell, error);
    }
    skopa_buffer_free(&place);
    return good && sink->end(sink, error);
}

static bool write_threads(struct contents *contents, skopa_error *error)
{
    struct thread_report report;
    bool good =
        thread_report_build(&report, contents->profile, error) &&
        findings_add_threads(&contents->findings, &report, false, error) &&
        threads_write_totals(&report, SIZE_MAX, contents_sink(contents, MOST_ROWS), error) &&
        threads_write_parallelism(&report, INTERVALS, contents_sink(contents, SIZE_MAX), error) &&
        threads_write_imbalance(&report, SIZE_MAX, contents_sink(contents, MOST_ROWS), error) &&
        threads_write_processes(&report, SIZE_MAX, contents_sink(contents, MOST_ROWS), error) &&
        threads_write_waits(&report, SIZE_MAX, contents_sink(contents, MOST_WAITS), error) &&
        write_wait_places(&report, contents_sink(contents, MOST_WAITS), error);
    thread_report_free(&report);
    return good;
}

static bool add_culprits(const struct profile *profile, const struct metric_definition *metric,
                         struct table_sink *sink, skopa_error *error)
{
    culprit_list culprits = {0};
    bool good = function_metrics_rank(profile, metric, &culprits, error);
    for (size_t i = 0; good && i < culprits.count && i < CULPRITS; i++) {
        const struct culprit *culprit = &culprits.items[i];
        struct cell cells[4 + ESTIMATE_COLUMN_COUNT] = {
            cell_text(culprit->function), cell_text(culprit->module), cell_real(culprit->share),
            cell_real(culprit->cycle_share)};
        estimate_fill_cells(metric, &culprit->within, cells + 4);
        good = sink->row(sink, cells, error);
    }
    SKOPA_ARRAY_FREE(&culprits);
    return good;
}

/* The functions behind each metric of top-down's first level. */
static bool write_culprits(const struct contents *contents, const struct metrics *metrics,
                           skopa_error *error)
{
    static const struct column columns[] = {{"function", CELL_TEXT, NULL},
                                            {"module", CELL_TEXT, NULL},
                                            {"share", CELL_REAL, "share"},
                                            {"cycle_share", CELL_REAL, "share"},
                                            ESTIMATE_COLUMNS(CELL_REAL)};
    static const struct table table = TABLE("culprits", columns);
    if (contents->profile->function_counts.groups.count == 0)
        return true;
    struct table_sink *sink = contents_sink(contents, MOST_ROWS);
    bool good = sink->begin(sink, &table, error);
    for (size_t i = 0; good && i < metrics->list.count; i++) {
        const struct metric *metric = &metrics->list.items[i];
        if (topdown_is_root(metric, metric->definition->core))
            good = add_culprits(contents->profile, metric->definition, sink, error);
    }
    return good && sink->end(sink, error);
}

static bool write_estimates(struct contents *contents, skopa_error *error)
{
    const struct profile *profile = contents->profile;
    struct counters counters;
    struct metrics metrics = {0};
    bool good = counters_build(&counters, profile, error) &&
                counters_write(&counters, SIZE_MAX, contents_sink(contents, MOST_ROWS), error) &&
                metrics_build(&metrics, profile, error) &&
                findings_add_metrics(&contents->findings, &metrics, error) &&
                metrics_write(&metrics, SIZE_MAX, contents_sink(contents, MOST_ROWS), error) &&
                write_culprits(contents, &metrics, error) &&
                function_metrics_write(profile, contents_sink(contents, MOST_DETAILS), error);
    metrics_free(&metrics);
    counters_free(&counters);
    return good;
}

static bool write_regions(struct contents *contents, skopa_error *error)
{
    const struct rereader *rereader = contents->rereader;
    struct interiors interiors = {.profile = contents->profile};
    if (rereader && regions_count(&contents->profile->regions) > 0 &&
        !(rereader->read(rereader->source, rereader_interiors, interiors_consume, &interiors,
                         error) &&
          interiors_finish(&interiors, error))) {
        contents_excuse(contents, "what ran inside the regions", error);
        interiors_free(&interiors);
        interiors = (struct interiors){.profile = contents->profile};
    }
    struct region_rows rows;
    bool good =
        region_rows_build(&rows, &interiors, error) &&
        region_rows_write_totals(&rows, SIZE_MAX, contents_sink(contents, MOST_ROWS), error);
    for (size_t i = 0; i < interiors.all.count; i++) {
        size_t *count = &interiors.all.items[i].function_count;
        size_t excess = *count > REGION_FUNCTIONS ? *count - REGION_FUNCTIONS : 0;
        *count -= excess;
        contents->page->withheld += excess;
    }
    good = good && region_rows_write_functions(&rows, SIZE_MAX,
                                               contents_sink(contents, MOST_DETAILS), error);
    SKOPA_ARRAY_FREE(&rows.list);
    interiors_free(&interiors);
    return good;
}

static bool write_ranks(struct contents *contents, skopa_error *error)
{
    struct page *page = contents->page;
    struct rank_report report;
    bool good = rank_report_build(&report, contents->profile, error) &&
                findings_add_ranks(&contents->findings, &report, error) &&
                ranks_write_strip(&report, RANK_COLUMNS, contents_sink(contents, SIZE_MAX), error);
    page->withheld = report.rows.count > MOST_ROWS ? report.rows.count - MOST_ROWS : 0;
    good = good && ranks_write_totals(&report, MOST_ROWS, contents_sink(contents, SIZE_MAX), error);
    size_t counts[SUBJECT_KINDS] = {0};
    for (size_t i = 0; i < report.spreads.count; i++)
        page->withheld += ++counts[report.spreads.items[i].kind] > RANK_SUBJECTS;
    good = good &&
           ranks_write_spread(&report, RANK_SUBJECTS, contents_sink(contents, SIZE_MAX), error);
    rank_report_free(&report);
    return good;
}

static bool write_flame_graph(const struct contents *contents, const struct stack_totals *stacks,
                              skopa_error *error)
{
    struct call_tree tree = call_tree_make();
    bool good = call_tree_add_threads(&tree, stacks, contents->profile, error) &&
                call_tree_fit(&tree, CALL_TREE_NODES, error) &&
                call_tree_write(&tree, NULL, contents_sink(contents, SIZE_MAX), error);
    call_tree_free(&tree);
    return good;
}

/* The parts with the most names come last, for a page that has too much text to cut theirs. */
bool contents_write(const skopa_export_host *host, struct page *page, const struct profile *profile,
                    const struct stack_totals *stacks, const struct rereader *rereader,
                    skopa_error *error)
{
    struct contents contents = {
        .host = host, .page = page, .profile = profile, .rereader = rereader};
    bool good =
        findings_gather(&contents.findings, profile, error) && write_run(&contents, error) &&
        (!profile->is_job || write_ranks(&contents, error)) && write_estimates(&contents, error) &&
        write_threads(&contents, error) && contents_write_gpus(&contents, error) &&
        write_regions(&contents, error) &&
        (!contents.findings.failed || skopa_fail_memory(error)) &&
        findings_write(&contents.findings, contents_sink(&contents, MOST_ROWS), error) &&
        hot_functions_write(profile, page, error) && write_flame_graph(&contents, stacks, error);
    findings_free(&contents.findings);
    return good;
}
