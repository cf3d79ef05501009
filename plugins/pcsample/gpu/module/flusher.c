/* All the atomics here are sequentially consistent. */
#include "flusher.h"

#include <skopa/agent.h>
#include <skopa/util/clock.h>

#include <semaphore.h>
#include <stdatomic.h>

#define INTERVAL (100 * SKOPA_MILLISECOND)

#define PATIENCE (5 * SKOPA_SECOND)
#define NAP 200000

static void (*flush)(void);
static void (*finish)(void);
static pthread_t thread;
static sem_t bell;
static _Atomic uint64_t asked, answered;
static atomic_bool is_running, must_end, is_paused, is_stuck;

static void rest(void)
{
    struct timespec until;
    (void)clock_gettime(CLOCK_MONOTONIC, &until);
    uint64_t nanoseconds = (uint64_t)until.tv_nsec + INTERVAL;
    until.tv_sec += (time_t)(nanoseconds / SKOPA_SECOND);
    until.tv_nsec = (long)(nanoseconds % SKOPA_SECOND);
    (void)sem_clockwait(&bell, CLOCK_MONOTONIC, &until);
}

static void *run(void *unused)
{
    (void)pthread_setname_np(pthread_self(), "skopa-gpu-pc");
    for (rest(); !must_end && !is_stuck; rest()) {
        uint64_t ticket = asked;
        if (ticket > answered || !is_paused)
            flush();
        answered = ticket;
    }
    if (!is_stuck)
        finish();
    answered = UINT64_MAX;
    return unused;
}

bool flusher_start(void (*each_time)(void), void (*at_the_end)(void))
{
    if (is_running)
        return true;
    flush = each_time;
    finish = at_the_end;
    asked = answered = 0;
    must_end = false;
    is_running = sem_init(&bell, 0, 0) == 0 && skopa_agent_start_thread(&thread, run, NULL);
    return is_running;
}

bool flusher_is_running(void)
{
    return is_running;
}

/* Returns how long it counts for: the clock goes on while a process is stopped. */
static uint64_t nap(void)
{
    uint64_t start = skopa_clock_read(CLOCK_MONOTONIC);
    (void)nanosleep(&(struct timespec){.tv_nsec = NAP}, NULL);
    uint64_t length = skopa_clock_read(CLOCK_MONOTONIC) - start;
    return length < INTERVAL ? length : INTERVAL;
}

static bool await(uint64_t ticket)
{
    int saved_errno = errno;
    (void)sem_post(&bell);
    for (uint64_t waited = 0; answered < ticket && !is_stuck; waited += nap()) {
        if (waited >= PATIENCE)
            is_stuck = true;
    }
    errno = saved_errno;
    return !is_stuck;
}

bool flusher_catch_up(void)
{
    return !is_running || await(++asked);
}

bool flusher_stop(void)
{
    must_end = true;
    if (!await(UINT64_MAX))
        return false;
    (void)pthread_join(thread, NULL);
    is_running = false;
    return true;
}

void flusher_pause(void)
{
    is_paused = true;
}
