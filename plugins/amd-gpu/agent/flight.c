/* A list in the order of launch, and a stack of spare entries. */
#include "flight.h"

/* Written under the lock, and read without it to spare an idle flight the locking. */
static void set_oldest(struct flight *flight, struct work *work)
{
    __atomic_store_n(&flight->oldest, work, __ATOMIC_SEQ_CST);
}

static void keep(struct flight *flight, struct work *work)
{
    work->next = flight->spare;
    flight->spare = work;
}

static void collect(struct flight *flight, size_t patience)
{
    struct work *before = NULL;
    size_t unfinished = 0;
    for (struct work *work = flight->oldest, *next; work && unfinished < patience; work = next) {
        next = work->next;
        if (runtime.signal_load_scacquire(work->signal) > 0) {
            unfinished++;
            before = work;
            continue;
        }
        /* Reported before it leaves the list, so that a thread which finds the list empty knows
         * that all is committed. */
        flight->report(flight, work);
        if (before)
            before->next = next;
        else
            set_oldest(flight, next);
        if (!next)
            flight->newest = before;
        keep(flight, work);
    }
}

static void grow(struct flight *flight)
{
    uint64_t attributes = flight->size < flight->interrupting ? 0 : HSA_AMD_SIGNAL_AMD_GPU_ONLY;
    struct work *work = calloc(1, sizeof *work);
    if (!work ||
        runtime.amd_signal_create(1, 0, NULL, attributes, &work->signal) != HSA_STATUS_SUCCESS) {
        free(work);
        return;
    }
    flight->size++;
    keep(flight, work);
}

struct work *flight_take(struct flight *flight)
{
    if (pthread_mutex_lock(&flight->lock) != 0)
        return NULL;
    if (!flight->spare)
        collect(flight, flight->patience);
    if (!flight->spare)
        grow(flight);
    struct work *work = flight->spare;
    if (work) {
        flight->spare = work->next;
        runtime.signal_silent_store_screlease(work->signal, 1);
    }
    (void)pthread_mutex_unlock(&flight->lock);
    return work;
}

void flight_give_back(struct flight *flight, struct work *work)
{
    (void)pthread_mutex_lock(&flight->lock);
    keep(flight, work);
    (void)pthread_mutex_unlock(&flight->lock);
}

void flight_add(struct flight *flight, struct work *work)
{
    module_promise();
    work->next = NULL;
    (void)pthread_mutex_lock(&flight->lock);
    if (flight->newest)
        flight->newest->next = work;
    else
        set_oldest(flight, work);
    flight->newest = work;
    (void)pthread_mutex_unlock(&flight->lock);
}

bool flight_collect(struct flight *flight)
{
    if (!__atomic_load_n(&flight->oldest, __ATOMIC_SEQ_CST) ||
        pthread_mutex_lock(&flight->lock) != 0)
        return false;
    collect(flight, flight->patience);
    bool remains = flight->oldest != NULL;
    (void)pthread_mutex_unlock(&flight->lock);
    return remains;
}

size_t flight_list(struct flight *flight, hsa_signal_t *signals, size_t capacity)
{
    size_t count = 0;
    (void)pthread_mutex_lock(&flight->lock);
    for (struct work *work = flight->oldest; work && count < capacity; work = work->next)
        signals[count++] = work->signal;
    (void)pthread_mutex_unlock(&flight->lock);
    return count;
}

static void free_all(struct work *work, bool with_signals)
{
    for (struct work *next; work; work = next) {
        next = work->next;
        if (with_signals)
            (void)runtime.signal_destroy(work->signal);
        free(work);
    }
}

void flight_clear(struct flight *flight, bool may_finish)
{
    (void)pthread_mutex_lock(&flight->lock);
    collect(flight, SIZE_MAX);
    free_all(flight->spare, true);
    free_all(flight->oldest, !may_finish);
    set_oldest(flight, NULL);
    flight->newest = flight->spare = NULL;
    flight->size = 0;
    (void)pthread_mutex_unlock(&flight->lock);
}
