/* Host-trap PC sampling: the ioctl of AMD's own driver, and what ROCr's trap handler would store.
 *
 * AMD_RIG_SAMPLES may name a file of planted samples, one to a line, which then are the only ones:
 *
 *   GRID OFFSET EXEC_MASK SNAPSHOT_0 SNAPSHOT_1
 *
 * Each dispatch whose grid is GRID wide, or for 0 every one, is sampled at OFFSET bytes from its
 * kernel's entry. Numbers are as in C, and those left out are 0. */
#include "driver.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum operation { QUERY, CREATE, DESTROY, START, STOP };

enum { METHOD_HOST_TRAP = 1, UNIT_MICROSECONDS = 0, SESSION_ID = 1, MOST_PLANTED = 4096 };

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
    uint32_t flags;
    uint32_t revision;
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

static struct planted {
    uint64_t grid;
    struct sample sample; /* its pc counts from the kernel's entry */
} plan[MOST_PLANTED];

static size_t planted_count;

static void read_plan(void)
{
    const char *path = getenv("AMD_RIG_SAMPLES");
    if (!path)
        return;
    FILE *file = fopen(path, "re");
    if (!file) {
        perror("stand-in: cannot open AMD_RIG_SAMPLES");
        abort();
    }
    for (char line[256]; fgets(line, sizeof line, file); planted_count++) {
        if (planted_count == MOST_PLANTED)
            log_unknown("planted sample, number", MOST_PLANTED);
        struct planted *planted = &plan[planted_count];
        char *at = line;
        planted->grid = strtoull(at, &at, 0);
        planted->sample.pc = strtoull(at, &at, 0);
        planted->sample.execution_mask = strtoull(at, &at, 0);
        planted->sample.snapshot[0] = (uint32_t)strtoull(at, &at, 0);
        planted->sample.snapshot[1] = (uint32_t)strtoull(at, &at, 0);
    }
    fclose(file);
}

static bool is_driver(const char *state)
{
    const char *value = getenv("AMD_RIG_SAMPLING");
    return value && strcmp(value, state) == 0;
}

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
    if (!gpu || is_driver("absent"))
        return EINVAL;
    struct session *session = &sessions[gpu->number];
    switch (request->operation) {
    case QUERY:
        request->revision = 1 << 16 | (is_driver("old") ? 1 : 5);
        if (request->configurations && request->configuration_count)
            *request->configurations = (struct configuration){.shortest_interval = 1,
                                                              .longest_interval = UINT64_MAX,
                                                              .method = METHOD_HOST_TRAP,
                                                              .unit = UNIT_MICROSECONDS};
        /* The driver then lists what the other process asked for, which has no range. */
        if (request->configurations && request->configuration_count && is_driver("busy"))
            *request->configurations = (struct configuration){
                .interval = 7, .method = METHOD_HOST_TRAP, .unit = UNIT_MICROSECONDS};
        request->configuration_count = 1;
        return 0;
    case CREATE:
        if (is_driver("busy"))
            return EEXIST;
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
    if (is_driver("stuck"))
        return;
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

/* False once there is no more to sample. */
static bool take_sample(const struct queue *queue, const struct sampled_kernel *kernel,
                        struct sample sample, uint64_t time)
{
    clock_wait_until(time);
    if (!sampling_is_on(queue->gpu) || LOAD(&queue->is_stopping))
        return false;
    sample.pc += kernel->entry;
    sample.ticks = gpu_ticks(queue->gpu, time);
    sample.correlation = (uint64_t)queue->id << 32 | kernel->slot;
    store_sample(*LOAD(&sessions[queue->gpu->number].trap_memory), &sample);
    return true;
}

static bool is_for(const struct planted *planted, const struct sampled_kernel *kernel)
{
    return planted->grid == 0 || planted->grid == kernel->grid;
}

/* They are spread evenly over the kernel's time, whatever the interval. */
static void take_planted(const struct queue *queue, const struct sampled_kernel *kernel)
{
    uint64_t gaps = 1;
    for (size_t i = 0; i < planted_count; i++)
        gaps += is_for(&plan[i], kernel);
    uint64_t taken = 0;
    for (size_t i = 0; i < planted_count; i++) {
        if (is_for(&plan[i], kernel) &&
            !take_sample(queue, kernel, plan[i].sample,
                         kernel->start + (kernel->end - kernel->start) * ++taken / gaps))
            return;
    }
}

void sampling_run(const struct queue *queue, const struct sampled_kernel *kernel)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_plan);
    if (planted_count > 0) {
        take_planted(queue, kernel);
        return;
    }
    uint64_t interval = sessions[queue->gpu->number].interval;
    for (uint64_t time = kernel->start + interval; time <= kernel->end; time += interval) {
        if (!take_sample(queue, kernel, (struct sample){.execution_mask = UINT64_MAX}, time))
            return;
    }
}
