/* Threads, streams and names are worked out once, since a process may launch a million kernels. */
#include "work.h"

#include <stdlib.h>

#define MEMSET_NAME "[memset]"
#define UNKNOWN_NAME "[unknown kernel]"

struct thread {
    int32_t tid;
    skopa_track_id track;
};

struct holding {
    skopa_gpu_place gpu;
    uint64_t bytes;
    uint64_t time;
};

struct process {
    skopa_map threads;
    skopa_map streams;  /* a track, by GPU and stream */
    skopa_map holdings; /* by GPU */
    uint64_t last_dispatch;
};

bool work_open(struct work_writer *work, const skopa_host *host, skopa_channel *channel,
               struct gpus *gpus, skopa_error *error)
{
    *work = (struct work_writer){.gpus = gpus,
                                 .names = host->extension(host, SKOPA_EXT_NAMES),
                                 .kernel_names.value_size = sizeof(skopa_string_id)};
    return skopa_gpu_open(&work->writer, host, channel, PLUGIN_NAME, error);
}

void work_free(struct work_writer *work)
{
    skopa_map_free(&work->kernel_names);
}

static struct process *find_process(skopa_source *source)
{
    if (!source->state && (source->state = malloc(sizeof(struct process))))
        *(struct process *)source->state =
            (struct process){.threads.value_size = sizeof(struct thread),
                             .streams.value_size = sizeof(skopa_track_id),
                             .holdings.value_size = sizeof(struct holding)};
    return source->state;
}

static bool find_origin(struct work_writer *work, skopa_source *source, const struct origin *sent,
                        uint64_t stream, skopa_gpu_origin *origin)
{
    *origin = (skopa_gpu_origin){.time = sent->time,
                                 .correlation = sent->correlation,
                                 .stream = stream,
                                 .pid = source->pid,
                                 .region = sent->region,
                                 .callers = sent->callers};
    struct process *process = find_process(source);
    if (!process || sent->tid <= 0)
        return process != NULL;
    bool is_new;
    struct thread *thread = skopa_map_put(&process->threads, &sent->tid, sizeof sent->tid, &is_new);
    if (!thread)
        return false;
    if (is_new) {
        skopa_channel *channel = work->writer.channel;
        thread->tid = channel->thread_id(source, sent->tid);
        thread->track = skopa_stream_thread(channel->stream, source->pid, thread->tid);
    }
    origin->tid = thread->tid;
    origin->thread = thread->track;
    return true;
}

bool work_write_call(struct work_writer *work, skopa_source *source,
                     const struct call_message *call)
{
    static const char *const kinds[CALL_KINDS] = {[CALL_LAUNCH] = SKOPA_CALL_KIND_LAUNCH,
                                                  [CALL_GRAPH] = SKOPA_CALL_KIND_GRAPH,
                                                  [CALL_COPY] = SKOPA_CALL_KIND_COPY,
                                                  [CALL_ALLOCATION] = SKOPA_CALL_KIND_ALLOCATION,
                                                  [CALL_WAIT] = SKOPA_CALL_KIND_SYNCHRONIZATION};
    skopa_gpu_origin origin;
    if (call->kind >= CALL_KINDS || call->end < call->origin.time ||
        !find_origin(work, source, &call->origin, SKOPA_MISSING_UNSIGNED, &origin) ||
        !origin.thread)
        return false;
    skopa_gpu_add_call(&work->writer, &origin, call->end, call->name, "cuda", kinds[call->kind]);
    return true;
}

static skopa_track_id find_stream(struct work_writer *work, skopa_source *source,
                                  skopa_track_id gpu, uint32_t stream)
{
    struct process *process = source->state;
    const uint32_t key[] = {gpu, stream};
    bool is_new;
    skopa_track_id *track = skopa_map_put(&process->streams, key, sizeof key, &is_new);
    if (track && is_new)
        *track = skopa_gpu_queue_track(&work->writer, source->pid, gpu, "stream", stream);
    return track ? *track : gpu;
}

static bool is_memset(const struct kernel_message *kernel)
{
    return kernel->symbol == 0 && kernel->threads[0] == 0;
}

/* Gives the kernel's number in the run too. */
static skopa_string_id find_name(struct work_writer *work, const struct kernel_message *kernel,
                                 uint32_t *number)
{
    skopa_channel *channel = work->writer.channel;
    const uint32_t key[] = {kernel->symbol, is_memset(kernel)};
    bool is_new;
    *number = skopa_map_intern(&work->kernel_names, key, sizeof key, &is_new);
    if (*number == 0)
        return 0;
    skopa_string_id *name = skopa_map_value(&work->kernel_names, *number);
    if (is_new) {
        const char *text = is_memset(kernel) ? MEMSET_NAME : UNKNOWN_NAME;
        if (kernel->symbol)
            text = channel->text(channel, kernel->symbol, NULL);
        *name = text ? work->names->demangle(channel->stream, text) : 0;
    }
    return *name;
}

