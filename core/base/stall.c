/* The guard counts its own ticks, and so not the time for which the process was stopped. */
#include "base/stall.h"

#include "base/threads.h"
#include "base/watch.h"

#include <skopa/util/clock.h>

#include <poll.h>
#include <signal.h>
#include <unistd.h>

#define TICK (100 * SKOPA_MILLISECOND)

static struct timespec time_after(clockid_t clock, uint64_t duration)
{
    uint64_t end = skopa_clock_read(clock) + duration;
    return (struct timespec){(time_t)(end / SKOPA_SECOND), (long)(end % SKOPA_SECOND)};
}

static uint64_t read_progress(const struct stall_guard *guard)
{
    return (guard->pulse ? atomic_load(guard->pulse) : 0) +
           (guard->minds_caller ? skopa_clock_read(guard->caller) : 0);
}

/* A pager that nobody turns is no fault of the disk. */
static bool stderr_is_full(void)
{
    return poll(&(struct pollfd){STDERR_FILENO, POLLOUT, 0}, 1, 0) == 0;
}

static bool is_urged(const struct stall_guard *guard)
{
    sigset_t pending;
    return atomic_load(&guard->is_urged) ||
           (sigpending(&pending) == 0 &&
            (sigismember(&pending, SIGINT) == 1 || sigismember(&pending, SIGTERM) == 1));
}

static void *tell_message(void *context)
{
    const struct stall_guard *guard = context;
    guard->tell("", &guard->message);
    return NULL;
}

/* A batch job's stderr may lie on the same disk, so it takes yet another thread. Returns false if
 * that is stuck. */
static bool speak(struct stall_guard *guard, pthread_t *speaker)
{
    struct timespec deadline = time_after(CLOCK_REALTIME, guard->patience);
    if (threads_start(speaker, tell_message, guard))
        return pthread_timedjoin_np(*speaker, NULL, &deadline) == 0;
    (void)tell_message(guard);
    return true;
}

static void describe(struct stall_guard *guard, const char *outcome, uint64_t waited)
{
    skopa_fail(&guard->message, SKOPA_ERROR_SYSTEM,
               "%s the disk of %.900s, which has not answered for %.0f s", outcome, guard->folder,
               (double)waited / 1e9);
}

static bool is_dismissed(struct stall_guard *guard)
{
    struct timespec next = time_after(CLOCK_MONOTONIC, TICK);
    return sem_clockwait(&guard->dismissal, CLOCK_MONOTONIC, &next) == 0;
}

static void *keep_guard(void *context)
{
    struct stall_guard *guard = context;
    const uint64_t limit = watch_long_timeout(guard->patience);
    pthread_t speaker;
    bool can_speak = true;
    bool has_spoken = false;
    for (uint64_t progress = 0, waited = 0; !is_dismissed(guard);) {
        uint64_t before = progress;
        progress = read_progress(guard);
        waited = progress != before || stderr_is_full() ? 0 : waited + TICK;
        if (waited >= (is_urged(guard) ? guard->patience : limit)) {
            if (can_speak) {
                describe(guard, "gave up on", waited);
                skopa_advise(&guard->message, "Once it is back, `skopa export` makes outputs from "
                                              "what was recorded.");
                (void)speak(guard, &speaker);
            }
            guard->quit(guard->status);
        }
        if (waited >= guard->patience && !has_spoken) {
            describe(guard, "waiting for", waited);
            skopa_advise(&guard->message, "Ctrl-C or SIGTERM gives up, as skopa does after %.0f s.",
                         (double)limit / 1e9);
            can_speak = speak(guard, &speaker);
            has_spoken = true;
        }
    }
    if (!can_speak)
        (void)pthread_join(speaker, NULL);
    return NULL;
}

void stall_guard_start(struct stall_guard *guard)
{
    guard->patience = watch_disk_patience(guard->patience);
    guard->is_running = pthread_getcpuclockid(pthread_self(), &guard->caller) == 0 &&
                        sem_init(&guard->dismissal, 0, 0) == 0 &&
                        threads_start(&guard->thread, keep_guard, guard);
}

void stall_guard_stop(struct stall_guard *guard)
{
    if (!guard->is_running)
        return;
    guard->is_running = false;
    (void)sem_post(&guard->dismissal);
    (void)pthread_join(guard->thread, NULL);
    (void)sem_destroy(&guard->dismissal);
}
