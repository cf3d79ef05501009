/* Handing each record to the part of the profile that adds it up. */
#include "profile.h"

#include "compare.h"
#include "counters/job_counts.h"
#include "ranks/jobs.h"
#include "table/number.h"

#define PREFETCH_DISTANCE 8 /* in records */

struct profile profile_make(const skopa_catalog *catalog)
{
    struct profile profile = profile_make_of_rank(catalog);
    profile.is_job = jobs_is_job(catalog);
    return profile;
}

struct profile profile_make_of_rank(const skopa_catalog *catalog)
{
    return (struct profile){.catalog = catalog,
                            .window = facts_window(catalog),
                            .widening = facts_widening(catalog),
                            .events = counted_events_make(catalog),
                            .slices = slices_make(catalog),
                            .definitions = definitions_make(catalog),
                            .function_counts = function_counts_make(catalog),
                            .regions = regions_make(catalog),
                            .threads = thread_times_make(catalog),
                            .ranks = rank_times_make(catalog),
                            .gpu_samples = gpu_samples_make(),
                            .gpu = gpu_totals_make(catalog),
                            .gpu_counts = gpu_counts_make(catalog),
                            .omissions.value_size = sizeof(struct omission),
                            .losses.value_size = sizeof(struct loss)};
}

void profile_free(struct profile *profile)
{
    SKOPA_ARRAY_FREE(&profile->stacks);
    SKOPA_ARRAY_FREE(&profile->kinds);
    counted_events_free(&profile->events);
    job_counts_destroy(profile->job_counts);
    slices_free(&profile->slices);
    definitions_free(&profile->definitions);
    function_counts_free(&profile->function_counts);
    regions_free(&profile->regions);
    thread_times_free(&profile->threads);
    rank_times_free(&profile->ranks);
    gpu_samples_free(&profile->gpu_samples);
    gpu_totals_free(&profile->gpu);
    gpu_counts_free(&profile->gpu_counts);
    skopa_map_free(&profile->losses);
    skopa_map_free(&profile->omissions);
}

static bool add_sample(struct profile *profile, const skopa_value *values)
{
    struct tally *tally = SKOPA_ARRAY_REACH(&profile->stacks, values[SKOPA_SAMPLE_STACK].u);
    if (!tally)
        return false;
    tally_add(tally, values[SKOPA_SAMPLE_WEIGHT].u);
    tally_add(&profile->samples, values[SKOPA_SAMPLE_WEIGHT].u);
    return true;
}

static void add_cpu_time(struct profile *profile, uint64_t time, const skopa_value *values)
{
    uint64_t duration = values[SKOPA_CPU_TIME_DURATION].u;
    uint64_t unselected = values[SKOPA_CPU_TIME_UNSELECTED].u;
    uint64_t used = window_part(&profile->window, time, duration, values[SKOPA_CPU_TIME_USED].u);
    profile->cpu_time = number_sum(profile->cpu_time, selected_part(duration, unselected, used));
    profile->cpu_time_doubt = number_sum(profile->cpu_time_doubt, unselected ? used : 0);
    profile->has_cpu_time = true;
}

static bool add_to_rank(struct profile *profile, const skopa_record *record)
{
    if (!profile->is_job)
        return true;
    if (!profile->job_counts)
        profile->job_counts = job_counts_create(profile->catalog);
    return profile->job_counts && job_counts_add(profile->job_counts, record);
}

static bool add_selection(struct profile *profile, const skopa_record *record)
{
    const skopa_value *values = skopa_record_values(record);
    uint64_t duration = values[SKOPA_SELECTION_DURATION].u;
    uint64_t part = window_part(&profile->window, record->time, duration, duration);
    if (!add_to_rank(profile, record))
        return false;
    profile->selected = profile->is_job ? job_counts_selected(profile->job_counts)
                                        : number_sum(profile->selected, part);
    return true;
}

