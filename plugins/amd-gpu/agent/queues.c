/* Making, finding and destroying queues. */
#include "queues.h"

#include "dispatches.h"
#include "hip.h"
#include "listener.h"
#include "reservations.h"
#include "turns.h"

/* A kernel that never ends must not keep those after it from being reported. */
#define PATIENCE 16

static pthread_mutex_t lock = MODULE_LOCK; /* for making and destroying */
static _Atomic(struct queue *) first;
static uint32_t queue_count;

struct queue *queues_first(void)
{
    return first;
}

struct queue *queues_find(const hsa_queue_t *handle)
{
    struct queue *queue = handle ? first : NULL;
    while (queue && queue->handle != handle)
        queue = queue->next;
    return queue;
}

static struct queue *take(void)
{
    struct queue *queue = first;
    while (queue && queue->is_taken)
        queue = queue->next;
    if (!queue && (queue = malloc(sizeof *queue))) {
        *queue = (struct queue){
            .flight = {.lock = MODULE_LOCK, .report = dispatches_report, .patience = PATIENCE},
            .next = first,
            .lifetime = MODULE_LOCK,
            .handling = MODULE_LOCK};
        first = queue;
    }
    return queue;
}

static bool adopt(hsa_queue_t *handle, const struct agent *agent, bool is_cooperative)
{
    struct queue *queue = take();
    struct reservations *reservations = queue ? reservations_create(handle) : NULL;
    union packet *outgoing = calloc(PACKETS_PER_SLOT * (size_t)handle->size, sizeof *outgoing);
    if (!reservations || !outgoing ||
        runtime.amd_profiling_set_profiler_enabled(handle, 1) != HSA_STATUS_SUCCESS ||
        runtime.amd_queue_intercept_register(handle, dispatches_handle, queue) !=
            HSA_STATUS_SUCCESS) {
        free(reservations);
        free(outgoing);
        return false;
    }
    queue->is_taken = true;
    queue->is_cooperative = is_cooperative;
    queue->agent = agent;
    queue->id = ++queue_count;
    queue->reservations = reservations;
    queue->outgoing = outgoing;
    queue->slot_count = handle->size;
    queue->written = 0;
    queue->doorbell = handle->doorbell_signal.handle;
    listener_add_queue(queue, handle);
    turns_add_queue(queue);
    /* Last, since it publishes the rest. */
    queue->handle = handle;
    return true;
}

/* When it returns, no other thread is using the queue, and none will. */
static void withdraw(struct queue *queue)
{
    (void)module_lock(&queue->lifetime);
    queue->handle = NULL;
    queue->doorbell = 0;
    module_unlock(&queue->lifetime);
    (void)module_lock(&queue->handling);
    module_unlock(&queue->handling);
}

static void release(struct queue *queue, bool still_runs)
{
    turns_remove_queue(queue, still_runs);
    flight_clear(&queue->flight, still_runs);
    free(queue->reservations);
    free(queue->outgoing);
    queue->reservations = NULL;
    queue->outgoing = NULL;
    queue->is_taken = false;
}

/* A GPU has one cooperative queue, which the runtime owns and hands to all who ask. An intercept
 * queue deletes the queue behind it, so there is one for each GPU and it is never destroyed. */
static hsa_queue_t *find_cooperative(const struct agent *agent)
{
    for (struct queue *queue = first; queue; queue = queue->next) {
        if (queue->handle && queue->is_cooperative && queue->agent == agent)
            return queue->handle;
    }
    return NULL;
}

static hsa_status_t create(hsa_agent_t agent_handle, uint32_t size, hsa_queue_type32_t type,
                           void (*callback)(hsa_status_t, hsa_queue_t *, void *), void *data,
                           uint32_t private_size, uint32_t group_size, hsa_queue_t **handle)
{
    const struct agent *agent = module_is_owner() ? agents_find(agent_handle) : NULL;
    if (!agent || !agent->description.is_gpu || !handle)
        return runtime.queue_create(agent_handle, size, type, callback, data, private_size,
                                    group_size, handle);
    hip_attach(); /* which the program may have loaded since it started the runtime */
    bool is_cooperative = type == HSA_QUEUE_TYPE_COOPERATIVE;
    hsa_status_t status = HSA_STATUS_SUCCESS;
    (void)module_lock(&lock);
    hsa_queue_t *shared = is_cooperative ? find_cooperative(agent) : NULL;
    if (shared)
        *handle = shared;
    else
        status = runtime.amd_queue_intercept_create(agent_handle, size, type, callback, data,
                                                    private_size, group_size, handle);
    /* With no handler the queue passes its packets on, so the program runs as before. */
    if (!shared && status == HSA_STATUS_SUCCESS && !adopt(*handle, agent, is_cooperative))
        module_send(TAG_STATUS, &(struct status_message){.outcome = OUTCOME_NO_RESOURCES},
                    sizeof(struct status_message));
    module_unlock(&lock);
    return status;
}

static hsa_status_t destroy(hsa_queue_t *handle)
{
    struct queue *queue = module_is_owner() ? queues_find(handle) : NULL;
    if (!queue)
        return runtime.queue_destroy(handle);
    if (queue->is_cooperative)
        return HSA_STATUS_SUCCESS;
    listener_remove_queue(queue);
    withdraw(queue);
    hsa_status_t status = runtime.queue_destroy(handle);
    (void)module_lock(&lock);
    release(queue, false);
    module_unlock(&lock);
    return status;
}

/* The GPU writes no times unless this is on. */
static hsa_status_t set_profiler_enabled(hsa_queue_t *handle, int enable)
{
    return runtime.amd_profiling_set_profiler_enabled(handle, enable || queues_find(handle));
}

void queues_open(void)
{
    RUNTIME_HOOK(queue_create, create);
    RUNTIME_HOOK(queue_destroy, destroy);
    RUNTIME_HOOK(amd_profiling_set_profiler_enabled, set_profiler_enabled);
    reservations_open();
}

/* ROCm 7 crashes if it shuts down while the cooperative queue is held. The only way to the queue
 * behind the intercept queue is to ask for it once more, so there are two holds to give up. */
static void give_up_cooperative(const struct agent *agent, uint32_t size)
{
    hsa_queue_t *behind;
    if (runtime.queue_create(agent->handle, size, HSA_QUEUE_TYPE_COOPERATIVE, NULL, NULL,
                             UINT32_MAX, UINT32_MAX, &behind) != HSA_STATUS_SUCCESS)
        return;
    (void)runtime.queue_destroy(behind);
    (void)runtime.queue_destroy(behind);
}

void queues_close(void)
{
    for (struct queue *queue = first; queue; queue = queue->next) {
        bool holds_cooperative = queue->handle && queue->is_cooperative;
        withdraw(queue);
        if (holds_cooperative)
            give_up_cooperative(queue->agent, queue->slot_count);
        release(queue, true);
    }
}
