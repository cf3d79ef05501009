/* Gathering each part of the report from analysis/, with its findings. */
#include "contents.h"

#include "call_tree.h"
#include "counters.h"
#include "function_metrics.h"
#include "gpu_tables.h"
#include "hot_functions.h"
#include "kernel_counters.h"
#include "pc_findings.h"
#include "pc_tables.h"
#include "region_tables.h"
#include "thread_tables.h"
#include "topdown.h"

#define MOST_ROWS 1000
#define MOST_DETAILS 4000 /* in a table with several rows for each function, kernel or region */
#define MOST_WAITS 200
#define WAIT_FRAMES 8
#define INTERVALS 160
#define CULPRITS 20
#define REGION_FUNCTIONS 20
#define GAP_ACTIVITIES 10 /* of each kind */
#define LISTED_KERNELS 40
#define KERNEL_INSTRUCTIONS 300

struct contents {
    struct page *page;
    const struct profile *profile;
    const struct rereader *rereader;
    struct findings findings;
};

static struct table_sink *at_most(const struct contents *contents, size_t rows)
{
    contents->page->row_limit = rows;
    return &contents->page->sink;
}

/* Another reading may sort in a temporary file. A node with no room for it still gets the rest. */
static void excuse(struct contents *contents, const char *part, const skopa_error *error)
{
    skopa_buffer what = {0};
    skopa_buffer_printf(&what, "%s is left out: %s", part, error->what);
    findings_add(&contents->findings, FINDING_NOTICE, NULL, &what,
                 "Set TMPDIR to a folder with room, and run: skopa export RUN -e html");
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
    struct table_sink *sink = at_most(contents, 1);
    return sink->begin(sink, &table, error) && sink->row(sink, cells, error) &&
           sink->end(sink, error);
}

static bool write_run(const struct contents *contents, skopa_error *error)
{
    const skopa_catalog *catalog = contents->profile->catalog;
    return write_totals(contents, error) &&
           facts_write_run(catalog, at_most(contents, MOST_ROWS), error) &&
           facts_write_processes(catalog, at_most(contents, MOST_ROWS), error);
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
    bool good = thread_report_build(&report, contents->profile, error) &&
                findings_add_threads(&contents->findings, &report, false, error) &&
                threads_write_totals(&report, SIZE_MAX, at_most(contents, MOST_ROWS), error) &&
                threads_write_parallelism(&report, INTERVALS, at_most(contents, SIZE_MAX), error) &&
                threads_write_imbalance(&report, SIZE_MAX, at_most(contents, MOST_ROWS), error) &&
                threads_write_processes(&report, SIZE_MAX, at_most(contents, MOST_ROWS), error) &&
                threads_write_waits(&report, SIZE_MAX, at_most(contents, MOST_WAITS), error) &&
                write_wait_places(&report, at_most(contents, MOST_WAITS), error);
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
    struct table_sink *sink = at_most(contents, MOST_ROWS);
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
                counters_write(&counters, SIZE_MAX, at_most(contents, MOST_ROWS), error) &&
                metrics_build(&metrics, profile, error) &&
                findings_add_metrics(&contents->findings, &metrics, error) &&
                metrics_write(&metrics, SIZE_MAX, at_most(contents, MOST_ROWS), error) &&
                write_culprits(contents, &metrics, error) &&
                function_metrics_write(profile, at_most(contents, MOST_DETAILS), error);
    metrics_free(&metrics);
    counters_free(&counters);
    return good;
}

static bool gather_gpu(struct contents *contents, struct gpu_report *report, skopa_error *error)
{
    if (contents->rereader) {
        if (gpu_report_build(report, contents->profile, GPU_GAPS, contents->rereader, error))
            return findings_add_gpu(&contents->findings, &report->timeline,
                                    report->kernels.count > 0, error);
        excuse(contents, "the GPUs' use", error);
        gpu_report_free(report);
    }
    return gpu_report_build(report, contents->profile, GPU_TOTALS, NULL, error);
}

/* It thins the list in place, so the stories are of no use afterwards. */
static bool write_gap_activity(const struct contents *contents, struct gpu_report *report,
                               skopa_error *error)
{
    struct gap_activity *items = report->gaps.activities.items;
    size_t kept = 0;
    for (size_t i = 0; i < report->gaps.activities.count; i++) {
        if (kept < GAP_ACTIVITIES || items[kept - GAP_ACTIVITIES].gap != items[i].gap ||
            items[kept - GAP_ACTIVITIES].kind != items[i].kind)
            items[kept++] = items[i];
    }
    report->gaps.activities.count = kept;
    return gpu_write_gap_activity(report, SIZE_MAX, at_most(contents, SIZE_MAX), error);
}

