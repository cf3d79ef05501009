/* The view `kernels`, and the summary's share of it. */
#include "view.h"

#include "gpu/gpu_doubts.h"
#include "table/excerpt.h"
#include "table/number.h"

#include <skopa/plugin.h>

#define USUAL_KERNELS 30
#define USUAL_GPUS_OF_JOB 8
/* Kernels are often templates, whose names begin alike. */
#define NAME_WIDTH 40

enum { CALLS, TOTAL, SHARE, MEAN, BRIEF_FIGURES, MIN = BRIEF_FIGURES, MAX, ALL_FIGURES };

bool view_gather_gpu(struct view *view, enum gpu_detail detail, skopa_error *error)
{
    struct rereader rereader = view_rereader(view);
    return gpu_report_build(&view->gpu, &view->profile, detail, &rereader, error) &&
           findings_add_gpu(&view->findings, &view->gpu.timeline, detail == GPU_GAPS, error);
}

void view_add_no_kernels(struct view *view)
{
    if (findings_explain_no_kernels(&view->findings, &view->profile))
        view_add_notices(view, SKOPA_SUBJECT_GPU_WORK, "No GPU kernels were recorded",
                         FINDING_NO_KERNELS);
}

static void add_heading(struct view *view, const char *title, const struct work_ranking *ranking,
                        const char *one, const char *many)
{
    view_add_gap(&view->out);
    skopa_buffer_printf(&view->out, "%s (", title);
    number_add_count(&view->out, ranking->count);
    skopa_buffer_printf(&view->out, " %s, ", ranking->count == 1 ? one : many);
    number_add_duration(&view->out, (double)ranking->total_ns);
    skopa_buffer_add_text(&view->out, ")\n");
}

static bool add_kernel(struct view *view, const struct work_total *total, size_t figures,
                       skopa_error *error)
{
    struct cell cells[ALL_FIGURES + 1] = {
        [CALLS] = cell_unsigned(total->count),
        [TOTAL] = cell_unsigned(total->total_ns),
        [SHARE] = cell_share(total->total_ns, view->gpu.kernels.total_ns),
        [MEAN] = cell_unsigned(total->whole_ns / total->count),
        [MIN] = cell_unsigned(total->least),
        [MAX] = cell_unsigned(total->most)};
    cells[figures] = cell_text(total->name);
    return view->renderer.sink.row(&view->renderer.sink, cells, error);
}

static bool add_kernels(struct view *view, size_t figures, size_t limit, skopa_error *error)
{
    const struct work_ranking *kernels = &view->gpu.kernels;
    if (kernels->count == 0)
        return true;
    struct column columns[ALL_FIGURES + 1] = {
        [CALLS] = {"calls", CELL_UNSIGNED, "count"}, [TOTAL] = {"total", CELL_UNSIGNED, "ns"},
        [SHARE] = {"share", CELL_REAL, "share"},     [MEAN] = {"mean", CELL_UNSIGNED, "ns"},
        [MIN] = {"min", CELL_UNSIGNED, "ns"},        [MAX] = {"max", CELL_UNSIGNED, "ns"}};
    columns[figures] = (struct column){"kernel", CELL_TEXT, NULL};
    struct table table = {.name = "kernels", .columns = columns, .column_count = figures + 1};
    struct table_sink *sink = &view->renderer.sink;
    add_heading(view, "GPU kernels", kernels, "dispatch", "dispatches");
    view->renderer.optional = TABLE_OPTIONAL("min", "max", "mean");
    view->renderer.wanted_last = NAME_WIDTH;
    bool good = sink->begin(sink, &table, error);
    for (size_t i = 0; good && i < kernels->list.count && i < limit; i++)
        good = add_kernel(view, &kernels->list.items[i], figures, error);
    good = good && sink->end(sink, error);
    view_add_rest(view, kernels->list.count, limit,
                  figures == ALL_FIGURES ? "--limit 0" : "skopa report RUN --view kernels");
    return good;
}

static bool add_copies(struct view *view, skopa_error *error)
{
    static const struct column columns[] = {{"count", CELL_UNSIGNED, "count"},
                                            {"total", CELL_UNSIGNED, "ns"},
                                            {"size", CELL_UNSIGNED, "bytes"},
                                            {"bandwidth", CELL_REAL, "bytes/s"},
                                            {"direction", CELL_TEXT, NULL}};
    static const struct table table = TABLE("copies", columns);
    const struct work_ranking *copies = &view->gpu.copies;
    struct table_sink *sink = &view->renderer.sink;
    if (copies->count == 0)
        return true;
    add_heading(view, "Memory copies", copies, "copy", "copies");
    view->renderer.optional = TABLE_OPTIONAL("size");
    bool good = sink->begin(sink, &table, error);
    for (size_t i = 0; good && i < copies->list.count; i++) {
        const struct work_total *total = &copies->list.items[i];
        const struct cell cells[] = {cell_unsigned(total->count), cell_unsigned(total->total_ns),
                                     cell_optional(total->bytes), work_total_bandwidth(total),
                                     cell_text(total->name)};
        good = sink->row(sink, cells, error);
    }
    return good && sink->end(sink, error);
}

