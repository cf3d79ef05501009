/* Watching a child process that calls plugins, so that a crash or a hang can be put down to one.
 * A watch lies in memory that child and parent share. */
#ifndef BASE_WATCH_H
#define BASE_WATCH_H

#include <skopa/error.h>
#include <skopa/util/clock.h>

#include <signal.h>
#include <stdatomic.h>
#include <sys/types.h>

/* So many plugin timeouts for what may take long, as when an exporter indexes a large database. */
#define LONG_TIMEOUT_FACTOR 30

enum watch_end { WATCH_OTHER, WATCH_HUNG, WATCH_EXITED };

struct watch {
    atomic_uint calls; /* odd while a plugin has been called and has not returned */
    char plugin[64];
    char callback[16];
    enum watch_end end; /* from watch_explain */
    /* From the handlers of a crash and of an exit. */
    bool lacked_memory;     /* that thread's last failure was for want of it */
    bool crashed_elsewhere; /* on another thread than the one that calls plugins */
    char crashed_in[256];   /* the name of the shared object, if known */
};

/* The parent's own state. All zero to begin with. */
struct watchdog {
    uint64_t idle_limit; /* if set: for so long it may use no CPU time between calls */
    unsigned calls;
    uint64_t cpu_time;
    uint64_t checked;
    uint64_t stuck_for;
    bool fired;
};

/* Zeroed memory that later forks share. */
void *shared_create(size_t size, skopa_error *error);
void shared_destroy(void *memory, size_t size);

/* Forks with no output buffered, so that none is written twice. */
pid_t watch_fork(skopa_error *error);

/* [child] Notes where a fatal signal or an exit strikes, then lets it take its course. */
void watch_crashes(struct watch *watch);

/* [child] Around each call of a plugin. A call within a call takes its place, and one leave ends
 * both. */
void watch_enter(struct watch *watch, const char *plugin, const char *callback);
void watch_leave(struct watch *watch);

/* [parent, several times a second] Kills `child` once one call has lasted `limit` nanoseconds,
 * not counting the time for which either process was stopped. */
void watchdog_check(struct watchdog *watchdog, const struct watch *watch, pid_t child,
                    uint64_t limit);

/* [parent, after the child has ended unasked] Says how: "crashed in poll (SIGSEGV)". Returns the
 * plugin that was being called, or NULL. It is to blame if the code is SKOPA_ERROR_PLUGIN. */
const char *watch_explain(struct watch *watch, const struct watchdog *watchdog, int wait_status,
                          skopa_error *error);

static inline uint64_t watch_long_timeout(uint64_t plugin_timeout)
{
    return plugin_timeout < UINT64_MAX / LONG_TIMEOUT_FACTOR ? plugin_timeout * LONG_TIMEOUT_FACTOR
                                                             : UINT64_MAX;
}

/* With a very short plugin timeout, a busy machine would pass for a disk that does not answer. */
static inline uint64_t watch_disk_patience(uint64_t plugin_timeout)
{
    return plugin_timeout > 2 * SKOPA_SECOND ? plugin_timeout : 2 * SKOPA_SECOND;
}

/* "SIGTERM". Valid until the next call. */
const char *signal_name(int number);

static inline bool signal_is_ctrl_c(const siginfo_t *signal)
{
    return signal->si_signo == SIGINT && signal->si_code == SI_KERNEL;
}

#endif
