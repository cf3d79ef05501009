/* Holding each sample, region and call against the few gaps that were kept. */
#include "gpu/gpu_gaps.h"

#include "calls/enclosure.h"
#include "ranks/jobs.h"
#include "table/number.h"

/* A region that spans less than one such part of a gap does not explain it. */
#define LEAST_REGION_PART 10

struct key {
    uint32_t gap;
    uint32_t kind;
    skopa_string_id name;
    skopa_string_id module;
};

/* False when out of memory, here and below. */
static bool tally(struct gpu_gaps *gaps, struct key key, uint64_t weight)
{
    const skopa_catalog *catalog = gaps->profile->catalog;
    const char *unnamed = key.kind == ACTIVITY_CALL ? "[no name]" : "[no stack]";
    struct gap_activity *activity = skopa_map_put(&gaps->tallies, &key, sizeof key, NULL);
    if (activity)
        *activity = (struct gap_activity){
            key.gap,
            (enum activity_kind)key.kind,
            key.name ? catalog->string(catalog, key.name) : unnamed,
            catalog->string(catalog, key.module),
            {number_sum(activity->tally.weight, weight), activity->tally.count + 1}};
    return activity != NULL;
}

/* Python's built-in modules, such as <frozen importlib._bootstrap>, tell less than a symbol. */
static bool is_telling_python(const char *module, bool has_symbol)
{
    const char *ending = module ? strrchr(module, '.') : NULL;
    return (ending && strcmp(ending, ".py") == 0) || (!has_symbol && module && module[0] == '<');
}

/* A leaf with no symbol, called MODULE+0xSTART, tells nothing. It gives way to the Python function
 * that called into its module, or else to the innermost of that module's that has a name. */
static const skopa_frame *find_telling_frame(const skopa_catalog *catalog, const skopa_stack *stack)
{
    const skopa_frame *leaf = catalog->frame(catalog, stack->frame);
    const skopa_frame *named = NULL;
    for (; stack && named != leaf; stack = catalog->stack(catalog, stack->caller)) {
        const skopa_frame *frame = catalog->frame(catalog, stack->frame);
        if (frame->module != leaf->module) {
            if (is_telling_python(catalog->string(catalog, frame->module), named != NULL))
                named = frame;
            break;
        }
        if (!named && !strstr(catalog->string(catalog, frame->function), "+0x"))
            named = frame;
    }
    return named ? named : leaf;
}

static bool add_sample(struct gpu_gaps *gaps, uint32_t gap, const skopa_record *record)
{
    struct interval time = gaps->list.items[gap].gap->time;
    if (record->time < time.from || record->time >= time.to)
        return true;
    const skopa_catalog *catalog = gaps->profile->catalog;
    const skopa_value *values = skopa_record_values(record);
    skopa_stack_id id = (skopa_stack_id)values[SKOPA_SAMPLE_STACK].u;
    uint64_t *weight = skopa_map_put(&gaps->list.items[gap].stacks, &id, sizeof id, NULL);
    if (!weight)
        return false;
    *weight = number_sum(*weight, values[SKOPA_SAMPLE_WEIGHT].u);
    const skopa_stack *stack = catalog->stack(catalog, id);
    const skopa_frame *leaf = stack ? find_telling_frame(catalog, stack) : &(skopa_frame){0};
    return tally(gaps, (struct key){gap, ACTIVITY_FUNCTION, leaf->function, leaf->module},
                 values[SKOPA_SAMPLE_WEIGHT].u);
}

/* A missing duration is the largest, so an open region lasts for ever. */
static uint64_t overlap(const struct gap_story *story, uint64_t start, uint64_t duration)
{
    struct interval time = {start, number_sum(start, duration)};
    return interval_length(interval_overlap(time, story->gap->time));
}

static bool add_call(struct gpu_gaps *gaps, uint32_t gap, const skopa_record *record)
{
    const skopa_value *values = skopa_record_values(record);
    uint64_t within = overlap(&gaps->list.items[gap], record->time, values[SKOPA_CALL_DURATION].u);
    struct key key = {gap, ACTIVITY_CALL, (skopa_string_id)values[SKOPA_CALL_NAME].u,
                      (skopa_string_id)values[SKOPA_CALL_KIND].u};
    return within == 0 || tally(gaps, key, within);
}

static void add_region(const skopa_catalog *catalog, struct gap_story *story,
                       const skopa_record *record)
{
    const skopa_value *values = skopa_record_values(record);
    uint64_t duration = values[SKOPA_REGION_DURATION].u;
    uint64_t within = overlap(story, record->time, duration);
    uint64_t length = interval_length(story->gap->time);
    uint64_t half = length - length / 2;
    if (within < length / LEAST_REGION_PART)
        return;
    within = within < half ? within : half;
    if (within > story->region_overlap ||
        (within == story->region_overlap && within > 0 && duration < story->region_duration)) {
        story->region = catalog->string(catalog, (skopa_string_id)values[SKOPA_REGION_NAME].u);
        story->region_overlap = within;
        story->region_duration = duration;
    }
}