static void add_busy_heading(struct view *view)
{
    const struct profile *profile = &view->profile;
    view_add_gap(&view->out);
    skopa_buffer_printf(&view->out, "GPU use over %s%s%s\n",
                        facts_selection(profile->catalog) ? "the selected time"
                        : profile->window.is_set          ? "this part of the run"
                                                          : "the whole run",
                        gpu_doubts_exist(profile) ? " (lower bounds)" : "",
                        profile->is_job ? ", the longest idle first" : "");
}

/* On a shared node, most GPUs are those of other jobs: they get a line, and no rows. */
static bool add_busy(struct view *view, skopa_error *error)
{
    const struct gpu_timeline *timeline = &view->gpu.timeline;
    size_t unused = 0;
    bool is_shared = false;
    for (size_t i = 0; i < timeline->devices.count; i++) {
        unused += !timeline->devices.items[i].has_work;
        is_shared |= timeline->devices.items[i].users > 1;
    }
    if (unused == timeline->devices.count)
        return true;
    const struct heading choice[] = {{"rank", "rank"},
                                     {"device", "GPU"},
                                     {"ranks", is_shared ? "ranks on it" : NULL},
                                     {"share", "busy"},
                                     {"observed_ns", "of"},
                                     {"kernel_ns", "kernels"},
                                     {"copy_ns", "copies"},
                                     {"span_share", "busy from first work to last"},
                                     {"host", "host"},
                                     {"name", "name"},
                                     {NULL, NULL}};
    struct excerpt excerpt = excerpt_make(choice, &view->renderer.sink);
    size_t limit = view->profile.is_job ? view_limit(view, USUAL_GPUS_OF_JOB) : SIZE_MAX;
    add_busy_heading(view);
    view->renderer.optional = TABLE_OPTIONAL("busy from first work to last", "copies", "kernels");
    bool good = gpu_write_used(&view->gpu, limit, &excerpt.sink, error);
    view_add_rest(view, timeline->devices.count - unused, limit, "--view kernels --limit 0");
    if (unused > 0)
        skopa_buffer_printf(&view->out, "%*s%zu more %s no work in this profile\n", VIEW_INDENT, "",
                            unused, unused == 1 ? "GPU has" : "GPUs have");
    return good;
}

bool view_add_gpu(struct view *view, size_t limit, skopa_error *error)
{
    return add_kernels(view, BRIEF_FIGURES, limit, error) && add_busy(view, error);
}

static bool add_json(struct view *view, size_t limit, skopa_error *error)
{
    static const struct {
        const char *name;
        gpu_table_writer *write;
    } members[] = {{"kernel_totals", gpu_write_kernel_totals},
                   {"copy_totals", gpu_write_copy_totals},
                   {"gpu_busy", gpu_write_busy},
                   {"gpu_gaps", gpu_write_gaps},
                   {"gpu_gap_activity", gpu_write_gap_activity}};
    bool good = true;
    for (size_t i = 0; good && i < SKOPA_COUNT_OF(members); i++)
        good = members[i].write(&view->gpu, limit, view_add_member(view, members[i].name), error);
    skopa_buffer_add_text(&view->out, "}\n");
    return good;
}

bool view_kernels(struct view *view, skopa_error *error)
{
    size_t limit = view_limit(view, USUAL_KERNELS);
    bool good = view_gather_gpu(view, GPU_GAPS, error);
    if (view->options.format == TABLE_CSV) {
        good = good && gpu_write_kernel_totals(&view->gpu, limit, &view->renderer.sink, error);
    } else if (view->options.format == TABLE_JSON) {
        good = good && add_json(view, limit, error);
    } else {
        view_add_no_kernels(view);
        good = good && add_kernels(view, ALL_FIGURES, limit, error) && add_copies(view, error) &&
               add_busy(view, error);
        view_add_gpu_gaps(view, limit == SIZE_MAX);
    }
    view_add_findings(view, FINDING_NO_KERNELS);
    return good;
}
