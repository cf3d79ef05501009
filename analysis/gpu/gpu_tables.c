/* Tables of kernels, copies, busy time and gaps. */
#include "gpu/gpu_tables.h"

#include "compare.h"
#include "gpu/gpu_doubts.h"
#include "ranks/jobs.h"
#include "table/number.h"

static int compare_work(const void *first, const void *second)
{
    const struct work_total *one = first;
    const struct work_total *other = second;
    if (one->total_ns != other->total_ns)
        return one->total_ns > other->total_ns ? -1 : 1;
    return compare_text(one->name, other->name);
}

static bool rank(struct work_ranking *ranking, const skopa_map *totals, skopa_error *error)
{
    if (!SKOPA_ARRAY_RESIZE(&ranking->list, skopa_map_count(totals)))
        return skopa_fail_memory(error);
    for (uint32_t id = 1; id <= ranking->list.count; id++) {
        const struct work_total *total = skopa_map_value(totals, id);
        ranking->list.items[id - 1] = *total;
        ranking->count += total->count;
        ranking->total_ns = number_sum(ranking->total_ns, total->total_ns);
        ranking->whole_ns = number_sum(ranking->whole_ns, total->whole_ns);
    }
    SKOPA_ARRAY_SORT(&ranking->list, compare_work);
    return true;
}

bool gpu_report_build(struct gpu_report *report, const struct profile *profile,
                      enum gpu_detail detail, const struct rereader *rereader, skopa_error *error)
{
    *report = (struct gpu_report){.catalog = profile->catalog};
    return rank(&report->kernels, &profile->gpu.kernels, error) &&
           rank(&report->copies, &profile->gpu.copies, error) &&
           (detail < GPU_TIMELINE ||
            gpu_timeline_build(&report->timeline, profile, rereader, error)) &&
           (detail < GPU_GAPS || gpu_gaps_build(&report->gaps, &report->timeline, rereader, error));
}

void gpu_report_free(struct gpu_report *report)
{
    SKOPA_ARRAY_FREE(&report->kernels.list);
    SKOPA_ARRAY_FREE(&report->copies.list);
    gpu_gaps_free(&report->gaps);
    gpu_timeline_free(&report->timeline);
}

/* As in rocpd, this sums whole rows of `kernels`, and rounds the mean down to a nanosecond. */
bool gpu_write_top_kernels(const struct gpu_report *report, size_t limit, struct table_sink *sink,
                           skopa_error *error)
{
    static const struct column columns[] = {{"name", CELL_TEXT, NULL},
                                            {"total_calls", CELL_UNSIGNED, "count"},
                                            {"total_duration", CELL_REAL, "us"},
                                            {"average", CELL_REAL, "us"},
                                            {"percentage", CELL_REAL, "%"}};
    static const struct table table = TABLE("top_kernels", columns);
    const struct work_ranking *kernels = &report->kernels;
    bool good = sink->begin(sink, &table, error);
    for (size_t i = 0; good && i < kernels->list.count && i < limit; i++) {
        const struct work_total *total = &kernels->list.items[i];
        uint64_t mean = total->whole_ns / total->count;
        const struct cell cells[] = {
            cell_text(total->name), cell_unsigned(total->count),
            cell_real((double)total->whole_ns / 1000), cell_real((double)mean / 1000),
            kernels->whole_ns ? cell_real((double)total->whole_ns * 100 / (double)kernels->whole_ns)
                              : cell_null()};
        good = sink->row(sink, cells, error);
    }
    return good && sink->end(sink, error);
}

bool gpu_write_kernel_totals(const struct gpu_report *report, size_t limit, struct table_sink *sink,
                             skopa_error *error)
{
    static const struct column columns[] = {
        {"name", CELL_TEXT, NULL},         {"calls", CELL_UNSIGNED, "count"},
        {"total_ns", CELL_UNSIGNED, "ns"}, {"share", CELL_REAL, "share"},
        {"mean_ns", CELL_UNSIGNED, "ns"},  {"min_ns", CELL_UNSIGNED, "ns"},
        {"max_ns", CELL_UNSIGNED, "ns"}};
    static const struct table table = TABLE("kernel_totals", columns);
    const struct work_ranking *kernels = &report->kernels;
    bool good = sink->begin(sink, &table, error);
    for (size_t i = 0; good && i < kernels->list.count && i < limit; i++) {
        const struct work_total *total = &kernels->list.items[i];
        const struct cell cells[] = {cell_text(total->name),
                                     cell_unsigned(total->count),
                                     cell_unsigned(total->total_ns),
                                     cell_share(total->total_ns, kernels->total_ns),
                                     cell_unsigned(total->whole_ns / total->count),
                                     cell_unsigned(total->least),
                                     cell_unsigned(total->most)};
        good = sink->row(sink, cells, error);
    }
    return good && sink->end(sink, error);
}

