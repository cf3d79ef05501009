/* Only one process's dispatches are sure not to overlap, so each further one has graphs of its own.
 */
#include "gpu_counters.h"

#include <gpu/gpu_doubts.h>

#include <inttypes.h>
#include <math.h>

void gpu_counters_init(struct gpu_counters *gpu, struct counters *counters)
{
    *gpu = (struct gpu_counters){.counters = counters,
                                 .readings = gpu_readings_make(counters->trace->catalog),
                                 .first_pids.value_size = sizeof(uint64_t)};
}

void gpu_counters_begin_rank(struct gpu_counters *gpu)
{
    bool has_values = gpu->has_values;
    gpu_counters_free(gpu);
    gpu_counters_init(gpu, gpu->counters);
    gpu->has_values = has_values;
}

void gpu_counters_free(struct gpu_counters *gpu)
{
    gpu_readings_free(&gpu->readings);
    skopa_map_free(&gpu->first_pids);
}

static bool draw(void *context, const struct gpu_value *value, skopa_error *error)
{
    struct gpu_counters *gpu = context;
    const struct gpu_event *event = value->event;
    const skopa_value *values = skopa_record_values(value->reading);
    uint64_t pid = values[SKOPA_GPU_READING_PID].u;
    bool added;
    uint64_t *first = skopa_map_put(&gpu->first_pids, &event->device, sizeof event->device, &added);
    if (!first)
        return skopa_fail_memory(error);
    if (added)
        *first = pid;
    gpu->has_values = true;
    if (!isfinite(value->value))
        return true;
    skopa_buffer name = {0};
    skopa_buffer_add_text(&name, event->definition.name);
    if (pid != *first)
        skopa_buffer_printf(&name, " of process %" PRIu64, pid);
    counters_plot_pulse(gpu->counters, value->reading->track,
                        trace_text(gpu->counters->trace, &name),
                        &(struct point){value->reading->time, values[SKOPA_GPU_READING_DURATION].u,
                                        event->definition.unit, value->value});
    skopa_buffer_free(&name);
    return true;
}

void gpu_counters_add(struct gpu_counters *gpu, enum published kind, const skopa_record *record)
{
    skopa_error error;
    if (!gpu_readings_add(&gpu->readings, kind, record, draw, gpu, &error))
        (void)trace_had_memory(gpu->counters->trace, false);
}

void gpu_counters_finish(const struct gpu_counters *gpu, struct run *run)
{
    if (gpu->has_values)
        run_add_notice(run, &(skopa_notice){"", GPU_SERIALISED, GPU_SERIALISED_REMEDY, ""});
}
