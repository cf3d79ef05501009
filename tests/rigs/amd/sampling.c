/* Host-trap PC sampling: the ioctl of AMD's own driver, and what ROCr's trap handler would store.
 */
#include "driver.h"

#include <errno.h>
#include <stdio.h>

enum operation { QUERY, CREATE, DESTROY, START, STOP };

enum { METHOD_HOST_TRAP = 1, UNIT_MICROSECONDS = 0, SESSION_ID = 1 };

struct configuration {
    uint64_t interval;
    uint64_t shortest_interval;
    uint64_t longest_interval;
    uint64_t flags;
    uint32_t method;
    uint32_t unit;
};

struct request {
    struct configuration *configurations;
    uint32_t configuration_count;
    uint32_t operation;
    uint32_t gpu_id;
    uint32_t session_id;
};

struct sample {
    uint64_t pc;
    uint64_t execution_mask;
    uint32_t workgroup[3];
    uint32_t wave;
    uint32_t hardware_id;
    uint32_t snapshot[3];
    uint64_t ticks;
    uint64_t correlation; /* the doorbell, above the packet's slot */
};

/* ROCr's double buffer. The first word of the trap handler's memory points to it. */
struct buffers {
    uint64_t cursor; /* the top bit is the half in use, and the rest the next index in it */
    uint32_t capacity;

    struct half {
        uint32_t written;
        uint32_t watermark;
        amd_signal_t *full;
    } halves[2];

    uint64_t reserved[2];
    struct sample samples[];
};

static struct session {
    struct buffers **trap_memory;
    uint64_t interval; /* in nanoseconds */
    bool is_on;
} sessions[GPU_COUNT];

int sampling_set_trap_handler(const struct kfd_ioctl_set_trap_handler_args *request)
{
    const struct gpu *gpu = gpu_find(request->gpu_id);
    if (!gpu)
        return EINVAL;
    STORE(&sessions[gpu->number].trap_memory, pointer(request->tma_addr));
    return 0;
}

int sampling_control(void *arguments)
{
    struct request *request = arguments;
    const struct gpu *gpu = gpu_find(request->gpu_id);
    if (!gpu)
        return EINVAL;
    struct session *session = &sessions[gpu->number];
    switch (request->operation) {
    case QUERY:
        if (request->configurations && request->configuration_count)
            *request->configurations = (struct configuration){.shortest_interval = 1,
                                                              .longest_interval = UINT64_MAX,
                                                              .method = METHOD_HOST_TRAP,
                                                              .unit = UNIT_MICROSECONDS};
        request->configuration_count = 1;
        return 0;
    case CREATE:
        session->interval = request->configurations->interval * 1000;
        request->session_id = SESSION_ID;
        return session->interval ? 0 : EINVAL;
    case DESTROY:
    case START:
    case STOP:
        STORE(&session->is_on, request->operation == START);
        return 0;
    default:
        return EINVAL;
    }
}

bool sampling_is_on(const struct gpu *gpu)
{
    return LOAD(&sessions[gpu->number].is_on);
}

static void store_sample(struct buffers *buffers, const struct sample *sample)
{
    uint64_t cursor = __atomic_fetch_add(&buffers->cursor, 1, __ATOMIC_SEQ_CST);
    uint64_t side = cursor >> 63;
    uint64_t index = cursor & (UINT64_MAX >> 1);
    if (index >= buffers->capacity) {
        /* ROCr's own count of these can be too low. */
        fputs("stand-in: sample dropped\n", stderr);
        return;
    }
    buffers->samples[side * buffers->capacity + index] = *sample;
    struct half *half = &buffers->halves[side];
    if (__atomic_add_fetch(&half->written, 1, __ATOMIC_SEQ_CST) == half->watermark) {
        STORE(&half->full->value, 0);
        event_set(half->full->event_id);
    }
}

void sampling_run(const struct queue *queue, uint64_t pc, uint64_t slot, uint64_t start,
                  uint64_t end)
{
    const struct session *session = &sessions[queue->gpu->number];
    for (uint64_t time = start + session->interval; time <= end; time += session->interval) {
        clock_wait_until(time);
        if (!sampling_is_on(queue->gpu) || LOAD(&queue->is_stopping))
            return;
        struct sample sample = {.pc = pc,
                                .execution_mask = UINT64_MAX,
                                .ticks = gpu_ticks(queue->gpu, time),
                                .correlation = (uint64_t)queue->id << 32 | slot};
        store_sample(*LOAD(&session->trap_memory), &sample);
    }
}