struct cell work_total_bandwidth(const struct work_total *total)
{
    if (total->bytes == SKOPA_MISSING_UNSIGNED || total->total_ns == 0)
        return cell_null();
    return cell_real((double)total->bytes * 1e9 / (double)total->total_ns);
}

bool gpu_write_copy_totals(const struct gpu_report *report, size_t limit, struct table_sink *sink,
                           skopa_error *error)
{
    (void)limit;
    static const struct column columns[] = {{"direction", CELL_TEXT, NULL},
                                            {"count", CELL_UNSIGNED, "count"},
                                            {"total_ns", CELL_UNSIGNED, "ns"},
                                            {"bytes", CELL_UNSIGNED, "bytes"},
                                            {"bytes_per_second", CELL_REAL, "bytes/s"}};
    static const struct table table = TABLE("copy_totals", columns);
    bool good = sink->begin(sink, &table, error);
    for (size_t i = 0; good && i < report->copies.list.count; i++) {
        const struct work_total *total = &report->copies.list.items[i];
        const struct cell cells[] = {cell_text(total->name), cell_unsigned(total->count),
                                     cell_unsigned(total->total_ns), cell_optional(total->bytes),
                                     work_total_bandwidth(total)};
        good = sink->row(sink, cells, error);
    }
    return good && sink->end(sink, error);
}

static bool write_busy(const struct gpu_report *report, size_t limit, bool with_unused,
                       struct table_sink *sink, skopa_error *error)
{
    static const struct column columns[] = {{"device", CELL_UNSIGNED, NULL},
                                            {"name", CELL_TEXT, NULL},
                                            {"busy_ns", CELL_UNSIGNED, "ns"},
                                            {"kernel_ns", CELL_UNSIGNED, "ns"},
                                            {"copy_ns", CELL_UNSIGNED, "ns"},
                                            {"observed_ns", CELL_UNSIGNED, "ns"},
                                            {"share", CELL_REAL, "share"},
                                            {"span_ns", CELL_UNSIGNED, "ns"},
                                            {"span_share", CELL_REAL, "share"},
                                            {"status", CELL_TEXT, NULL},
                                            JOBS_RANK_COLUMN,
                                            {"host", CELL_TEXT, NULL},
                                            {"ranks", CELL_UNSIGNED, "count"}};
    const struct table table = JOBS_TABLE(report->catalog, "gpu_busy", columns, 3);
    const struct gpu_timeline *timeline = &report->timeline;
    bool good = sink->begin(sink, &table, error);
    for (size_t i = 0; good && i < timeline->devices.count && limit > 0; i++) {
        const struct gpu_usage *usage = &timeline->devices.items[i];
        if (!usage->has_work && !with_unused)
            continue;
        limit--;
        const struct cell cells[] = {
            cell_unsigned(usage->device->number),
            cell_text(usage->device->name),
            cell_unsigned(usage->busy.ns),
            cell_unsigned(usage->kernels.ns),
            cell_if(!gpu_doubts_lack_copies(timeline->profile), cell_unsigned(usage->copies.ns)),
            cell_unsigned(gpu_usage_observed(usage)),
            cell_share(usage->busy.ns, gpu_usage_observed(usage)),
            cell_if(usage->has_work, cell_unsigned(gpu_usage_span(usage))),
            cell_share(usage->busy.ns, gpu_usage_span(usage)),
            cell_text(gpu_doubts_exist(timeline->profile) ? "lower_bound" : "exact"),
            jobs_rank_cell(report->catalog, usage->device->rank),
            cell_text(jobs_fact(report->catalog, usage->device->rank, "host")),
            cell_unsigned(usage->users)};
        good = sink->row(sink, cells, error);
    }
    return good && sink->end(sink, error);
}

