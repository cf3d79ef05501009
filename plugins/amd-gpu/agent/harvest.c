/* Work is polled: kernels seldom, since nothing waits for the module to see them finish, and copies
 * often. The runtime's one way to sleep on several signals, hsa_amd_signal_wait_any, writes past a
 * buffer and crashes at a timeout in ROCm 7.0 to 7.2.
 *
 * Once the process exits with nothing in flight, the thread calls nothing of the runtime's, which
 * is what lets it stay. All the atomics here are sequentially consistent. */
#include "harvest.h"

#include "copies.h"
#include "listener.h"
#include "meter.h"
#include "queues.h"

#include <linux/futex.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#define POLL_INTERVAL 5000000
#define SHORTEST_COPY_NAP 10000
#define LONGEST_COPY_NAP 100000
#define TIMER_SLACK 1000
#define NUDGE_INTERVAL 50000000
#define LONGEST_DRAIN UINT64_C(1000000000)
#define DRAIN_NAP 200000

enum state { WORKING, POLLING, ASLEEP };

static pthread_t thread;
static _Atomic(enum state) state;
static atomic_uint wakes;
static atomic_bool has_launched; /* since the thread last looked */
static atomic_bool is_open;
static atomic_bool is_exiting;
static atomic_bool is_nudging;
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
    if (state != WORKING)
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

/* The longer ago the last launch, the less often. */
static void await_copies(unsigned wakes_seen)
{
    static unsigned wakes_before;
    static long nap = SHORTEST_COPY_NAP;
    nap = wakes_seen == wakes_before ? nap + nap / 8 : SHORTEST_COPY_NAP;
    nap = nap < LONGEST_COPY_NAP ? nap : LONGEST_COPY_NAP;
    wakes_before = wakes_seen;
    state = POLLING;
    sleep_unless_woken(wakes_seen, nap);
}

/* At exit the runtime's globals are destroyed under it, so it then leaves kernels to the program's
 * own threads. */
static bool has_dispatches_left(void)
{
    return !is_exiting && collect_dispatches();
}

/* It polls once more after the last launch. A program that waits for each kernel collects them all
 * itself, and would otherwise have to wake the thread for each. */
static void rest(unsigned wakes_seen, bool has_dispatches, bool nudges)
{
    bool polls = atomic_exchange(&has_launched, false) || has_dispatches;
    /* A launch after this store wakes the thread, and the second look finds one before it. */
    state = polls ? POLLING : ASLEEP;
    long idle = nudges ? NUDGE_INTERVAL : 0;
    sleep_unless_woken(wakes_seen, polls || has_dispatches_left() ? POLL_INTERVAL : idle);
}

/* Returns whether to come back for more. */
static bool nudge_if_due(void)
{
    static uint64_t last;
    if (is_exiting || !meter_wants_nudges())
        return false;
    uint64_t now = module_now();
    if (now - last >= NUDGE_INTERVAL) {
        last = now;
        /* Either drain_at_exit sees this store, or the second look sees its own. */
        is_nudging = true;
        if (!is_exiting)
            meter_nudge();
        is_nudging = false;
    }
    return true;
}

static void *run(void *unused)
{
    (void)pthread_setname_np(pthread_self(), "skopa-amd-gpu");
    (void)prctl(PR_SET_TIMERSLACK, TIMER_SLACK, 0, 0, 0);
    for (unsigned wakes_seen = wakes; is_open; wakes_seen = wakes) {
        bool has_copies = flight_collect(&copies_flight);
        bool nudges = nudge_if_due();
        meter_resume();
        bool has_dispatches = has_dispatches_left();
        if (has_copies)
            await_copies(wakes_seen);
        else
            rest(wakes_seen, has_dispatches, nudges);
        state = WORKING;
    }
    return unused;
}

static bool is_in_a_nudge(void)
{
    return is_nudging;
}

static void linger_while(bool (*goes_on)(void))
{
    uint64_t deadline = module_now() + LONGEST_DRAIN;
    while (goes_on() && module_now() < deadline)
        (void)nanosleep(&(struct timespec){.tv_nsec = DRAIN_NAP}, NULL);
}

/* HIP 5 never shuts the runtime down, and a child that was forked runs its parent's handlers. */
static void drain_at_exit(void)
{
    if (getpid() != process || !is_open)
        return;
    if (!module_give_up_if_interrupted())
        linger_while(collect_all);
    listener_close();
    is_exiting = true;
    linger_while(is_in_a_nudge);
}

bool harvest_open(void)
{
    if (!process && atexit(drain_at_exit) != 0)
        return false;
    process = getpid();
    is_open = true;
    if (!skopa_agent_start_thread(&thread, run, NULL))
        is_open = false;
    return is_open;
}

void harvest_close(void)
{
    if (!is_exiting)
        linger_while(collect_all);
    is_open = false;
    harvest_wake();
    (void)pthread_join(thread, NULL);
}
