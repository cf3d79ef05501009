/* Kernels are polled, since nothing waits for the module to see them finish. Copies are waited for.
 * With nothing in flight the thread sleeps and calls nothing of the runtime's, which is what lets
 * it stay while the process exits. All the atomics here are sequentially consistent. */
#include "harvest.h"

#include "copies.h"
#include "listener.h"
#include "meter.h"
#include "queues.h"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#define POLL_INTERVAL 5000000
/* The runtime spins for 200 us, sleeps for whole milliseconds, and spins for the rest. */
#define COPY_TIMEOUT 20250000
#define COPY_POLL_INTERVAL 50000
#define LONGEST_DRAIN UINT64_C(1000000000)
#define DRAIN_NAP 200000

enum state { WORKING, POLLING, ASLEEP, AWAITING_COPIES };

static pthread_t thread;
static hsa_signal_t bell; /* falls to 0 to end a wait for copies */
static _Atomic(enum state) state;
static atomic_uint wakes;
static atomic_bool has_launched; /* since the thread last looked */
static atomic_bool is_open;
static atomic_bool is_exiting;
static pid_t process;

/* Returns whether any is left. */
static bool collect_dispatches(void)
{
    bool remains = false;
    for (struct queue *queue = queues_first(); queue; queue = queue->next)
        remains |= flight_collect(&queue->flight);
    return remains;
}

static bool collect_all(void)
{
    bool remains = flight_collect(&copies_flight);
    return collect_dispatches() || remains;
}

void harvest_now(void)
{
    int saved_errno = errno;
    if (module_is_owner())
        (void)collect_all();
    errno = saved_errno;
}

void harvest_wake(void)
{
    wakes++;
    enum state seen = state;
    if (seen == AWAITING_COPIES)
        runtime.signal_store_screlease(bell, 0);
    else if (seen != WORKING)
        (void)syscall(SYS_futex, &wakes, FUTEX_WAKE_PRIVATE, 1, NULL, NULL, 0);
}

void harvest_expect(void)
{
    if (!has_launched)
        has_launched = true;
    /* Only the first of a burst of launches makes the system call. */
    enum state asleep = ASLEEP;
    if (state == ASLEEP && !is_exiting && atomic_compare_exchange_strong(&state, &asleep, POLLING))
        harvest_wake();
}

/* For `nanoseconds`, or for good if that is 0. */
static void sleep_unless_woken(unsigned wakes_seen, long nanoseconds)
{
    (void)syscall(SYS_futex, &wakes, FUTEX_WAIT_PRIVATE, wakes_seen,
                  nanoseconds ? &(struct timespec){.tv_nsec = nanoseconds} : NULL, NULL, 0);
}

static void await_copies(unsigned wakes_seen)
{
    enum { CAPACITY = 1 + COPIES_INTERRUPTING };

    hsa_signal_t signals[CAPACITY] = {bell};
    hsa_signal_condition_t conditions[CAPACITY];
    hsa_signal_value_t values[CAPACITY];
    size_t count = 1 + flight_list(&copies_flight, signals + 1);
    /* Given a signal with no interrupt, the runtime would spin. */
    if (count == 1) {
        sleep_unless_woken(wakes_seen, COPY_POLL_INTERVAL);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        conditions[i] = HSA_SIGNAL_CONDITION_LT;
        values[i] = 1;
    }
    runtime.signal_silent_store_screlease(bell, 1);
    state = AWAITING_COPIES;
    hsa_signal_value_t value;
    if (wakes == wakes_seen)
        (void)runtime.amd_signal_wait_any((uint32_t)count, signals, conditions, values,
                                          COPY_TIMEOUT, HSA_WAIT_STATE_BLOCKED, &value);
}

/* At exit the runtime's globals are destroyed under it, so it then leaves kernels to the program's
 * own threads. */
static bool has_dispatches_left(void)
{
    return !is_exiting && collect_dispatches();
}

/* It polls once more after the last launch. A program that waits for each kernel collects them all
 * itself, and would otherwise have to wake the thread for each. */
static void rest(unsigned wakes_seen, bool has_dispatches)
{
    bool polls = atomic_exchange(&has_launched, false) || has_dispatches;
    /* A launch after this store wakes the thread, and the second look finds one before it. */
    state = polls ? POLLING : ASLEEP;
    sleep_unless_woken(wakes_seen, polls || has_dispatches_left() ? POLL_INTERVAL : 0);
}

static void *run(void *unused)
{
    (void)pthread_setname_np(pthread_self(), "skopa-amd-gpu");
    for (unsigned wakes_seen = wakes; is_open; wakes_seen = wakes) {
        bool has_copies = flight_collect(&copies_flight);
        meter_resume();
        bool has_dispatches = has_dispatches_left();
        if (has_copies)
            await_copies(wakes_seen);
        else
            rest(wakes_seen, has_dispatches);
        state = WORKING;
    }
    return unused;
}

static void drain(void)
{
    uint64_t deadline = module_now() + LONGEST_DRAIN;
    while (collect_all() && module_now() < deadline)
        (void)nanosleep(&(struct timespec){.tv_nsec = DRAIN_NAP}, NULL);
}

/* HIP 5 never shuts the runtime down, and a child that was forked runs its parent's handlers. */
static void drain_at_exit(void)
{
    if (getpid() != process || !is_open)
        return;
    if (!module_give_up_if_interrupted())
        drain();
    listener_close();
    is_exiting = true;
}

bool harvest_open(void)
{
    if (!process && atexit(drain_at_exit) != 0)
        return false;
    process = getpid();
    if (runtime.amd_signal_create(1, 0, NULL, 0, &bell) != HSA_STATUS_SUCCESS)
        return false;
    is_open = true;
    if (!skopa_agent_start_thread(&thread, run, NULL)) {
        is_open = false;
        (void)runtime.signal_destroy(bell);
        return false;
    }
    return true;
}

void harvest_close(void)
{
    if (!is_exiting)
        drain();
    is_open = false;
    harvest_wake();
    (void)pthread_join(thread, NULL);
    (void)runtime.signal_destroy(bell);
}
