/* A list in the order of launch, and a stack of spare entries. */
#include "flight.h"

/* Written under the lock, and read without it to spare an idle flight the locking. */
static void set_oldest(struct flight *flight, struct work *work)
{
    __atomic_store_n(&flight->oldest, work, __ATOMIC_SEQ_CST);
}

static void keep(struct flight *flight, struct work *work)
{
    work->next = flight->spares;
    flight->spares = work;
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
    struct work *work = calloc(1, sizeof *work);
    if (!work || runtime.amd_signal_create(1, 0, NULL, HSA_AMD_SIGNAL_AMD_GPU_ONLY,
                                           &work->signal) != HSA_STATUS_SUCCESS) {
        free(work);
        return;
    }
    keep(flight, work);
}

struct work *flight_take(struct flight *flight)
{
    if (!module_lock(&flight->lock))
        return NULL;
    if (!flight->spares)
        collect(flight, flight->patience);
    if (!flight->spares)
        grow(flight);
    struct work *work = flight->spares;
    if (work) {
        flight->spares = work->next;
        runtime.signal_silent_store_screlease(work->signal, 1);
    }
    module_unlock(&flight->lock);
    return work;
}

void flight_give_back(struct flight *flight, struct work *work)
{
    (void)module_lock(&flight->lock);
    keep(flight, work);
    module_unlock(&flight->lock);
}

void flight_add(struct flight *flight, struct work *work)
{
    work->next = NULL;
    (void)module_lock(&flight->lock);
    if (flight->newest)
        flight->newest->next = work;
    else
        set_oldest(flight, work);
    flight->newest = work;
    module_unlock(&flight->lock);
}

bool flight_collect(struct flight *flight)
{
    if (!__atomic_load_n(&flight->oldest, __ATOMIC_SEQ_CST) || !module_lock(&flight->lock))
        return false;
    collect(flight, flight->patience);
    bool remains = flight->oldest != NULL;
    module_unlock(&flight->lock);
    return remains;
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
    (void)module_lock(&flight->lock);
    collect(flight, SIZE_MAX);
    free_all(flight->spares, true);
    free_all(flight->oldest, !may_finish);
    set_oldest(flight, NULL);
    flight->newest = flight->spares = NULL;
    module_unlock(&flight->lock);
}
