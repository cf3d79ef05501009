/* The part of the view `kernels` that tells what the CPU did while a GPU was idle. */
#include "view.h"

#include "ranks/jobs.h"
#include "table/number.h"

#define GAPS_OF_ONE_GPU 5
#define GAPS_OF_SEVERAL 3
#define USUAL_GPUS_OF_JOB 4
#define USUAL_ACTIVITIES 3
#define DETAIL_INDENT (2 * VIEW_INDENT)
#define LABEL_WIDTH 10

/* A line of `label`, then `time` unless it is 0, then `joint`, then `name`, which is shortened to
 * fit. */
static void add_detail(struct view *view, const char *label, uint64_t time, const char *joint,
                       const char *name)
{
    skopa_buffer *out = &view->out;
    size_t start = out->size;
    skopa_buffer_printf(out, "%*s%-*s", DETAIL_INDENT, "", LABEL_WIDTH, label);
    if (time > 0)
        number_add_duration(out, (double)time);
    skopa_buffer_add_text(out, joint);
    view_add_name(out, name, view->width, out->size - start);
    skopa_buffer_add_char(out, '\n');
}

static void add_activities(struct view *view, const struct gap_story *story,
                           enum activity_kind kind, const char *label)
{
    for (size_t i = 0; i < story->activities[kind].count && i < USUAL_ACTIVITIES; i++) {
        const struct gap_activity *activity = &story->activities[kind].items[i];
        add_detail(view, i == 0 ? label : "", activity->tally.weight, " in ", activity->name);
    }
}

static void add_samples(struct view *view, const struct gap_story *story)
{
    const struct gap_activity *hottest = story->activities[ACTIVITY_FUNCTION].items;
    uint64_t sampled = story->activities[ACTIVITY_FUNCTION].ns;
    if (view->profile.samples.count == 0)
        add_detail(view, "CPU", 0, "", "not sampled");
    else if (!hottest)
        add_detail(view, "CPU", 0, "no sample: asleep, in a system call, or too brief to sample",
                   "");
    else if (story->enclosure && story->enclosure != hottest->name)
        add_detail(view, "CPU", sampled, " sampled, mostly inside ", story->enclosure);
    else
        add_detail(view, "CPU", sampled, " sampled", "");
    add_activities(view, story, ACTIVITY_FUNCTION, "");
}

static void add_story(struct view *view, const struct gap_story *story)
{
    const struct gpu_gap *gap = story->gap;
    skopa_buffer_printf(&view->out, "%*s", VIEW_INDENT, "");
    number_add_duration(&view->out, (double)interval_length(gap->time));
    skopa_buffer_add_text(&view->out, " from ");
    number_add_duration(&view->out, (double)gap->time.from);
    skopa_buffer_add_char(&view->out, '\n');
    add_detail(view, "previous", 0, "", gap->before ? gap->before : "[start]");
    add_detail(view, "next", 0, "", gap->after ? gap->after : "[end]");
    if (story->region)
        add_detail(view, "region", 0, "", story->region);
    add_activities(view, story, ACTIVITY_CALL, "GPU calls");
    add_samples(view, story);
}

void view_add_gpu_gaps(struct view *view, bool shows_all)
{
    const struct gap_story *stories = view->gpu.gaps.list.items;
    size_t count = view->gpu.gaps.list.count;
    if (count == 0)
        return;
    uint64_t most = shows_all                                      ? GPU_GAPS_KEPT
                    : stories[0].usage == stories[count - 1].usage ? GAPS_OF_ONE_GPU
                                                                   : GAPS_OF_SEVERAL;
    size_t most_gpus = view->profile.is_job && !shows_all ? USUAL_GPUS_OF_JOB : SIZE_MAX;
    for (size_t i = 0, gpus = 0; i < count; i++) {
        const struct gpu_device *device = stories[i].usage->device;
        if (gap_story_rank(&stories[i]) == 1) {
            if (gpus++ == most_gpus) {
                skopa_buffer_add_text(&view->out, "\nThose are the idlest GPUs. For another's "
                                                  "gaps, name its rank with --ranks.\n");
                return;
            }
            skopa_buffer_printf(&view->out, "\nLongest idle gaps of GPU %llu",
                                (unsigned long long)device->number);
            jobs_add_owner(&view->out, view->profile.catalog, device->rank);
            skopa_buffer_add_char(&view->out, '\n');
        }
        if (gap_story_rank(&stories[i]) <= most)
            add_story(view, &stories[i]);
    }
}