static bool add_loss(struct profile *profile, const skopa_record *record)
{
    const skopa_value *values = skopa_record_values(record);
    uint32_t rank = profile->is_job ? jobs_rank_of(profile->catalog, record->track) : 0;
    const skopa_catalog *catalog = profile->catalog;
    skopa_string_id key[] = {(skopa_string_id)values[SKOPA_LOSS_SOURCE].u,
                             (skopa_string_id)values[SKOPA_LOSS_REASON].u,
                             (skopa_string_id)values[SKOPA_LOSS_SUBJECT].u};
    struct loss *loss = skopa_map_put(&profile->losses, key, sizeof key, NULL);
    if (loss)
        *loss = (struct loss){
            catalog->string(catalog, key[0]),   catalog->string(catalog, key[1]),
            catalog->string(catalog, key[2]),   number_sum(loss->count, values[SKOPA_LOSS_COUNT].u),
            loss->ranks + (rank != loss->rank), rank};
    return loss != NULL;
}

static bool add_omission(struct profile *profile, const skopa_value *values)
{
    const skopa_value key[] = {values[SKOPA_OMISSION_SUBJECT], values[SKOPA_OMISSION_CAUSE]};
    const char *cause = definitions_text(profile->catalog, key[1]);
    struct omission *omission = skopa_map_put(&profile->omissions, key, sizeof key, NULL);
    if (omission)
        *omission = (struct omission){definitions_text(profile->catalog, key[0]),
                                      cause ? cause : "a collector left some out"};
    return omission != NULL;
}

bool profile_add(struct profile *profile, const skopa_record *record)
{
    enum published kind;
    if (!published_recall(&profile->kinds, profile->catalog, record->schema, &kind))
        return false;
    switch (kind) {
    case PUBLISHED_SAMPLES:
        return add_sample(profile, skopa_record_values(record)) &&
               thread_times_add(&profile->threads, PUBLISHED_SAMPLES, record);
    case PUBLISHED_CPU_TIME:
        add_cpu_time(profile, record->time, skopa_record_values(record));
        break;
    case PUBLISHED_COUNTER_EVENTS:
        return counted_events_declare(&profile->events, record) && add_to_rank(profile, record);
    case PUBLISHED_COUNTER_READINGS:
        return counted_events_add_reading(&profile->events, record) && add_to_rank(profile, record);
    case PUBLISHED_COUNTER_GROUPS:
        return definitions_add_member(&profile->definitions, record) &&
               counted_events_add_member(&profile->events, record) && add_to_rank(profile, record);
    case PUBLISHED_COUNTER_SLICES:
        return profile->is_job ? add_to_rank(profile, record)
                               : slices_add(&profile->slices, record);
    case PUBLISHED_COUNTER_SAMPLES:
        return function_counts_add(&profile->function_counts, record);
    case PUBLISHED_METRIC_FORMULAS:
        return definitions_add_metric(&profile->definitions, record) &&
               add_to_rank(profile, record);
    case PUBLISHED_LOSSES:
        return add_loss(profile, record) && add_to_rank(profile, record);
    case PUBLISHED_OMISSIONS:
        return add_omission(profile, skopa_record_values(record));
    case PUBLISHED_SELECTION:
        return add_selection(profile, record);
    case PUBLISHED_REGIONS:
        return profile->ignores_regions || regions_add(&profile->regions, record);
    case PUBLISHED_THREAD_STATES:
    case PUBLISHED_WAITS:
    case PUBLISHED_PROCESS_MEMORY:
    case PUBLISHED_PROCESS_IO:
        return thread_times_add(&profile->threads, kind, record);
    case PUBLISHED_GPU_SAMPLING:
        return gpu_samples_add_method(&profile->gpu_samples, record);
    case PUBLISHED_GPU_SAMPLES:
        return gpu_samples_add(&profile->gpu_samples, record);
    case PUBLISHED_GPU_DEVICES:
        return gpu_totals_add_device(&profile->gpu, record) &&
               gpu_counts_add(&profile->gpu_counts, PUBLISHED_GPU_DEVICES, record);
    case PUBLISHED_KERNELS:
        return gpu_totals_add_kernel(&profile->gpu, record) &&
               gpu_counts_add(&profile->gpu_counts, PUBLISHED_KERNELS, record);
    case PUBLISHED_GPU_COUNTER_EVENTS:
    case PUBLISHED_GPU_COUNTER_READINGS:
        return gpu_counts_add(&profile->gpu_counts, kind, record);
    case PUBLISHED_MEMORY_COPIES:
        return gpu_totals_add_copy(&profile->gpu, record);
    case PUBLISHED_GPU_LAUNCHES:
    case PUBLISHED_GPU_CALLS:
    case PUBLISHED_GPU_ALLOCATIONS:
    case PUBLISHED_GPU_MEMORY:
    case PUBLISHED_GPU_TELEMETRY:
    case PUBLISHED_MARKS:
    case PUBLISHED_MARK_COUNTERS:
    case PUBLISHED_NONE:
        break;
    }
    return true;
}

