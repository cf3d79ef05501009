/* Watching a child process that calls plugins. */
#include "base/watch.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/threads.h"

#include <dlfcn.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

/* A longer gap between checks means that the whole job was stopped, which is no fault of a plugin.
 */
#define LONGEST_TICK (500 * SKOPA_MILLISECOND)

static const int fatal_signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP};
static struct sigaction earlier_actions[NSIG];
static struct watch *crash_watch;

void *shared_create(size_t size, skopa_error *error)
{
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (memory != MAP_FAILED)
        return memory;
    skopa_fail_errno(error, errno, "cannot map shared memory");
    return NULL;
}

void shared_destroy(void *memory, size_t size)
{
    if (memory)
        (void)munmap(memory, size);
}

pid_t watch_fork(skopa_error *error)
{
    (void)fflush(NULL);
    pid_t child = fork();
    if (child < 0) {
        skopa_fail_errno(error, errno, "cannot start a process");
        skopa_advise(error, PROCESS_LIMIT_ADVICE);
    }
    return child;
}

static const void *faulting_address(const ucontext_t *context)
{
    const void *address = NULL;
#if defined(__x86_64__)
    memcpy(&address, &context->uc_mcontext.gregs[REG_RIP], sizeof address);
#elif defined(__aarch64__)
    memcpy(&address, &context->uc_mcontext.pc, sizeof address);
#else
    (void)context;
#endif
    return address;
}

/* libdw, for one, exits, aborts or crashes when it gets no memory. */
static void note_end(void)
{
    crash_watch->lacked_memory = errno == ENOMEM;
    crash_watch->crashed_elsewhere = gettid() != getpid();
}

static void note_crash(int number, siginfo_t *signal, void *context)
{
    note_end();
    /* dladdr is not safe in a handler, but it takes only the loader's recursive lock, and the worst
     * that can follow is the crash that is under way. */
    Dl_info object;
    if (dladdr(faulting_address(context), &object) && object.dli_fname) {
        const char *slash = strrchr(object.dli_fname, '/');
        strncpy(crash_watch->crashed_in, slash ? slash + 1 : object.dli_fname,
                sizeof crash_watch->crashed_in - 1);
    }
    (void)sigaction(number, &earlier_actions[number], NULL);
    /* A fault comes again by itself when this returns. A trap, or a signal that was sent, does not.
     */
    if (signal->si_code <= 0 || number == SIGTRAP)
        (void)raise(number);
}