static void fill_shape(skopa_value *values, const struct kernel_message *kernel)
{
    for (int axis = 0; axis < 3; axis++) {
        values[SKOPA_KERNEL_GRID + axis].u = (uint64_t)kernel->blocks[axis] * kernel->threads[axis];
        values[SKOPA_KERNEL_WORKGROUP + axis].u = kernel->threads[axis];
    }
    values[SKOPA_KERNEL_LDS].u = kernel->shared_memory;
    values[SKOPA_KERNEL_SCRATCH].u = kernel->local_memory;
    values[SKOPA_KERNEL_VGPRS].u = kernel->registers;
}

bool work_write_kernel(struct work_writer *work, skopa_source *source,
                       const struct kernel_message *kernel)
{
    const struct work *sent = &kernel->work;
    skopa_gpu_origin origin;
    skopa_gpu_place gpu;
    uint32_t number;
    skopa_string_id name = find_name(work, kernel, &number);
    if (!name || sent->end < sent->start || !gpus_find(work->gpus, sent->gpu, &gpu) || !gpu.track ||
        !find_origin(work, source, &sent->origin, sent->stream, &origin))
        return false;
    struct process *process = source->state;
    skopa_channel *channel = work->writer.channel;
    const skopa_gpu_kernel run = {.start = sent->start,
                                  .end = sent->end,
                                  .device = gpu.device,
                                  .dispatch = ++process->last_dispatch,
                                  .queue = find_stream(work, source, gpu.track, sent->stream),
                                  .name = name,
                                  .symbol = channel->string(channel, kernel->symbol)};
    skopa_value *values = skopa_gpu_add_kernel(&work->writer, &origin, &run);
    if (!values)
        return true;
    values[SKOPA_KERNEL_QUEUE].u = sent->stream;
    values[SKOPA_KERNEL_ID].u = number;
    if (!is_memset(kernel))
        fill_shape(values, kernel);
    return true;
}

bool work_write_copy(struct work_writer *work, skopa_source *source,
                     const struct copy_message *copy)
{
    const struct work *sent = &copy->work;
    skopa_gpu_origin origin;
    skopa_gpu_copy moved = {.start = sent->start, .end = sent->end, .size = copy->size};
    if (sent->end < sent->start || !gpus_find(work->gpus, copy->source, &moved.source) ||
        !gpus_find(work->gpus, copy->target, &moved.target) ||
        !find_origin(work, source, &sent->origin, sent->stream, &origin))
        return false;
    skopa_gpu_add_copy(&work->writer, &origin, &moved);
    return true;
}

/* CUPTI hands over each thread's records apart, so a free may come before its allocation. The sum
 * wraps around then, and is right again once both have come. */
static bool change_holding(struct work_writer *work, skopa_source *source,
                           const skopa_gpu_place *gpu, const struct memory_message *memory)
{
    struct process *process = source->state;
    struct holding *holding =
        skopa_map_put(&process->holdings, &gpu->device, sizeof gpu->device, NULL);
    if (!holding)
        return false;
    holding->gpu = *gpu;
    holding->bytes += memory->flags & MEMORY_FREED ? -memory->size : memory->size;
    if (memory->origin.time > holding->time)
        holding->time = memory->origin.time;
    if (holding->bytes <= INT64_MAX)
        skopa_gpu_add_memory(&work->writer, source->pid, gpu, holding->time, holding->bytes);
    return true;
}

bool work_write_memory(struct work_writer *work, skopa_source *source,
                       const struct memory_message *memory)
{
    skopa_gpu_origin origin;
    skopa_gpu_place place;
    if (!gpus_find(work->gpus, memory->gpu, &place) ||
        !find_origin(work, source, &memory->origin, SKOPA_MISSING_UNSIGNED, &origin) ||
        (place.track && !change_holding(work, source, &place, memory)))
        return false;
    /* A module's own variables come of no call. */
    if (origin.thread && memory->flags & MEMORY_SELECTED)
        skopa_gpu_add_allocation(&work->writer, &origin, memory->flags & MEMORY_FREED, place.device,
                                 memory->address, memory->size);
    return true;
}

void work_close(struct work_writer *work, skopa_source *source, uint64_t time)
{
    struct process *process = source->state;
    if (!process)
        return;
    /* The driver takes back what a process still held. */
    for (uint32_t id = 1; source->has_ended && id <= skopa_map_count(&process->holdings); id++) {
        const struct holding *holding = skopa_map_value(&process->holdings, id);
        if (holding->bytes != 0)
            skopa_gpu_add_memory(&work->writer, source->pid, &holding->gpu, time, 0);
    }
    skopa_map_free(&process->threads);
    skopa_map_free(&process->streams);
    skopa_map_free(&process->holdings);
    free(process);
}
