/* The parts of the report that are about GPUs. */
#include "contents.h"

#include "gpu/gpu_tables.h"
#include "gpu/kernel_counters.h"
#include "gpu/pc_findings.h"
#include "gpu/pc_tables.h"

#define GAP_ACTIVITIES 10 /* of each kind */
#define LISTED_KERNELS 40
#define KERNEL_INSTRUCTIONS 300

static bool gather_gpu(struct contents *contents, struct gpu_report *report, skopa_error *error)
{
    if (contents->rereader) {
        if (gpu_report_build(report, contents->profile, GPU_GAPS, contents->rereader, error))
            return findings_add_gpu(&contents->findings, &report->timeline,
                                    report->kernels.count > 0, error);
        contents_excuse(contents, "the GPUs' use", error);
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
    return gpu_write_gap_activity(
        report, SIZE_MAX,
        contents_sink(contents, (size_t)MOST_ROWS * ACTIVITY_KINDS * GAP_ACTIVITIES), error);
}

static bool write_gpu_work(struct contents *contents, skopa_error *error)
{
    const struct profile *profile = contents->profile;
    struct gpu_report report;
    bool good =
        gather_gpu(contents, &report, error) &&
        gpu_write_kernel_totals(&report, SIZE_MAX, contents_sink(contents, MOST_ROWS), error) &&
        gpu_write_copy_totals(&report, SIZE_MAX, contents_sink(contents, MOST_ROWS), error) &&
        gpu_write_busy(&report, SIZE_MAX, contents_sink(contents, MOST_ROWS), error) &&
        gpu_write_gaps(&report, SIZE_MAX, contents_sink(contents, MOST_ROWS), error) &&
        write_gap_activity(contents, &report, error);
    gpu_report_free(&report);
    return good &&
           (!gpu_readings_are_expected(&profile->gpu_counts.readings) ||
            kernel_counters_write(profile, SIZE_MAX, contents_sink(contents, MOST_DETAILS), error));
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
                          contents_sink(contents, (size_t)LISTED_KERNELS * KERNEL_INSTRUCTIONS),
                          error);
}

static bool write_gpu_methods(const struct contents *contents, skopa_error *error)
{
    static const struct column columns[] = {{"method", CELL_TEXT, NULL},
                                            {"interval", CELL_UNSIGNED, "count"},
                                            {"unit", CELL_TEXT, NULL}};
    static const struct table table = TABLE("gpu_methods", columns);
    const skopa_catalog *catalog = contents->profile->catalog;
    const skopa_map *methods = &contents->profile->gpu_samples.methods;
    struct table_sink *sink = contents_sink(contents, MOST_ROWS);
    bool good = sink->begin(sink, &table, error);
    for (uint32_t id = 1; good && id <= skopa_map_count(methods); id++) {
        const struct gpu_method *method = skopa_map_key(methods, id);
        const struct cell cells[] = {cell_text(catalog->string(catalog, method->name)),
                                     cell_optional(method->interval),
                                     cell_text(catalog->string(catalog, method->unit))};
        good = sink->row(sink, cells, error);
    }
    return good && sink->end(sink, error);
}

static bool write_gpu_samples(struct contents *contents, skopa_error *error)
{
    struct pc_report report;
    bool good = pc_report_build(&report, contents->profile, error);
    if (good)
        pc_report_arrange(&report, KERNEL_INSTRUCTIONS,
                          report.has_instructions ? PC_BY_OFFSET : PC_BY_COUNT);
    good = good && write_gpu_methods(contents, error) &&
           findings_add_pc(&contents->findings, &report, contents->profile, report.samples > 0,
                           error) &&
           pc_table_write(&report, PC_TABLE_KERNELS, PC_KEEP_EMPTY_COLUMNS,
                          contents_sink(contents, MOST_ROWS), error);
    for (enum pc_level level = 0; good && level < PC_LEVELS; level++)
        good = write_listings(contents, &report, level, error);
    pc_report_free(&report);
    return good;
}

bool contents_write_gpus(struct contents *contents, skopa_error *error)
{
    return write_gpu_work(contents, error) && write_gpu_samples(contents, error);
}
