/* Strings and tracks are looked up before a record is added, since its values are valid only until
 * the next call to the stream. */
#include "records.h"

static bool find_origin(struct places *places, const struct origin *sent, skopa_gpu_origin *origin)
{
    const struct place_thread *thread = places_thread(places, sent->tid);
    if (thread)
        *origin =
            (skopa_gpu_origin){.time = sent->time,
                               .correlation = sent->correlation,
                               .stream = sent->stream ? sent->stream - 1 : SKOPA_MISSING_UNSIGNED,
                               .pid = places->source->pid,
                               .tid = thread->tid,
                               .thread = thread->track,
                               .region = sent->region,
                               .callers = sent->stack};
    return thread != NULL;
}

static void fill_shape(skopa_value *values, const struct dispatch_message *dispatch,
                       const struct place_kernel *kernel)
{
    values[SKOPA_KERNEL_QUEUE].u = dispatch->queue_id;
    values[SKOPA_KERNEL_ID].u = dispatch->kernel_id;
    for (int axis = 0; axis < 3; axis++) {
        values[SKOPA_KERNEL_GRID + axis].u = dispatch->grid[axis];
        values[SKOPA_KERNEL_WORKGROUP + axis].u = dispatch->workgroup[axis];
    }
    values[SKOPA_KERNEL_LDS].u = dispatch->lds_size;
    values[SKOPA_KERNEL_SCRATCH].u = dispatch->scratch_size;
    values[SKOPA_KERNEL_VGPRS].u = kernel->vgprs;
    values[SKOPA_KERNEL_ACCUM_VGPRS].u = kernel->accum_vgprs;
    values[SKOPA_KERNEL_SGPRS].u = kernel->sgprs;
}

bool records_write_dispatch(struct places *places, const struct dispatch_message *dispatch)
{
    const struct place_agent *agent = places_agent(places, dispatch->agent);
    const struct place_kernel *kernel = places_kernel(places, dispatch->kernel);
    skopa_gpu_origin origin;
    if (!agent || !agent->place.track || !kernel || dispatch->end < dispatch->start ||
        !find_origin(places, &dispatch->origin, &origin))
        return false;
    const skopa_gpu_kernel run = {.start = dispatch->start,
                                  .end = dispatch->end,
                                  .device = agent->place.device,
                                  .dispatch = dispatch->dispatch_id,
                                  .queue = places_queue(places, agent, dispatch->queue_id),
                                  .name = kernel->name,
                                  .symbol = kernel->symbol};
    skopa_value *values = skopa_gpu_add_kernel(places->writer, &origin, &run);
    if (values)
        fill_shape(values, dispatch, kernel);
    return true;
}

bool records_write_copy(struct places *places, const struct copy_message *copy)
{
    const struct place_agent *source = places_agent(places, copy->source);
    const struct place_agent *target = places_agent(places, copy->target);
    skopa_gpu_origin origin;
    if (!source || !target || copy->end < copy->start ||
        !find_origin(places, &copy->origin, &origin))
        return false;
    skopa_gpu_add_copy(places->writer, &origin,
                       &(skopa_gpu_copy){copy->start, copy->end, copy->size, source->place,
                                         target->place, copy->is_timed_by_host});
    return true;
}

static void write_level(const struct places *places, struct place_agent *agent, uint64_t time,
                        uint64_t bytes)
{
    if (!agent->place.track || bytes == agent->memory_in_use)
        return;
    agent->memory_in_use = bytes;
    skopa_gpu_add_memory(places->writer, places->source->pid, &agent->place, time, bytes);
}

bool records_write_memory(struct places *places, const struct memory_message *memory)
{
    struct place_agent *agent = places_agent(places, memory->agent);
    skopa_gpu_origin origin;
    if (!agent || !find_origin(places, &memory->origin, &origin))
        return false;
    write_level(places, agent, origin.time, memory->in_use);
    if (memory->flags & MEMORY_SELECTED)
        skopa_gpu_add_allocation(places->writer, &origin, memory->flags & MEMORY_FREED,
                                 agent->place.device, memory->address, memory->size);
    return true;
}

bool records_write_call(struct places *places, const struct call_message *call)
{
    static const char *const kinds[] = {[CALL_LAUNCH] = SKOPA_CALL_KIND_LAUNCH,
                                        [CALL_GRAPH] = SKOPA_CALL_KIND_GRAPH,
                                        [CALL_COPY] = SKOPA_CALL_KIND_COPY,
                                        [CALL_ALLOCATION] = SKOPA_CALL_KIND_ALLOCATION,
                                        [CALL_SYNCHRONIZATION] = SKOPA_CALL_KIND_SYNCHRONIZATION};
    const struct origin sent = {
        .time = call->start, .correlation = call->correlation, .tid = call->tid};
    skopa_gpu_origin origin;
    if (call->kind >= SKOPA_COUNT_OF(kinds) || call->end < call->start ||
        !find_origin(places, &sent, &origin))
        return false;
    skopa_gpu_add_call(places->writer, &origin, call->end, call->name, "hip", kinds[call->kind]);
    return true;
}

void records_write_exit(struct places *places, uint64_t time)
{
    for (uint32_t id = 1; id <= skopa_map_count(&places->agents); id++)
        write_level(places, skopa_map_value(&places->agents, id), time, 0);
}
