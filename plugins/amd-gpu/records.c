/* Strings and tracks are looked up before a record is added, since its values are valid only until
 * the next call to the stream. */
#include "records.h"

#include <skopa/gpu.h>

static uint64_t or_missing(uint64_t id)
{
    return id ? id : SKOPA_MISSING_UNSIGNED;
}

/* What a kernel and a copy have in common. */
struct launched {
    uint64_t flow;
    uint64_t pid;
    uint64_t tid;
    uint64_t region;
    uint64_t stream;
};

static bool write_launch(struct records *records, struct places *places,
                         const struct origin *origin, skopa_string_id name, uint64_t dispatch_id,
                         struct launched *launched)
{
    skopa_channel *channel = records->channel;
    const struct place_thread *thread = places_thread(places, origin->tid);
    if (!thread)
        return false;
    *launched = (struct launched){++records->last_flow, (uint64_t)places->source->pid,
                                  (uint64_t)thread->tid, channel->string(channel, origin->region),
                                  origin->stream ? origin->stream - 1 : SKOPA_MISSING_UNSIGNED};
    skopa_stack_id stack = records->stacks->stack(channel, places->source->pid, origin->stack);
    skopa_value *values =
        channel->stream->add(channel->stream, records->launches, thread->track, origin->time);
    if (values) {
        values[SKOPA_LAUNCH_STACK].u = stack;
        values[SKOPA_LAUNCH_NAME].u = name;
        values[SKOPA_LAUNCH_FLOW].u = launched->flow;
        values[SKOPA_LAUNCH_DISPATCH].u = dispatch_id;
        values[SKOPA_LAUNCH_CORRELATION].u = or_missing(origin->correlation);
    }
    return true;
}

