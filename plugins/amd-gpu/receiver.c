/* A message is whatever the program wrote. One that makes no sense is counted as lost.
 *
 * Strings and tracks are looked up before a record is added, since its values are valid only until
 * the next call to the stream. */
#include "receiver.h"

#include <skopa/gpu.h>

#define MALFORMED "the program overwrote a record"
#define UNTIMED "the runtime gave no time for this work, or no signal to time it with"

static uint64_t or_missing(uint64_t id)
{
    return id ? id : SKOPA_MISSING_UNSIGNED;
}

static void lose(struct receiver *receiver, uint64_t time, const char *reason)
{
    skopa_stream *stream = receiver->channel->stream;
    stream->lose(stream, 1, time, time, reason);
    receiver->tally.has_losses = true;
}

/* What a kernel and a copy have in common. */
struct launched {
    uint64_t flow;
    uint64_t pid;
    uint64_t tid;
    uint64_t region;
    uint64_t stream;
};

static bool write_launch(struct receiver *receiver, struct places *places,
                         const struct origin *origin, skopa_string_id name, uint64_t dispatch_id,
                         struct launched *launched)
{
    skopa_channel *channel = receiver->channel;
    const struct place_thread *thread = places_thread(places, origin->tid);
    if (!thread)
        return false;
    *launched = (struct launched){++receiver->last_flow, (uint64_t)places->source->pid,
                                  (uint64_t)thread->tid, channel->string(channel, origin->region),
                                  origin->stream ? origin->stream - 1 : SKOPA_MISSING_UNSIGNED};
    skopa_stack_id stack = receiver->stacks->stack(channel, places->source->pid, origin->stack);
    skopa_value *values =
        channel->stream->add(channel->stream, receiver->launches, thread->track, origin->time);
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

static bool take_dispatch(struct receiver *receiver, struct places *places, const void *body)
{
    const struct dispatch_message *dispatch = body;
    if (dispatch->end == 0) {
        lose(receiver, dispatch->origin.time, UNTIMED);
        return true;
    }
    const struct place_agent *agent = places_agent(places, dispatch->agent);
    const struct place_kernel *kernel = places_kernel(places, dispatch->kernel);
    struct launched launched;
    if (!agent || !agent->track || !kernel || dispatch->end < dispatch->start ||
        !write_launch(receiver, places, &dispatch->origin, kernel->name, dispatch->dispatch_id,
                      &launched))
        return false;
    receiver->tally.has_dispatches = true;
    skopa_stream *stream = receiver->channel->stream;
    skopa_value *values =
        stream->add(stream, receiver->kernels, places_queue(places, agent, dispatch->queue_id),
                    dispatch->start);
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

static bool take_copy(struct receiver *receiver, struct places *places, const void *body)
{
    const struct copy_message *copy = body;
    if (copy->end == 0) {
        lose(receiver, copy->origin.time, UNTIMED);
        return true;
    }
    skopa_stream *stream = receiver->channel->stream;
    const struct place_agent *source = places_agent(places, copy->source);
    const struct place_agent *target = places_agent(places, copy->target);
    if (!source || !target || copy->end < copy->start)
        return false;
    skopa_string_id name = skopa_stream_text(stream, direction(source, target));
    struct launched launched;
    if (!write_launch(receiver, places, &copy->origin, name, SKOPA_MISSING_UNSIGNED, &launched))
        return false;
    skopa_value *values =
        stream->add(stream, receiver->copies, copy_track(places, source, target), copy->start);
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

static void write_level(const struct receiver *receiver, const struct places *places,
                        struct place_agent *agent, uint64_t time, uint64_t bytes)
{
    if (!agent->track || bytes == agent->memory_in_use)
        return;
    agent->memory_in_use = bytes;
    skopa_stream *stream = receiver->channel->stream;
    char text[64];
    (void)snprintf(text, sizeof text, "memory in use%s", places->suffix);
    skopa_string_id name = skopa_stream_text(stream, text);
    skopa_value *values = stream->add(stream, receiver->memory, agent->track, time);
    if (!values)
        return;
    values[SKOPA_MEMORY_NAME].u = name;
    values[SKOPA_MEMORY_BYTES].u = bytes;
    values[SKOPA_MEMORY_PID].u = (uint64_t)places->source->pid;
    values[SKOPA_MEMORY_DEVICE].u = agent->device;
}

static bool take_memory(struct receiver *receiver, struct places *places, const void *body)
{
    const struct memory_message *memory = body;
    struct place_agent *agent = places_agent(places, memory->agent);
    const struct place_thread *thread = places_thread(places, memory->origin.tid);
    if (!agent || !thread)
        return false;
    write_level(receiver, places, agent, memory->origin.time, memory->in_use);
    if (!(memory->flags & MEMORY_SELECTED))
        return true;
    skopa_stream *stream = receiver->channel->stream;
    skopa_string_id name =
        skopa_stream_text(stream, memory->flags & MEMORY_FREED ? "free" : "allocate");
    skopa_value *values =
        stream->add(stream, receiver->allocations, thread->track, memory->origin.time);
    if (!values)
        return true;
    values[SKOPA_ALLOCATION_NAME].u = name;
    values[SKOPA_ALLOCATION_DEVICE].u = agent->device;
    values[SKOPA_ALLOCATION_ADDRESS].u = memory->address;
    values[SKOPA_ALLOCATION_SIZE].u = memory->size;
    values[SKOPA_ALLOCATION_CORRELATION].u = or_missing(memory->origin.correlation);
    return true;
}

static bool take_call(struct receiver *receiver, struct places *places, const void *body)
{
    static const char *const kinds[] = {[CALL_LAUNCH] = SKOPA_CALL_KIND_LAUNCH,
                                        [CALL_GRAPH] = SKOPA_CALL_KIND_GRAPH,
                                        [CALL_COPY] = SKOPA_CALL_KIND_COPY,
                                        [CALL_ALLOCATION] = SKOPA_CALL_KIND_ALLOCATION,
                                        [CALL_SYNCHRONIZATION] = SKOPA_CALL_KIND_SYNCHRONIZATION};
    const struct call_message *call = body;
    const struct place_thread *thread = places_thread(places, call->tid);
    if (!thread || call->kind >= SKOPA_COUNT_OF(kinds) || call->end < call->start)
        return false;
    receiver->tally.has_launch_calls |= call->kind == CALL_LAUNCH;
    skopa_stream *stream = receiver->channel->stream;
    skopa_string_id name = receiver->channel->string(receiver->channel, call->name);
    skopa_string_id category = skopa_stream_text(stream, "hip");
    skopa_string_id kind = skopa_stream_text(stream, kinds[call->kind]);
    skopa_value *values = stream->add(stream, receiver->calls, thread->track, call->start);
    if (!values)
        return true;
    values[SKOPA_CALL_NAME].u = name;
    values[SKOPA_CALL_DURATION].u = call->end - call->start;
    values[SKOPA_CALL_CATEGORY].u = category;
    values[SKOPA_CALL_KIND].u = kind;
    values[SKOPA_CALL_CORRELATION].u = or_missing(call->correlation);
    return true;
}

static bool take_passed_over(struct receiver *receiver, struct places *places, const void *body)
{
    const struct passed_over_message *passed = body;
    if (passed->filter >= FILTER_COUNT)
        return false;
    tally_pass_over(&receiver->tally, (enum filter)passed->filter,
                    places_symbol(places, passed->kernel));
    return true;
}

static struct places *meet(struct receiver *receiver, const skopa_source *source)
{
    struct places *places = malloc(sizeof *places);
    if (!places)
        return NULL;
    *places = (struct places){.channel = receiver->channel,
                              .source = source,
                              .topology = receiver->topology,
                              .names = receiver->names};
    places_begin(places);
    if (!receiver->first_pid)
        receiver->first_pid = source->pid;
    if (source->pid != receiver->first_pid)
        (void)snprintf(places->suffix, sizeof places->suffix, " (pid %d)", source->pid);
    return places;
}

void receiver_take(struct receiver *receiver, skopa_source *source, uint32_t tag, const void *body,
                   size_t size)
{
    static const struct {
        size_t size;
        bool (*take)(struct receiver *receiver, struct places *places, const void *body);
    } kinds[] = {[TAG_DISPATCH] = {sizeof(struct dispatch_message), take_dispatch},
                 [TAG_COPY] = {sizeof(struct copy_message), take_copy},
                 [TAG_MEMORY] = {sizeof(struct memory_message), take_memory},
                 [TAG_CALL] = {sizeof(struct call_message), take_call},
                 [TAG_PASSED_OVER] = {sizeof(struct passed_over_message), take_passed_over}};

    if (!source->state)
        source->state = meet(receiver, source);
    bool is_known = tag < SKOPA_COUNT_OF(kinds) && kinds[tag].take && size >= kinds[tag].size;
    if (!source->state || !is_known || !kinds[tag].take(receiver, source->state, body))
        lose(receiver, receiver->host->now(receiver->host),
             source->state ? MALFORMED : "skopa ran out of memory");
}

void receiver_close(struct receiver *receiver, skopa_source *source, uint64_t time)
{
    struct places *places = source->state;
    receiver->tally.has_losses |= source->dropped > 0 || source->promised > 0;
    if (!places)
        return;
    /* The driver takes back what the process still held. */
    for (uint32_t id = 1; source->has_ended && id <= skopa_map_count(&places->agents); id++)
        write_level(receiver, places, skopa_map_value(&places->agents, id), time, 0);
    places_free(places);
    free(places);
}

bool receiver_open(struct receiver *receiver, const skopa_host *host, skopa_channel *channel,
                   const struct topology *topology, skopa_error *error)
{
    *receiver = (struct receiver){.host = host,
                                  .channel = channel,
                                  .topology = topology,
                                  .names = host->extension(host, SKOPA_EXT_NAMES),
                                  .stacks = host->extension(host, SKOPA_EXT_CALLER_STACKS),
                                  .last_flow = skopa_flow_base(AMD_GPU_CHANNEL)};
    return (receiver->kernels = host->define_schema(host, skopa_schema_kernels(), error)) &&
           (receiver->copies = host->define_schema(host, skopa_schema_memory_copies(), error)) &&
           (receiver->launches = host->define_schema(host, skopa_schema_gpu_launches(), error)) &&
           (receiver->calls = host->define_schema(host, skopa_schema_gpu_calls(), error)) &&
           (receiver->allocations =
                host->define_schema(host, skopa_schema_gpu_allocations(), error)) &&
           (receiver->memory = host->define_schema(host, skopa_schema_gpu_memory(), error));
}

void receiver_free(struct receiver *receiver)
{
    skopa_buffer_free(&receiver->tally.refused);
}