static bool write_gpu_work(struct contents *contents, skopa_error *error)
{
    const struct profile *profile = contents->profile;
    struct gpu_report report;
    bool good = gather_gpu(contents, &report, error) &&
                gpu_write_kernel_totals(&report, SIZE_MAX, at_most(contents, MOST_ROWS), error) &&
                gpu_write_copy_totals(&report, SIZE_MAX, at_most(contents, MOST_ROWS), error) &&
                gpu_write_busy(&report, SIZE_MAX, at_most(contents, MOST_ROWS), error) &&
                gpu_write_gaps(&report, SIZE_MAX, at_most(contents, MOST_ROWS), error) &&
                write_gap_activity(contents, &report, error);
    gpu_report_free(&report);
    return good &&
           (!gpu_readings_are_expected(&profile->gpu_counts.readings) ||
            kernel_counters_write(profile, SIZE_MAX, at_most(contents, MOST_DETAILS), error));
}

static bool write_listings(const struct contents *contents, struct pc_report *report,
                           enum pc_level level, skopa_error *error)
{
    for (size_t i = 0; i < report->kernels.count; i++) {
        struct pc_kernel *kernel = &report->kernels.items[i];
        const struct pc_rows *rows = &kernel->levels[level];
        kernel->is_chosen = i < LISTED_KERNELS;
        contents->page->withheld += rows->list.count - (kernel->is_chosen ? rows->shown : 0);
    }
    return pc_table_write(report, (enum pc_table)level, PC_KEEP_EMPTY_COLUMNS,
                          at_most(contents, SIZE_MAX), error);
}

static bool write_gpu_samples(struct contents *contents, skopa_error *error)
{
    struct pc_report report;
    bool good = pc_report_build(&report, contents->profile, error);
    if (good)
        pc_report_arrange(&report, KERNEL_INSTRUCTIONS, PC_BY_OFFSET);
    good = good &&
           findings_add_pc(&contents->findings, &report, contents->profile, report.samples > 0,
                           error) &&
           pc_table_write(&report, PC_TABLE_KERNELS, PC_KEEP_EMPTY_COLUMNS,
                          at_most(contents, MOST_ROWS), error);
    for (enum pc_level level = 0; good && level < PC_LEVELS; level++)
        good = write_listings(contents, &report, level, error);
    pc_report_free(&report);
    return good;
}

static bool write_regions(struct contents *contents, skopa_error *error)
{
    const struct rereader *rereader = contents->rereader;
    struct interiors interiors = {.profile = contents->profile};
    if (rereader && regions_count(&contents->profile->regions) > 0 &&
        !(rereader->read(rereader->source, INTERIORS_SORTED_SHAPES, interiors_consume, &interiors,
                         error) &&
          interiors_finish(&interiors, error))) {
        excuse(contents, "what ran inside the regions", error);
        interiors_free(&interiors);
        interiors = (struct interiors){.profile = contents->profile};
    }
    struct region_rows rows;
    bool good = region_rows_build(&rows, &interiors, error) &&
                region_rows_write_totals(&rows, SIZE_MAX, at_most(contents, MOST_ROWS), error);
    for (size_t i = 0; i < rows.list.count; i++) {
        size_t *count = &rows.list.items[i].interior.function_count;
        size_t excess = *count > REGION_FUNCTIONS ? *count - REGION_FUNCTIONS : 0;
        *count -= excess;
        contents->page->withheld += excess;
    }
    good = good &&
           region_rows_write_functions(&rows, SIZE_MAX, at_most(contents, MOST_DETAILS), error);
    SKOPA_ARRAY_FREE(&rows.list);
    interiors_free(&interiors);
    return good;
}

static bool write_flame_graph(const struct contents *contents, const struct stack_totals *stacks,
                              skopa_error *error)
{
    struct call_tree tree = call_tree_make();
    bool good = call_tree_add_threads(&tree, stacks, contents->profile, error) &&
                call_tree_fit(&tree, CALL_TREE_NODES, error) &&
                call_tree_write(&tree, NULL, at_most(contents, SIZE_MAX), error);
    call_tree_free(&tree);
    return good;
}

/* The parts with the most names come last, for a page that has too much text to cut theirs. */
bool contents_write(struct page *page, const struct profile *profile,
                    const struct stack_totals *stacks, const struct rereader *rereader,
                    skopa_error *error)
{
    struct contents contents = {.page = page, .profile = profile, .rereader = rereader};
    bool good = findings_gather(&contents.findings, profile, error) &&
                write_run(&contents, error) && write_estimates(&contents, error) &&
                write_threads(&contents, error) && write_gpu_work(&contents, error) &&
                write_gpu_samples(&contents, error) && write_regions(&contents, error) &&
                (!contents.findings.failed || skopa_fail_memory(error)) &&
                findings_write(&contents.findings, at_most(&contents, MOST_ROWS), error) &&
                hot_functions_write(profile, page, error) &&
                write_flame_graph(&contents, stacks, error);
    findings_free(&contents.findings);
    return good;
}
