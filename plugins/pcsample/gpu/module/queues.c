#include "queues.h"

#include "ledger.h"

#include <pthread.h>

struct queue {
    uint32_t id;
    uint32_t doorbell;
    uint64_t device;
    struct ledger ledger;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static SKOPA_ARRAY(struct queue) queues;

static struct queue *find(uint32_t id)
{
    for (size_t i = 0; i < queues.count; i++) {
        if (queues.items[i].id == id)
            return &queues.items[i];
    }
    return NULL;
}

bool queues_add(const skopa_gpu_queue *queue)
{
    (void)pthread_mutex_lock(&lock);
    struct queue *added = SKOPA_ARRAY_PUSH(&queues);
    if (added)
        *added = (struct queue){.id = queue->id,
                                .doorbell = queue->doorbell,
                                .device = queue->device,
                                .ledger = {.slot_count = queue->slot_count}};
    (void)pthread_mutex_unlock(&lock);
    return added != NULL;
}

void queues_remove(uint32_t id)
{
    (void)pthread_mutex_lock(&lock);
    struct queue *queue = find(id);
    if (queue) {
        ledger_free(&queue->ledger);
        *queue = queues.items[--queues.count];
    }
    (void)pthread_mutex_unlock(&lock);
}

void queues_clear(void)
{
    (void)pthread_mutex_lock(&lock);
    for (size_t i = 0; i < queues.count; i++)
        ledger_free(&queues.items[i].ledger);
    SKOPA_ARRAY_FREE(&queues);
    (void)pthread_mutex_unlock(&lock);
}

void queues_place(const skopa_gpu_dispatch *dispatch)
{
    (void)pthread_mutex_lock(&lock);
    struct queue *queue = find(dispatch->queue);
    if (queue)
        ledger_place(&queue->ledger, dispatch, module_now());
    (void)pthread_mutex_unlock(&lock);
}

void queues_finish(uint32_t id, uint64_t dispatch, uint64_t start, uint64_t end)
{
    (void)pthread_mutex_lock(&lock);
    struct queue *queue = find(id);
    if (queue)
        ledger_finish(&queue->ledger, dispatch, start, end, module_now());
    (void)pthread_mutex_unlock(&lock);
}

bool queues_tie(uint64_t device, const struct wave *wave, skopa_gpu_dispatch *dispatch,
                enum unused_cause *cause)
{
    const skopa_gpu_dispatch *found = NULL;
    *cause = UNUSED_OTHER_QUEUE;
    (void)pthread_mutex_lock(&lock);
    for (size_t i = 0; !found && i < queues.count; i++) {
        const struct queue *queue = &queues.items[i];
        if (queue->device != device || queue->doorbell != wave->doorbell)
            continue;
        found = ledger_find(&queue->ledger, wave->slot % queue->ledger.slot_count, wave->time);
        *cause = found ? UNUSED_LEFT_OUT : UNUSED_NO_DISPATCH;
    }
    bool is_recorded = found && found->is_recorded;
    if (is_recorded)
        *dispatch = *found;
    (void)pthread_mutex_unlock(&lock);
    return is_recorded;
}

bool queues_await_samples(void)
{
    bool awaits = false;
    (void)pthread_mutex_lock(&lock);
    for (size_t i = 0; i < queues.count; i++)
        awaits |= queues.items[i].ledger.entries.count > 0;
    (void)pthread_mutex_unlock(&lock);
    return awaits;
}

void queues_retire(uint64_t time)
{
    (void)pthread_mutex_lock(&lock);
    for (size_t i = 0; i < queues.count; i++)
        ledger_retire(&queues.items[i].ledger, time);
    (void)pthread_mutex_unlock(&lock);
}