bool gpu_write_busy(const struct gpu_report *report, size_t limit, struct table_sink *sink,
                    skopa_error *error)
{
    (void)limit;
    return write_busy(report, SIZE_MAX, true, sink, error);
}

bool gpu_write_used(const struct gpu_report *report, size_t limit, struct table_sink *sink,
                    skopa_error *error)
{
    return write_busy(report, limit, false, sink, error);
}

static struct cell describe_largest(const struct gap_story *story, enum activity_kind kind)
{
    const struct gap_activity *largest = story->activities[kind].items;
    return cell_text(largest ? largest->name : NULL);
}

bool gpu_write_gaps(const struct gpu_report *report, size_t limit, struct table_sink *sink,
                    skopa_error *error)
{
    (void)limit;
    static const struct column columns[] = {{"device", CELL_UNSIGNED, NULL},
                                            {"gap", CELL_UNSIGNED, NULL},
                                            {"start_ns", CELL_UNSIGNED, "ns"},
                                            {"duration_ns", CELL_UNSIGNED, "ns"},
                                            {"previous", CELL_TEXT, NULL},
                                            {"next", CELL_TEXT, NULL},
                                            {"region", CELL_TEXT, NULL},
                                            {"sampled_ns", CELL_UNSIGNED, "ns"},
                                            {"hottest_function", CELL_TEXT, NULL},
                                            {"longest_call", CELL_TEXT, NULL},
                                            {"enclosing_function", CELL_TEXT, NULL},
                                            JOBS_RANK_COLUMN};
    const struct table table = JOBS_TABLE(report->catalog, "gpu_gaps", columns, 1);
    bool good = sink->begin(sink, &table, error);
    for (size_t i = 0; good && i < report->gaps.list.count; i++) {
        const struct gap_story *story = &report->gaps.list.items[i];
        const struct cell cells[] = {
            cell_unsigned(story->usage->device->number),
            cell_unsigned(gap_story_rank(story)),
            cell_unsigned(story->gap->time.from),
            cell_unsigned(interval_length(story->gap->time)),
            cell_text(story->gap->before),
            cell_text(story->gap->after),
            cell_text(story->region),
            cell_if(report->gaps.profile->samples.count > 0,
                    cell_unsigned(story->activities[ACTIVITY_FUNCTION].ns)),
            describe_largest(story, ACTIVITY_FUNCTION),
            describe_largest(story, ACTIVITY_CALL),
            cell_text(story->enclosure),
            jobs_rank_cell(report->catalog, story->usage->device->rank)};
        good = sink->row(sink, cells, error);
    }
    return good && sink->end(sink, error);
}

bool gpu_write_gap_activity(const struct gpu_report *report, size_t limit, struct table_sink *sink,
                            skopa_error *error)
{
    (void)limit;
    static const struct column columns[] = {
        {"device", CELL_UNSIGNED, NULL},   {"gap", CELL_UNSIGNED, NULL},
        {"kind", CELL_TEXT, NULL},         {"name", CELL_TEXT, NULL},
        {"module", CELL_TEXT, NULL},       {"total_ns", CELL_UNSIGNED, "ns"},
        {"count", CELL_UNSIGNED, "count"}, JOBS_RANK_COLUMN};
    const struct table table = JOBS_TABLE(report->catalog, "gpu_gap_activity", columns, 1);
    bool good = sink->begin(sink, &table, error);
    for (size_t i = 0; good && i < report->gaps.activities.count; i++) {
        const struct gap_activity *activity = &report->gaps.activities.items[i];
        const struct gap_story *story = &report->gaps.list.items[activity->gap];
        const struct cell cells[] = {
            cell_unsigned(story->usage->device->number),
            cell_unsigned(gap_story_rank(story)),
            cell_text(activity->kind == ACTIVITY_CALL ? "call" : "function"),
            cell_text(activity->name),
            cell_text(activity->module),
            cell_unsigned(activity->tally.weight),
            cell_unsigned(activity->tally.count),
            jobs_rank_cell(report->catalog, story->usage->device->rank)};
        good = sink->row(sink, cells, error);
    }
    return good && sink->end(sink, error);
}