static bool choose_gaps(struct gpu_gaps *gaps, uint32_t rank)
{
    if (gaps->rank == rank + 1)
        return true;
    gaps->rank = rank + 1;
    gaps->own.count = 0;
    for (const struct gpu_device *device = gpu_totals_first(&gaps->profile->gpu, rank); device;
         device = device->next) {
        for (uint32_t gap = 0; gap < gaps->list.count; gap++) {
            if (gaps->list.items[gap].usage->id != gaps->timeline->places.items[device->id])
                continue;
            uint32_t *own = SKOPA_ARRAY_PUSH(&gaps->own);
            if (!own)
                return false;
            *own = gap;
        }
    }
    return true;
}

static bool add_record(struct gpu_gaps *gaps, const skopa_record *record)
{
    enum published kind = profile_kind(gaps->profile, record->schema);
    if (kind != PUBLISHED_SAMPLES && kind != PUBLISHED_GPU_CALLS && kind != PUBLISHED_REGIONS)
        return true;
    bool good = choose_gaps(gaps, jobs_rank_of(gaps->profile->catalog, record->track));
    for (size_t i = 0; good && i < gaps->own.count; i++) {
        uint32_t gap = gaps->own.items[i];
        if (kind == PUBLISHED_REGIONS)
            add_region(gaps->profile->catalog, &gaps->list.items[gap], record);
        else
            good = (kind == PUBLISHED_SAMPLES ? add_sample : add_call)(gaps, gap, record);
    }
    return good;
}

static bool consume(void *context, const skopa_batch *batch, skopa_error *error)
{
    for (uint32_t i = 0; i < batch->count; i++) {
        if (!add_record(context, batch->records[i]))
            return skopa_fail_memory(error);
    }
    return true;
}

static int compare_activities(const void *first, const void *second)
{
    const struct gap_activity *one = first;
    const struct gap_activity *other = second;
    if (one->gap != other->gap)
        return one->gap < other->gap ? -1 : 1;
    if (one->kind != other->kind)
        return one->kind < other->kind ? -1 : 1;
    if (one->tally.weight != other->tally.weight)
        return one->tally.weight > other->tally.weight ? -1 : 1;
    return strcmp(one->name, other->name);
}

static bool rank_activities(struct gpu_gaps *gaps)
{
    if (!SKOPA_ARRAY_RESIZE(&gaps->activities, skopa_map_count(&gaps->tallies)))
        return false;
    for (uint32_t id = 1; id <= gaps->activities.count; id++)
        gaps->activities.items[id - 1] =
            *(const struct gap_activity *)skopa_map_value(&gaps->tallies, id);
    SKOPA_ARRAY_SORT(&gaps->activities, compare_activities);
    for (size_t i = 0; i < gaps->activities.count; i++) {
        const struct gap_activity *activity = &gaps->activities.items[i];
        struct gap_story *story = &gaps->list.items[activity->gap];
        enum activity_kind kind = activity->kind;
        story->activities[kind].ns = number_sum(story->activities[kind].ns, activity->tally.weight);
        if (story->activities[kind].count++ == 0)
            story->activities[kind].items = activity;
    }
    return true;
}

static bool find_enclosures(struct gpu_gaps *gaps)
{
    bool good = true;
    for (size_t i = 0; good && i < gaps->list.count; i++) {
        struct gap_story *story = &gaps->list.items[i];
        good = enclosure_find(gaps->profile->catalog, &story->stacks, &story->enclosure);
    }
    return good;
}

bool gpu_gaps_build(struct gpu_gaps *gaps, const struct gpu_timeline *timeline,
                    const struct rereader *rereader, skopa_error *error)
{
    *gaps = (struct gpu_gaps){.profile = timeline->profile,
                              .timeline = timeline,
                              .tallies.value_size = sizeof(struct gap_activity)};
    size_t most = timeline->profile->is_job ? GPU_GAPS_OF_JOB : SIZE_MAX;
    for (size_t i = 0; i < timeline->devices.count && i < most; i++) {
        const struct gpu_usage *usage = &timeline->devices.items[i];
        for (size_t j = 0; j < usage->gap_count; j++) {
            struct gap_story *story = SKOPA_ARRAY_PUSH(&gaps->list);
            if (!story)
                return skopa_fail_memory(error);
            *story = (struct gap_story){
                .usage = usage, .gap = &usage->gaps[j], .stacks.value_size = sizeof(uint64_t)};
        }
    }
    if (gaps->list.count > 0 && !rereader->read(rereader->source, NULL, consume, gaps, error))
        return false;
    return (rank_activities(gaps) && find_enclosures(gaps)) || skopa_fail_memory(error);
}

void gpu_gaps_free(struct gpu_gaps *gaps)
{
    for (size_t i = 0; i < gaps->list.count; i++)
        skopa_map_free(&gaps->list.items[i].stacks);
    SKOPA_ARRAY_FREE(&gaps->list);
    SKOPA_ARRAY_FREE(&gaps->own);
    SKOPA_ARRAY_FREE(&gaps->activities);
    skopa_map_free(&gaps->tallies);
}
