/* One sweep through time, which keeps for each GPU the moment until which it is busy. */
#include "gpu_timeline.h"

#include "number.h"

static void cover(struct coverage *coverage, struct interval time)
{
    coverage->ns +=
        interval_length(interval_overlap(time, (struct interval){coverage->until, UINT64_MAX}));
    coverage->until = time.to > coverage->until ? time.to : coverage->until;
}

static void keep_if_long(struct gpu_usage *usage, struct gpu_gap gap)
{
    size_t rank = usage->gap_count;
    for (; rank > 0 && interval_length(usage->gaps[rank - 1].time) < interval_length(gap.time);
         rank--) {
        if (rank < GPU_GAPS_KEPT)
            usage->gaps[rank] = usage->gaps[rank - 1];
    }
    if (rank < GPU_GAPS_KEPT)
        usage->gaps[rank] = gap;
    usage->gap_count += usage->gap_count < GPU_GAPS_KEPT;
}

/* Counts as idle what is observed between the GPU's last work and `time`, when `next` starts. */
static void idle_until(const struct gpu_timeline *timeline, struct gpu_usage *usage, uint64_t time,
                       const char *next)
{
    struct interval idle =
        interval_overlap((struct interval){usage->busy.until, time}, timeline->observed);
    if (interval_length(idle) == 0)
        return;
    usage->idle_ns += interval_length(idle);
    keep_if_long(usage, (struct gpu_gap){idle, idle.from == usage->busy.until ? usage->last : NULL,
                                         idle.to == time ? next : NULL});
}

static int compare_devices(const void *first, const void *second)
{
    uint64_t one = ((const struct gpu_usage *)first)->device->number;
    uint64_t other = ((const struct gpu_usage *)second)->device->number;
    return (one > other) - (one < other);
}

static struct interval interval_of(const struct gpu_timeline *timeline, const skopa_record *record,
                                   int duration_field)
{
    uint64_t end = number_sum(record->time, skopa_record_values(record)[duration_field].u);
    return interval_overlap((struct interval){record->time, end}, timeline->bounds);
}

static void add_work(struct gpu_timeline *timeline, const skopa_record *record, bool is_kernel,
                     uint64_t device)
{
    struct gpu_usage wanted = {.device = &(struct gpu_device){.number = device}};
    struct gpu_usage *usage = bsearch(&wanted, timeline->devices.items, timeline->devices.count,
                                      sizeof wanted, compare_devices);
    if (!usage)
        return;
    const skopa_catalog *catalog = timeline->profile->catalog;
    skopa_value id = skopa_record_values(record)[is_kernel ? SKOPA_KERNEL_NAME : SKOPA_COPY_NAME];
    const char *name = id.u ? catalog->string(catalog, (skopa_string_id)id.u) : "[no name]";
    struct interval time =
        interval_of(timeline, record, is_kernel ? SKOPA_KERNEL_DURATION : SKOPA_COPY_DURATION);
    idle_until(timeline, usage, time.from, name);
    if (!usage->has_work)
        usage->outer_idle_ns = usage->idle_ns;
    usage->has_work = true;
    usage->inner_idle_ns = usage->idle_ns - usage->outer_idle_ns;
    if (time.to >= usage->busy.until)
        usage->last = name;
    cover(&usage->busy, time);
    cover(is_kernel ? &usage->kernels : &usage->copies, time);
}

/* Ends the observed interval, and begins the next. */
static void observe(struct gpu_timeline *timeline, struct interval next)
{
    for (size_t i = 0; i < timeline->devices.count; i++)
        idle_until(timeline, &timeline->devices.items[i], next.from, NULL);
    timeline->observed = next;
}

static bool consume(void *context, const skopa_batch *batch, skopa_error *error)
{
    (void)error;
    struct gpu_timeline *timeline = context;
    for (uint32_t i = 0; i < batch->count; i++) {
        const skopa_record *record = batch->records[i];
        const skopa_value *values = skopa_record_values(record);
        enum published kind = profile_kind(timeline->profile, record->schema);
        if (kind == PUBLISHED_KERNELS) {
            add_work(timeline, record, true, values[SKOPA_KERNEL_DEVICE].u);
        } else if (kind == PUBLISHED_MEMORY_COPIES) {
            add_work(timeline, record, false, values[SKOPA_COPY_SOURCE_DEVICE].u);
            add_work(timeline, record, false, values[SKOPA_COPY_TARGET_DEVICE].u);
        } else if (kind == PUBLISHED_SELECTION) {
            observe(timeline, interval_of(timeline, record, SKOPA_SELECTION_DURATION));
        }
    }
    return true;
}

bool gpu_timeline_build(struct gpu_timeline *timeline, const struct profile *profile,
                        const struct rereader *rereader, skopa_error *error)
{
    const skopa_map *devices = &profile->gpu.devices;
    *timeline = (struct gpu_timeline){.profile = profile,
                                      .bounds = {profile->window.from, profile->window.to}};
    if (!SKOPA_ARRAY_RESIZE(&timeline->devices, skopa_map_count(devices)))
        return skopa_fail_memory(error);
    for (uint32_t id = 1; id <= timeline->devices.count; id++)
        timeline->devices.items[id - 1].device = skopa_map_value(devices, id);
    SKOPA_ARRAY_SORT(&timeline->devices, compare_devices);
    struct interval run = {0};
    (void)facts_number(profile->catalog, "program_start_ns", &run.from);
    (void)facts_number(profile->catalog, "duration_ns", &run.to);
    if (!facts_selection(profile->catalog))
        timeline->observed = interval_overlap(run, timeline->bounds);
    bool must_read = timeline->devices.count > 0 &&
                     (gpu_totals_have_work(&profile->gpu) || facts_selection(profile->catalog));
    if (must_read && !rereader->read(rereader->source, SKOPA_SHAPE_BIT(SKOPA_SHAPE_SLICE), consume,
                                     timeline, error))
        return false;
    for (size_t i = 0; i < timeline->devices.count; i++) {
        struct gpu_usage *usage = &timeline->devices.items[i];
        idle_until(timeline, usage, UINT64_MAX, NULL);
        usage->gap_count = usage->has_work ? usage->gap_count : 0;
    }
    return true;
}

void gpu_timeline_free(struct gpu_timeline *timeline)
{
    SKOPA_ARRAY_FREE(&timeline->devices);
}
