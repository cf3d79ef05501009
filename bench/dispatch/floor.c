/* The least that a tool in HSA_TOOLS_LIB can do to time dispatches: it swaps each one's signal for
 * one of its own, and reads the times when that signal comes round again. It keeps nothing, and
 * serves one queue, whose packets run in order. It finds the runtime's calls as amd-gpu does. */
#include "module.h"
#include "queues.h"
#include "runtime.h"

#include <stdio.h>
#include <stdlib.h>

#define EXPORTED __attribute__((visibility("default")))
#define TYPE_MASK ((1U << HSA_PACKET_HEADER_WIDTH_TYPE) - 1)
#define SIGNALS 128 /* more than the queue holds */

EXPORTED bool OnLoad(struct root_table *root, uint64_t version, uint64_t failed_count,
                     const char *const *failed_tools);
EXPORTED void OnUnload(void);

static hsa_agent_t gpu;
static hsa_signal_t signals[SIGNALS];
static uint64_t swapped;
static uint64_t timed;

/* For runtime.c, which tells skopa the runtime's path. */
uint32_t module_intern_text(const char *text)
{
    (void)text;
    return 0;
}

static void expect(hsa_status_t status)
{
    if (status != HSA_STATUS_SUCCESS)
        abort();
}

static hsa_signal_t take_signal(void)
{
    hsa_signal_t signal = signals[swapped % SIGNALS];
    if (swapped++ >= SIGNALS && runtime.signal_load_scacquire(signal) == 0) {
        hsa_amd_profiling_dispatch_time_t time;
        expect(runtime.amd_profiling_get_dispatch_time(gpu, signal, &time));
        timed += time.start != 0;
    }
    runtime.signal_silent_store_screlease(signal, 1);
    return signal;
}

/* ROCr 5.2 takes only one call of `write`. */
static void handle(const void *packets, uint64_t count, uint64_t first_index, void *data,
                   packet_writer *write)
{
    static union packet outgoing[2 * SIGNALS];
    (void)first_index;
    (void)data;
    union packet *next = outgoing;
    for (uint64_t i = 0; i < count; i++) {
        union packet *packet = next++;
        *packet = ((const union packet *)packets)[i];
        if ((packet->dispatch.header & TYPE_MASK) != HSA_PACKET_TYPE_KERNEL_DISPATCH)
            continue;
        if (packet->dispatch.completion_signal.handle)
            (next++)->barrier = (hsa_barrier_and_packet_t){
                .header = HSA_PACKET_TYPE_BARRIER_AND | 1 << HSA_PACKET_HEADER_BARRIER,
                .completion_signal = packet->dispatch.completion_signal};
        packet->dispatch.completion_signal = take_signal();
    }
    write(outgoing, (uint64_t)(next - outgoing));
}

static hsa_status_t create(hsa_agent_t agent, uint32_t size, hsa_queue_type32_t type,
                           void (*callback)(hsa_status_t, hsa_queue_t *, void *), void *data,
                           uint32_t private_size, uint32_t group_size, hsa_queue_t **queue)
{
    gpu = agent;
    for (size_t i = 0; i < SIGNALS; i++)
        expect(runtime.amd_signal_create(1, 0, NULL, HSA_AMD_SIGNAL_AMD_GPU_ONLY, &signals[i]));
    expect(runtime.amd_queue_intercept_create(agent, size, type, callback, data, private_size,
                                              group_size, queue));
    expect(runtime.amd_profiling_set_profiler_enabled(*queue, 1));
    return runtime.amd_queue_intercept_register(*queue, handle, NULL);
}

bool OnLoad(struct root_table *root, uint64_t version, uint64_t failed_count,
            const char *const *failed_tools)
{
    (void)version;
    (void)failed_count;
    (void)failed_tools;
    struct status_message status;
    if (!runtime_open(root, &status))
        abort();
    RUNTIME_HOOK(queue_create, create);
    return true;
}

void OnUnload(void)
{
    fprintf(stderr, "timed %llu\n", (unsigned long long)timed);
}