void watch_crashes(struct watch *watch)
{
    /* A watched process's child has the handler already, which must not become its own successor.
     */
    bool is_installed = crash_watch != NULL;
    crash_watch = watch;
    if (is_installed)
        return;
    (void)atexit(note_end);
    struct sigaction action = {.sa_sigaction = note_crash, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    for (size_t i = 0; i < SKOPA_COUNT_OF(fatal_signals); i++)
        (void)sigaction(fatal_signals[i], &action, &earlier_actions[fatal_signals[i]]);
}

void watch_enter(struct watch *watch, const char *plugin, const char *callback)
{
    strncpy(watch->plugin, plugin, sizeof watch->plugin - 1);
    strncpy(watch->callback, callback, sizeof watch->callback - 1);
    /* Relaxed: the parent reads the names only after the child has died. */
    unsigned calls = atomic_load_explicit(&watch->calls, memory_order_relaxed);
    atomic_store_explicit(&watch->calls, (calls + 1) | 1, memory_order_relaxed);
}

void watch_leave(struct watch *watch)
{
    unsigned calls = atomic_load_explicit(&watch->calls, memory_order_relaxed);
    atomic_store_explicit(&watch->calls, (calls | 1) + 1, memory_order_relaxed);
}

/* Only SIGSTOP counts. A stop for touching the terminal is a plugin's doing, and may never end. */
static bool is_held(pid_t child)
{
    siginfo_t stop = {0};
    return waitid(P_PID, (id_t)child, &stop, WSTOPPED | WNOHANG | WNOWAIT) == 0 && stop.si_pid &&
           stop.si_status == SIGSTOP;
}

static bool is_idle(struct watchdog *watchdog, pid_t child)
{
    clockid_t clock;
    struct timespec used;
    if (!watchdog->idle_limit || clock_getcpuclockid(child, &clock) != 0 ||
        clock_gettime(clock, &used) != 0)
        return false;
    uint64_t before = watchdog->cpu_time;
    watchdog->cpu_time = skopa_from_timespec(used);
    return watchdog->cpu_time == before;
}

void watchdog_check(struct watchdog *watchdog, const struct watch *watch, pid_t child,
                    uint64_t limit)
{
    uint64_t now = clock_now();
    uint64_t gap = now - watchdog->checked;
    unsigned calls = atomic_load_explicit(&watch->calls, memory_order_relaxed);
    if (calls != watchdog->calls || (calls % 2 == 0 && !is_idle(watchdog, child)))
        watchdog->stuck_for = 0;
    else if (gap <= LONGEST_TICK && !is_held(child))
        watchdog->stuck_for += gap;
    watchdog->calls = calls;
    watchdog->checked = now;
    if (calls % 2 == 0 && watchdog->idle_limit)
        limit = watchdog->idle_limit;
    if (watchdog->stuck_for >= limit && !watchdog->fired) {
        watchdog->fired = true;
        (void)kill(child, SIGKILL);
    }
}

const char *signal_name(int number)
{
    static const char *const names[] = {
#define NAMED(signal) [signal] = #signal
        NAMED(SIGHUP),  NAMED(SIGINT),  NAMED(SIGQUIT),   NAMED(SIGILL),  NAMED(SIGTRAP),
        NAMED(SIGABRT), NAMED(SIGBUS),  NAMED(SIGFPE),    NAMED(SIGKILL), NAMED(SIGUSR1),
        NAMED(SIGSEGV), NAMED(SIGUSR2), NAMED(SIGPIPE),   NAMED(SIGALRM), NAMED(SIGTERM),
        NAMED(SIGXCPU), NAMED(SIGXFSZ), NAMED(SIGVTALRM), NAMED(SIGPROF), NAMED(SIGSYS),
#undef NAMED
    };
    static char text[24];
    if (number > 0 && (size_t)number < SKOPA_COUNT_OF(names) && names[number])
        return names[number];
    (void)snprintf(text, sizeof text, "signal %d", number);
    return text;
}

const char *watch_explain(struct watch *watch, const struct watchdog *watchdog, int wait_status,
                          skopa_error *error)
{
    /* A wild pointer in the child may have reached the watch. */
    watch->plugin[sizeof watch->plugin - 1] = '\0';
    watch->callback[sizeof watch->callback - 1] = '\0';
    watch->crashed_in[sizeof watch->crashed_in - 1] = '\0';
    int signal = WIFSIGNALED(wait_status) ? WTERMSIG(wait_status) : 0;
    watch->end = watchdog->fired ? WATCH_HUNG : signal ? WATCH_OTHER : WATCH_EXITED;
    bool in_call = watch->calls % 2 == 1 && !watch->crashed_elsewhere;
    const char *place = in_call ? watch->callback : watch->crashed_in;
    const char *in = *place ? " in " : "";
    if (watchdog->fired && !in_call) {
        skopa_fail(error, SKOPA_ERROR_SYSTEM, "waited for the disk for %.1f s",
                   (double)watchdog->stuck_for / 1e9);
        return NULL;
    }
    if (watchdog->fired) {
        skopa_fail(error, SKOPA_ERROR_PLUGIN, "hung in %s for %.1f s", watch->callback,
                   (double)watchdog->stuck_for / 1e9);
        skopa_advise(error, "If it is only slow, raise plugin_timeout.");
        return watch->plugin;
    }
    if (signal == SIGKILL) {
        skopa_fail(error, SKOPA_ERROR_SYSTEM, "was killed (SIGKILL)");
        skopa_advise(error, "If nobody killed it, memory ran out: check the job's limit.");
        return NULL;
    }
    const char *cause = watch->lacked_memory ? " for want of memory" : "";
    if (signal)
        skopa_fail(error, SKOPA_ERROR_PLUGIN, "crashed%s%s (%s)%s", in, place, signal_name(signal),
                   cause);
    else
        skopa_fail(error, SKOPA_ERROR_PLUGIN, "exited%s%s with status %d%s", in, place,
                   WEXITSTATUS(wait_status), cause);
    if (watch->lacked_memory)
        skopa_error_classify(error, ENOMEM);
    memory_advise(error);
    return in_call ? watch->plugin : NULL;
}