/* A job has more stacks than a cache holds, and each of these tables is looked up by stack. GCC
 * drops a call to a function that only prefetches, unless it is inlined first. */
__attribute__((always_inline)) static inline void prefetch_sample(const struct profile *profile,
                                                                  const skopa_record *record)
{
    if (profile_kind(profile, record->schema) != PUBLISHED_SAMPLES)
        return;
    uint64_t stack = skopa_record_values(record)[SKOPA_SAMPLE_STACK].u;
    if (stack < profile->stacks.count)
        __builtin_prefetch(&profile->stacks.items[stack]);
    if (stack < profile->threads.runtimes.stacks.count)
        __builtin_prefetch(&profile->threads.runtimes.stacks.items[stack]);
    if (stack < profile->ranks.stacks.count)
        __builtin_prefetch(&profile->ranks.stacks.items[stack]);
}

bool profile_consume(struct profile *profile, const skopa_batch *batch, skopa_error *error)
{
    for (uint32_t i = 0; i < batch->count; i++) {
        const skopa_record *record = batch->records[i];
        if (i + PREFETCH_DISTANCE < batch->count)
            prefetch_sample(profile, batch->records[i + PREFETCH_DISTANCE]);
        if (!profile_add(profile, record) ||
            (profile->is_job && !rank_times_add(&profile->ranks, &profile->threads.runtimes,
                                                profile_kind(profile, record->schema), record)))
            return skopa_fail_memory(error);
    }
    return true;
}

enum published profile_kind(const struct profile *profile, skopa_schema_id schema)
{
    uint8_t kind = schema < profile->kinds.count ? profile->kinds.items[schema] : 0;
    return kind ? (enum published)(kind - 1) : PUBLISHED_NONE;
}

bool loss_is_about(const struct loss *loss, const char *subject)
{
    return compare_text(loss->subject, subject) == 0;
}

uint64_t profile_lost(const struct profile *profile, const char *subject)
{
    uint64_t count = 0;
    for (uint32_t id = 1; id <= skopa_map_count(&profile->losses); id++) {
        const struct loss *loss = skopa_map_value(&profile->losses, id);
        if (loss_is_about(loss, subject))
            count = number_sum(count, loss->count);
    }
    return count;
}

uint64_t profile_may_have_lost(const struct profile *profile, const char *subject)
{
    return number_sum(profile_lost(profile, subject), profile_lost(profile, ""));
}

struct core_slices profile_slices(const struct profile *profile, const char *core)
{
    return (struct core_slices){&profile->slices, &profile->definitions, core, profile->selected,
                                profile_may_have_lost(profile, SKOPA_SUBJECT_COUNTERS)};
}

bool profile_has_samples_of(const struct profile *profile, uint32_t rank_id)
{
    const struct rank_times *times = &profile->ranks;
    if (rank_id == 0 || times->is_out_of_order)
        return profile->samples.count > 0;
    return rank_id < times->ranks.count && times->ranks.items[rank_id].samples > 0;
}

uint64_t profile_count_stacks(const struct profile *profile, enum skopa_stack_status status)
{
    uint64_t count = 0;
    for (skopa_stack_id id = 0; id < profile->stacks.count; id++) {
        const skopa_stack *stack = profile->catalog->stack(profile->catalog, id);
        if ((stack ? stack->status : SKOPA_STACK_CUT) == status)
            count += profile->stacks.items[id].count;
    }
    return count;
}
