/* One sweep through time, which keeps for each GPU the moment until which it is busy. */
#include "gpu/gpu_timeline.h"

#include "compare.h"
#include "ranks/jobs.h"
#include "table/number.h"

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
static void idle_until(struct gpu_usage *usage, uint64_t time, const char *next)
{
    struct interval idle =
        interval_overlap((struct interval){usage->busy.until, time}, usage->observed);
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
    return compare_rising(one, other);
}

static int compare_idleness(const void *first, const void *second)
{
    const struct gpu_usage *one = first;
    const struct gpu_usage *other = second;
    if (one->has_work != other->has_work)
        return one->has_work ? -1 : 1;
    if (one->has_work && one->idle_ns != other->idle_ns)
        return one->idle_ns > other->idle_ns ? -1 : 1;
    return compare_rising(one->id, other->id);
}

/* Only until the usages are sorted. */
static struct gpu_usage *usage_of(const struct gpu_timeline *timeline,
                                  const struct gpu_device *device)
{
    uint32_t id = device ? timeline->places.items[device->id] : 0;
    return id ? &timeline->devices.items[id - 1] : NULL;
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
    const skopa_catalog *catalog = timeline->profile->catalog;
    struct gpu_usage *usage =
        usage_of(timeline, gpu_totals_device(&timeline->profile->gpu,
                                             jobs_rank_of(catalog, record->track), device));
    if (!usage)
        return;
    skopa_value id = skopa_record_values(record)[is_kernel ? SKOPA_KERNEL_NAME : SKOPA_COPY_NAME];
    const char *name = id.u ? catalog->string(catalog, (skopa_string_id)id.u) : "[no name]";
    struct interval time =
        interval_of(timeline, record, is_kernel ? SKOPA_KERNEL_DURATION : SKOPA_COPY_DURATION);
    idle_until(usage, time.from, name);
    if (!usage->has_work)
        usage->outer_idle_ns = usage->idle_ns;
    usage->has_work = true;
    usage->inner_idle_ns = usage->idle_ns - usage->outer_idle_ns;
    if (time.to >= usage->busy.until)
        usage->last = name;
    cover(&usage->busy, time);
    cover(is_kernel ? &usage->kernels : &usage->copies, time);
}

/* Ends the observed interval and begins the next, unless another rank's is still going. */
static void observe(struct gpu_usage *usage, struct interval next)
{
    if (next.from >= usage->observed.to) {
        idle_until(usage, next.from, NULL);
        usage->observed = next;
    } else if (next.to > usage->observed.to) {
        usage->observed.to = next.to;
    }
}

static void add_selection(struct gpu_timeline *timeline, const skopa_record *record)
{
    const struct profile *profile = timeline->profile;
    for (const struct gpu_device *device =
             gpu_totals_first(&profile->gpu, jobs_rank_of(profile->catalog, record->track));
         device; device = device->next) {
        struct gpu_usage *usage = usage_of(timeline, device);
        if (usage)
            observe(usage, interval_of(timeline, record, SKOPA_SELECTION_DURATION));
    }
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
            add_selection(timeline, record);
        }
    }
    return true;
}

/* The same id for the devices that are one GPU. Ranks may each call theirs 0, so the number tells
 * nothing. 0 when out of memory. */
static uint32_t identify(skopa_map *gpus, const skopa_catalog *catalog,
                         const struct gpu_device *device)
{
    const char *host = device->rank ? jobs_fact(catalog, device->rank, "host") : NULL;
    skopa_buffer key = {0};
    if (host && device->address)
        skopa_buffer_printf(&key, "%s\n%s\n%llu", host, device->address,
                            (unsigned long long)device->agent);
    else
        skopa_buffer_printf(&key, "%u", (unsigned)device->id);
    uint32_t id = key.failed ? 0 : skopa_map_intern(gpus, key.data, key.size, NULL);
    skopa_buffer_free(&key);
    return id;
}

static void observe_run(const struct gpu_timeline *timeline, struct gpu_usage *usage, uint32_t rank)
{
    const skopa_catalog *catalog = timeline->profile->catalog;
    struct interval run = {rank ? catalog->rank(catalog, rank)->start : 0, 0};
    (void)jobs_time(catalog, rank, "program_start_ns", &run.from);
    (void)jobs_time(catalog, rank, "duration_ns", &run.to);
    run = interval_overlap(run, timeline->bounds);
    if (interval_length(run) == 0 || facts_selection(catalog))
        return;
    if (interval_length(usage->observed) == 0 || run.from < usage->observed.from)
        usage->observed.from = run.from;
    if (run.to > usage->observed.to)
        usage->observed.to = run.to;
}

/* False when out of memory, here and below. */
static bool place_device(struct gpu_timeline *timeline, skopa_map *gpus,
                         const struct gpu_device *device)
{
    uint32_t id = identify(gpus, timeline->profile->catalog, device);
    struct gpu_usage *usage = id ? SKOPA_ARRAY_REACH(&timeline->devices, id - 1) : NULL;
    if (!usage || (usage->device && !device->has_work))
        return usage != NULL;
    if (!usage->device)
        *usage = (struct gpu_usage){.id = id, .device = device};
    usage->users += device->has_work;
    timeline->places.items[device->id] = id;
    observe_run(timeline, usage, device->rank);
    return true;
}

/* Those with work go first, so that a rank which only sees a GPU does not speak for it. */
static bool place_devices(struct gpu_timeline *timeline)
{
    const skopa_map *devices = &timeline->profile->gpu.devices;
    skopa_map gpus = {0};
    bool good = SKOPA_ARRAY_REACH(&timeline->places, skopa_map_count(devices)) != NULL;
    for (int has_work = 1; has_work >= 0; has_work--) {
        for (uint32_t id = 1; good && id <= skopa_map_count(devices); id++) {
            const struct gpu_device *device = skopa_map_value(devices, id);
            good = device->has_work != has_work || place_device(timeline, &gpus, device);
        }
    }
    skopa_map_free(&gpus);
    return good;
}

bool gpu_timeline_build(struct gpu_timeline *timeline, const struct profile *profile,
                        const struct rereader *rereader, skopa_error *error)
{
    *timeline = (struct gpu_timeline){.profile = profile,
                                      .bounds = {profile->window.from, profile->window.to}};
    if (!place_devices(timeline))
        return skopa_fail_memory(error);
    bool must_read = timeline->devices.count > 0 &&
                     (gpu_totals_have_work(&profile->gpu) || facts_selection(profile->catalog));
    if (must_read && !rereader->read(rereader->source, rereader_gpu_work, consume, timeline, error))
        return false;
    for (size_t i = 0; i < timeline->devices.count; i++) {
        struct gpu_usage *usage = &timeline->devices.items[i];
        idle_until(usage, UINT64_MAX, NULL);
        usage->gap_count = usage->has_work ? usage->gap_count : 0;
    }
    SKOPA_ARRAY_SORT(&timeline->devices, profile->is_job ? compare_idleness : compare_devices);
    return true;
}

void gpu_timeline_free(struct gpu_timeline *timeline)
{
    SKOPA_ARRAY_FREE(&timeline->devices);
    SKOPA_ARRAY_FREE(&timeline->places);
}
