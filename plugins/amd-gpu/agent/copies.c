/* A recorded copy completes a signal of the module's. A copy engine has no barrier packet that
 * could complete the program's after it, so the module does that from the host. */
#include "copies.h"

#include "agents.h"
#include "harvest.h"

static void report(struct flight *flight, struct work *work)
{
    (void)flight;
    struct copy_message *message = &work->copy;
    hsa_amd_profiling_async_copy_time_t time = {0, 0};
    if (message->is_timed_by_host)
        time = (hsa_amd_profiling_async_copy_time_t){message->origin.time, module_now()};
    else
        (void)runtime.amd_profiling_get_async_copy_time(work->signal, &time);
    struct span span = {time.start, time.end};
    times_settle(work->claim, span);
    span = times_fit(span, message->origin.time);
    message->start = span.start;
    message->end = span.end;
    /* Before the program hears of it, and so before it can die with the copy behind it. */
    module_send_promised(TAG_COPY, message, sizeof *message);
    runtime.signal_subtract_screlease(work->program_signal, 1);
}

struct flight copies_flight = {.lock = MODULE_LOCK, .report = report, .patience = SIZE_MAX};

static bool is_wanted(uint64_t size)
{
    /* The runtime completes no signal for an empty copy. */
    return size > 0 && module.setup->flags & SETUP_COPIES && module_is_owner() &&
           module_is_selected();
}

static struct copy_message describe(const struct agent *target, const struct agent *source,
                                    uint64_t size)
{
    struct copy_message message = {.size = size, .source = source->id, .target = target->id};
    module_take_origin(&message.origin);
    message.origin.stack = module_take_stack();
    module_correlate(&message.origin);
    return message;
}

/* Puts the module's signal in the place of the program's, unless it returns NULL. */
static struct work *begin(const struct agent *target, const struct agent *source, uint64_t size,
                          hsa_signal_t *signal)
{
    if (!target || !source || !signal->handle) {
        times_release(*signal);
        return NULL;
    }
    struct copy_message message = describe(target, source, size);
    struct work *work = flight_take(&copies_flight);
    if (!work) {
        module_send(TAG_COPY, &message, sizeof message);
        times_release(*signal);
        return NULL;
    }
    work->copy = message;
    /* ROCm 5 takes no times of a copy within the host. */
    work->copy.is_timed_by_host =
        runtime.layout < LAYOUT_6 && !target->description.is_gpu && !source->description.is_gpu;
    work->program_signal = *signal;
    work->claim = times_claim(*signal);
    *signal = work->signal;
    return work;
}

static struct work *begin_by_address(const void *target, const void *source, uint64_t size,
                                     hsa_signal_t *signal)
{
    return is_wanted(size)
               ? begin(agents_find_address(target), agents_find_address(source), size, signal)
               : begin(NULL, NULL, size, signal);
}

/* Naming one GPU twice asks for its shaders to do the copy, and says nothing about the memory. */
static struct work *begin_by_agent(const void *target, hsa_agent_t target_agent, const void *source,
                                   hsa_agent_t source_agent, uint64_t size, hsa_signal_t *signal)
{
    if (target_agent.handle == source_agent.handle || !is_wanted(size))
        return begin_by_address(target, source, size, signal);
    return begin(agents_find(target_agent), agents_find(source_agent), size, signal);
}

static hsa_status_t finish(struct work *work, hsa_status_t status)
{
    if (work && status == HSA_STATUS_SUCCESS) {
        module_promise();
        flight_add(&copies_flight, work);
        harvest_wake();
    } else if (work) {
        flight_give_back(&copies_flight, work);
    }
    return status;
}

static hsa_status_t copy(void *target, hsa_agent_t target_agent, const void *source,
                         hsa_agent_t source_agent, size_t size, uint32_t dependency_count,
                         const hsa_signal_t *dependencies, hsa_signal_t signal)
{
    struct work *work = begin_by_agent(target, target_agent, source, source_agent, size, &signal);
    return finish(work,
                  runtime.amd_memory_async_copy(target, target_agent, source, source_agent, size,
                                                dependency_count, dependencies, signal));
}

static hsa_status_t copy_on_engine(void *target, hsa_agent_t target_agent, const void *source,
                                   hsa_agent_t source_agent, size_t size, uint32_t dependency_count,
                                   const hsa_signal_t *dependencies, hsa_signal_t signal,
                                   uint32_t engine, bool force_engine)
{
    struct work *work = begin_by_agent(target, target_agent, source, source_agent, size, &signal);
    return finish(work, runtime.amd_memory_async_copy_on_engine(
                            target, target_agent, source, source_agent, size, dependency_count,
                            dependencies, signal, engine, force_engine));
}

static hsa_status_t copy_box(const hsa_pitched_ptr_t *target, const hsa_dim3_t *target_offset,
                             const hsa_pitched_ptr_t *source, const hsa_dim3_t *source_offset,
                             const hsa_dim3_t *range, hsa_agent_t agent,
                             hsa_amd_copy_direction_t direction, uint32_t dependency_count,
                             const hsa_signal_t *dependencies, hsa_signal_t signal)
{
    struct work *work = target && source && range
                            ? begin_by_address(target->base, source->base,
                                               (uint64_t)range->x * range->y * range->z, &signal)
                            : NULL;
    return finish(work, runtime.amd_memory_async_copy_rect(target, target_offset, source,
                                                           source_offset, range, agent, direction,
                                                           dependency_count, dependencies, signal));
}

/* It blocks and has no signal, so its times are the call's. */
static hsa_status_t copy_blocking(void *target, const void *source, size_t size)
{
    if (!is_wanted(size))
        return runtime.memory_copy(target, source, size);
    struct copy_message message =
        describe(agents_find_address(target), agents_find_address(source), size);
    message.start = module_now();
    hsa_status_t status = runtime.memory_copy(target, source, size);
    message.end = module_now();
    if (status == HSA_STATUS_SUCCESS)
        module_send(TAG_COPY, &message, sizeof message);
    return status;
}

/* HIP turns this off after its own measurements. */
static hsa_status_t keep_profiling(bool enable)
{
    (void)enable;
    return runtime.amd_profiling_async_copy_enable(true);
}

/* Copies are hooked even if none is wanted, since one may take over a recorded kernel's signal. */
void copies_open(void)
{
    if (module.setup->flags & SETUP_COPIES) {
        (void)keep_profiling(true);
        RUNTIME_HOOK(amd_profiling_async_copy_enable, keep_profiling);
    }
    RUNTIME_HOOK(amd_memory_async_copy, copy);
    RUNTIME_HOOK(amd_memory_async_copy_on_engine, copy_on_engine);
    RUNTIME_HOOK(amd_memory_async_copy_rect, copy_box);
    RUNTIME_HOOK(memory_copy, copy_blocking);
}
