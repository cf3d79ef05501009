/* The times that belong to the program's signals. The runtime reuses the addresses of destroyed
 * signals, so the map stays as small as the most that the program had at once. */
#include "times.h"

#include "harvest.h"
#include "module.h"

#include <skopa/util/map.h>

#include <stdatomic.h>

/* No error of extrapolation is this large. */
#define LARGEST_SHIFT UINT64_C(1000000000)

struct signal_times {
    uint64_t use;     /* counts the signal's uses */
    struct span span; /* zero while the signal holds its own times, or none */
};

static pthread_mutex_t lock = MODULE_LOCK;
static skopa_map signals = {.value_size = sizeof(struct signal_times)};

static struct claim begin_use(hsa_signal_t signal, bool adds)
{
    struct claim claim = {NULL, 0};
    if (!signal.handle || !module_is_owner())
        return claim;
    (void)module_lock(&lock);
    claim.times = adds ? skopa_map_put(&signals, &signal, sizeof signal, NULL)
                       : skopa_map_get(&signals, &signal, sizeof signal);
    if (claim.times) {
        claim.use = claim.times->use + 1;
        *claim.times = (struct signal_times){.use = claim.use};
    }
    module_unlock(&lock);
    return claim;
}

struct claim times_claim(hsa_signal_t signal)
{
    return begin_use(signal, true);
}

void times_release(hsa_signal_t signal)
{
    (void)begin_use(signal, false);
}

void times_settle(struct claim claim, struct span span)
{
    if (!claim.times)
        return;
    (void)module_lock(&lock);
    if (claim.times->use == claim.use)
        claim.times->span = span;
    module_unlock(&lock);
}

static bool look_up(hsa_signal_t signal, uint64_t *start, uint64_t *end)
{
    if (!module_is_owner())
        return false;
    harvest_now();
    (void)module_lock(&lock);
    const struct signal_times *times = skopa_map_get(&signals, &signal, sizeof signal);
    bool found = times && times->span.end != 0;
    if (found) {
        *start = times->span.start;
        *end = times->span.end;
    }
    module_unlock(&lock);
    return found;
}

static hsa_status_t get_dispatch_time(hsa_agent_t agent, hsa_signal_t signal,
                                      hsa_amd_profiling_dispatch_time_t *time)
{
    return time && look_up(signal, &time->start, &time->end)
               ? HSA_STATUS_SUCCESS
               : runtime.amd_profiling_get_dispatch_time(agent, signal, time);
}

static hsa_status_t get_copy_time(hsa_signal_t signal, hsa_amd_profiling_async_copy_time_t *time)
{
    return time && look_up(signal, &time->start, &time->end)
               ? HSA_STATUS_SUCCESS
               : runtime.amd_profiling_get_async_copy_time(signal, time);
}

/* The program may have seen a copy's signal fall while the thread that lowered it is still in the
 * runtime with it. That thread holds the lock which collecting takes. */
static hsa_status_t destroy_signal(hsa_signal_t signal)
{
    harvest_now();
    times_release(signal);
    return runtime.signal_destroy(signal);
}

void times_open(void)
{
    RUNTIME_HOOK(amd_profiling_get_dispatch_time, get_dispatch_time);
    RUNTIME_HOOK(amd_profiling_get_async_copy_time, get_copy_time);
    RUNTIME_HOOK(signal_destroy, destroy_signal);
}

/* The runtime's own thread still runs, and HIP's handlers on it ask for times. */
void times_close(void)
{
    (void)module_lock(&lock);
    skopa_map_free(&signals);
    module_unlock(&lock);
}

/* A time that has passed: the present, unless an earlier reading already lies after `time`. */
static uint64_t read_clock_past(uint64_t time)
{
    static _Atomic uint64_t latest;
    uint64_t now = atomic_load_explicit(&latest, memory_order_relaxed);
    if (now < time) {
        now = module_now();
        atomic_store_explicit(&latest, now, memory_order_relaxed);
    }
    return now;
}

struct span times_fit(struct span span, uint64_t launch)
{
    uint64_t now = read_clock_past(span.end);
    if (span.end < span.start || span.start + LARGEST_SHIFT < launch ||
        span.end > now + LARGEST_SHIFT)
        return (struct span){0, 0};
    uint64_t length = span.end - span.start;
    uint64_t start = span.end > now ? now - length : span.start;
    start = start < launch ? launch : start;
    return (struct span){start, start + length};
}