static void fill_shape(skopa_value *values, const struct dispatch_message *dispatch,
                       const struct place_kernel *kernel)
{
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

bool records_write_dispatch(struct records *records, struct places *places,
                            const struct dispatch_message *dispatch)
{
    const struct place_agent *agent = places_agent(places, dispatch->agent);
    const struct place_kernel *kernel = places_kernel(places, dispatch->kernel);
    struct launched launched;
    if (!agent || !agent->track || !kernel || dispatch->end < dispatch->start ||
        !write_launch(records, places, &dispatch->origin, kernel->name, dispatch->dispatch_id,
                      &launched))
        return false;
    skopa_stream *stream = records->channel->stream;
    skopa_value *values = stream->add(
        stream, records->kernels, places_queue(places, agent, dispatch->queue_id), dispatch->start);
    if (!values)
        return true;
    values[SKOPA_KERNEL_NAME].u = kernel->name;
    values[SKOPA_KERNEL_DURATION].u = dispatch->end - dispatch->start;
    values[SKOPA_KERNEL_FLOW].u = launched.flow;
    values[SKOPA_KERNEL_SYMBOL].u = kernel->symbol;
    values[SKOPA_KERNEL_PID].u = launched.pid;
    values[SKOPA_KERNEL_TID].u = launched.tid;
    values[SKOPA_KERNEL_REGION].u = launched.region;
    values[SKOPA_KERNEL_DEVICE].u = agent->device;
    values[SKOPA_KERNEL_QUEUE].u = dispatch->queue_id;
    values[SKOPA_KERNEL_STREAM].u = launched.stream;
    values[SKOPA_KERNEL_DISPATCH].u = dispatch->dispatch_id;
    values[SKOPA_KERNEL_CORRELATION].u = or_missing(dispatch->origin.correlation);
    values[SKOPA_KERNEL_ID].u = dispatch->kernel_id;
    fill_shape(values, dispatch, kernel);
    return true;
}

static const char *direction(const struct place_agent *source, const struct place_agent *target)
{
    if (source->track)
        return target->track ? SKOPA_COPY_DEVICE_TO_DEVICE : SKOPA_COPY_DEVICE_TO_HOST;
    return target->track ? SKOPA_COPY_HOST_TO_DEVICE : SKOPA_COPY_HOST_TO_HOST;
}

static skopa_track_id copy_track(const struct places *places, const struct place_agent *source,
                                 const struct place_agent *target)
{
    skopa_track_id device = source->track ? source->track : target->track;
    char name[64];
    (void)snprintf(name, sizeof name, "copies %s%s", direction(source, target), places->suffix);
    return device ? skopa_stream_track(places->channel->stream, SKOPA_TRACK_GROUP, device, 0, name)
                  : places->source->track;
}

static uint64_t bandwidth(const struct copy_message *copy)
{
    uint64_t duration = copy->is_timed_by_host ? 0 : copy->end - copy->start;
    double rate = duration ? (double)copy->size * 1e9 / (double)duration : -1;
    return rate >= 0 && rate < 1e18 ? (uint64_t)rate : SKOPA_MISSING_UNSIGNED;
}

bool records_write_copy(struct records *records, struct places *places,
                        const struct copy_message *copy)
{
    skopa_stream *stream = records->channel->stream;
    const struct place_agent *source = places_agent(places, copy->source);
    const struct place_agent *target = places_agent(places, copy->target);
    if (!source || !target || copy->end < copy->start)
        return false;
    skopa_string_id name = skopa_stream_text(stream, direction(source, target));
    struct launched launched;
    if (!write_launch(records, places, &copy->origin, name, SKOPA_MISSING_UNSIGNED, &launched))
        return false;
    skopa_value *values =
        stream->add(stream, records->copies, copy_track(places, source, target), copy->start);
    if (!values)
        return true;
    values[SKOPA_COPY_NAME].u = name;
    values[SKOPA_COPY_DURATION].u = copy->end - copy->start;
    values[SKOPA_COPY_FLOW].u = launched.flow;
    values[SKOPA_COPY_SIZE].u = copy->size;
    values[SKOPA_COPY_BANDWIDTH].u = bandwidth(copy);
    values[SKOPA_COPY_PID].u = launched.pid;
    values[SKOPA_COPY_TID].u = launched.tid;
    values[SKOPA_COPY_REGION].u = launched.region;
    values[SKOPA_COPY_SOURCE_DEVICE].u = source->device;
    values[SKOPA_COPY_TARGET_DEVICE].u = target->device;
    values[SKOPA_COPY_SOURCE_AGENT].u = source->node;
    values[SKOPA_COPY_TARGET_AGENT].u = target->node;
    values[SKOPA_COPY_STREAM].u = launched.stream;
    values[SKOPA_COPY_CORRELATION].u = or_missing(copy->origin.correlation);
    return true;
}

static void write_level(const struct records *records, const struct places *places,
                        struct place_agent *agent, uint64_t time, uint64_t bytes)
{
    if (!agent->track || bytes == agent->memory_in_use)
        return;
    agent->memory_in_use = bytes;
    skopa_stream *stream = records->channel->stream;
    char text[64];
    (void)snprintf(text, sizeof text, "memory in use%s", places->suffix);
    skopa_string_id name = skopa_stream_text(stream, text);
    skopa_value *values = stream->add(stream, records->memory, agent->track, time);
    if (!values)
        return;
    values[SKOPA_MEMORY_NAME].u = name;
    values[SKOPA_MEMORY_BYTES].u = bytes;
    values[SKOPA_MEMORY_PID].u = (uint64_t)places->source->pid;
    values[SKOPA_MEMORY_DEVICE].u = agent->device;
}

bool records_write_memory(struct records *records, struct places *places,
                          const struct memory_message *memory)
{
    struct place_agent *agent = places_agent(places, memory->agent);
    const struct place_thread *thread = places_thread(places, memory->origin.tid);
    if (!agent || !thread)
        return false;
    write_level(records, places, agent, memory->origin.time, memory->in_use);
    if (!(memory->flags & MEMORY_SELECTED))
        return true;
    skopa_stream *stream = records->channel->stream;
    skopa_string_id name =
        skopa_stream_text(stream, memory->flags & MEMORY_FREED ? "free" : "allocate");
    skopa_value *values =
        stream->add(stream, records->allocations, thread->track, memory->origin.time);
    if (!values)
        return true;
    values[SKOPA_ALLOCATION_NAME].u = name;
    values[SKOPA_ALLOCATION_DEVICE].u = agent->device;
    values[SKOPA_ALLOCATION_ADDRESS].u = memory->address;
    values[SKOPA_ALLOCATION_SIZE].u = memory->size;
    values[SKOPA_ALLOCATION_CORRELATION].u = or_missing(memory->origin.correlation);
    return true;
}

bool records_write_call(struct records *records, struct places *places,
                        const struct call_message *call)
{
    static const char *const kinds[] = {[CALL_LAUNCH] = SKOPA_CALL_KIND_LAUNCH,
                                        [CALL_GRAPH] = SKOPA_CALL_KIND_GRAPH,
                                        [CALL_COPY] = SKOPA_CALL_KIND_COPY,
                                        [CALL_ALLOCATION] = SKOPA_CALL_KIND_ALLOCATION,
                                        [CALL_SYNCHRONIZATION] = SKOPA_CALL_KIND_SYNCHRONIZATION};
    const struct place_thread *thread = places_thread(places, call->tid);
    if (!thread || call->kind >= SKOPA_COUNT_OF(kinds) || call->end < call->start)
        return false;
    skopa_stream *stream = records->channel->stream;
    skopa_string_id name = records->channel->string(records->channel, call->name);
    skopa_string_id category = skopa_stream_text(stream, "hip");
    skopa_string_id kind = skopa_stream_text(stream, kinds[call->kind]);
    skopa_value *values = stream->add(stream, records->calls, thread->track, call->start);
    if (!values)
        return true;
    values[SKOPA_CALL_NAME].u = name;
    values[SKOPA_CALL_DURATION].u = call->end - call->start;
    values[SKOPA_CALL_CATEGORY].u = category;
    values[SKOPA_CALL_KIND].u = kind;
    values[SKOPA_CALL_CORRELATION].u = or_missing(call->correlation);
    return true;
}

void records_write_exit(const struct records *records, struct places *places, uint64_t time)
{
    for (uint32_t id = 1; id <= skopa_map_count(&places->agents); id++)
        write_level(records, places, skopa_map_value(&places->agents, id), time, 0);
}

bool records_open(struct records *records, const skopa_host *host, skopa_channel *channel,
                  skopa_error *error)
{
    *records = (struct records){.channel = channel,
                                .stacks = host->extension(host, SKOPA_EXT_CALLER_STACKS),
                                .last_flow = skopa_flow_base(AMD_GPU_CHANNEL)};
    return (records->kernels = host->define_schema(host, skopa_schema_kernels(), error)) &&
           (records->copies = host->define_schema(host, skopa_schema_memory_copies(), error)) &&
           (records->launches = host->define_schema(host, skopa_schema_gpu_launches(), error)) &&
           (records->calls = host->define_schema(host, skopa_schema_gpu_calls(), error)) &&
           (records->allocations =
                host->define_schema(host, skopa_schema_gpu_allocations(), error)) &&
           (records->memory = host->define_schema(host, skopa_schema_gpu_memory(), error));
}
