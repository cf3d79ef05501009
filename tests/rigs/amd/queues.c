/* Queues, and the threads that stand for the GPUs' engines. */
#include "driver.h"

#include <errno.h>
#include <signal.h>
#include <sys/prctl.h>

enum { QUEUE_LIMIT = 256, DOORBELL_BYTES = 8 };

enum { SHORTEST_PAUSE = 30000, LONGEST_PAUSE = 4000000 };

static struct queue queues[QUEUE_LIMIT];

static void *run_aql(void *queue)
{
    prctl(PR_SET_NAME, "stand-in aql");
    aql_process(queue);
    return NULL;
}

static void *run_sdma(void *queue)
{
    prctl(PR_SET_NAME, "stand-in sdma");
    sdma_process(queue);
    return NULL;
}

/* A GPU takes none of the program's signals. */
static int start(struct queue *queue, uint64_t doorbell_offset, void *(*run)(void *))
{
    queue->doorbell = memory_map(doorbell_offset);
    if (!queue->doorbell)
        return ENOMEM;
    *queue->doorbell = DOORBELL_SILENT;
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int error = pthread_create(&queue->thread, NULL, run, queue);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (error)
        memory_unmap(queue->doorbell);
    return error;
}

int queue_create(struct kfd_ioctl_create_queue_args *request)
{
    const struct gpu *gpu = gpu_find(request->gpu_id);
    if (!gpu || request->queue_type == KFD_IOC_QUEUE_TYPE_COMPUTE)
        return EINVAL;
    uint32_t id = 0;
    while (id < QUEUE_LIMIT && __atomic_exchange_n(&queues[id].is_used, true, __ATOMIC_ACQUIRE))
        id++;
    if (id == QUEUE_LIMIT)
        return ENOMEM;

    struct queue *queue = &queues[id];
    queue->gpu = gpu;
    queue->id = id;
    queue->ring = pointer(request->ring_base_address);
    queue->ring_size = request->ring_size;
    queue->read_index = pointer(request->read_pointer_address);
    queue->write_index = pointer(request->write_pointer_address);
    queue->is_stopping = false;
    request->queue_id = id;
    request->doorbell_offset = DOORBELL_OFFSET(gpu) + (uint64_t)id * DOORBELL_BYTES;

    bool is_aql = request->queue_type == KFD_IOC_QUEUE_TYPE_COMPUTE_AQL;
    int error = start(queue, request->doorbell_offset, is_aql ? run_aql : run_sdma);
    if (error)
        STORE(&queue->is_used, false);
    return error;
}

int queue_destroy(uint32_t id)
{
    if (id >= QUEUE_LIMIT || !LOAD(&queues[id].is_used))
        return EINVAL;
    STORE(&queues[id].is_stopping, true);
    pthread_join(queues[id].thread, NULL);
    memory_unmap(queues[id].doorbell);
    STORE(&queues[id].is_used, false);
    return 0;
}

uint64_t queue_next_look(uint64_t since)
{
    uint64_t now = clock_now();
    uint64_t pause = SHORTEST_PAUSE + (now - since) / 4;
    return now + (pause < LONGEST_PAUSE ? pause : LONGEST_PAUSE);
}

bool queue_pause(const struct queue *queue, uint64_t since)
{
    clock_wait_until(queue_next_look(since));
    return !LOAD(&queue->is_stopping);
}
