/* Recognising published schemas. */
#include "published.h"

#include "compare.h"

#include <stdbool.h>
#include <string.h>

const skopa_schema *published_schema(enum published kind)
{
    static const skopa_schema *(*const schemas[PUBLISHED_NONE])(void) = {
        [PUBLISHED_SAMPLES] = skopa_schema_samples,
        [PUBLISHED_CPU_TIME] = skopa_schema_cpu_time,
        [PUBLISHED_COUNTER_EVENTS] = skopa_schema_counter_events,
        [PUBLISHED_COUNTER_READINGS] = skopa_schema_counter_readings,
        [PUBLISHED_COUNTER_GROUPS] = skopa_schema_counter_groups,
        [PUBLISHED_COUNTER_SLICES] = skopa_schema_counter_slices,
        [PUBLISHED_COUNTER_SAMPLES] = skopa_schema_counter_samples,
        [PUBLISHED_METRIC_FORMULAS] = skopa_schema_metric_formulas,
        [PUBLISHED_SELECTION] = skopa_schema_selection,
        [PUBLISHED_LOSSES] = skopa_schema_losses,
        [PUBLISHED_OMISSIONS] = skopa_schema_omissions,
        [PUBLISHED_REGIONS] = skopa_schema_regions,
        [PUBLISHED_MARKS] = skopa_schema_marks,
        [PUBLISHED_MARK_COUNTERS] = skopa_schema_mark_counters,
        [PUBLISHED_THREAD_STATES] = skopa_schema_thread_states,
        [PUBLISHED_WAITS] = skopa_schema_waits,
        [PUBLISHED_PROCESS_MEMORY] = skopa_schema_process_memory,
        [PUBLISHED_PROCESS_IO] = skopa_schema_process_io,
        [PUBLISHED_GPU_DEVICES] = skopa_schema_gpu_devices,
        [PUBLISHED_KERNELS] = skopa_schema_kernels,
        [PUBLISHED_MEMORY_COPIES] = skopa_schema_memory_copies,
        [PUBLISHED_GPU_LAUNCHES] = skopa_schema_gpu_launches,
        [PUBLISHED_GPU_CALLS] = skopa_schema_gpu_calls,
        [PUBLISHED_GPU_ALLOCATIONS] = skopa_schema_gpu_allocations,
        [PUBLISHED_GPU_MEMORY] = skopa_schema_gpu_memory,
        [PUBLISHED_GPU_TELEMETRY] = skopa_schema_gpu_telemetry,
        [PUBLISHED_GPU_SAMPLING] = skopa_schema_gpu_sampling,
        [PUBLISHED_GPU_SAMPLES] = skopa_schema_gpu_samples,
        [PUBLISHED_GPU_COUNTER_EVENTS] = skopa_schema_gpu_counter_events,
        [PUBLISHED_GPU_COUNTER_READINGS] = skopa_schema_gpu_counter_readings};
    return schemas[kind]();
}

static bool is_same_field(const skopa_field *one, const skopa_field *other)
{
    return strcmp(one->name, other->name) == 0 && one->type == other->type &&
           one->role == other->role && one->flags == other->flags &&
           compare_text(one->unit, other->unit) == 0;
}

static bool extends(const skopa_schema *schema, const skopa_schema *base)
{
    bool same = strcmp(schema->name, base->name) == 0 && schema->shape == base->shape &&
                schema->field_count >= base->field_count;
    for (uint32_t i = 0; same && i < base->field_count; i++)
        same = is_same_field(skopa_schema_field(schema, i), skopa_schema_field(base, i));
    return same;
}

enum published published_identify(const skopa_schema *schema)
{
    enum published kind = 0;
    while (kind < PUBLISHED_NONE && !extends(schema, published_schema(kind)))
        kind++;
    return kind;
}
