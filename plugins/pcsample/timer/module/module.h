/* The agent module of `method: timer`, which is preloaded into every process.
 *
 * Each thread has a timer on its own time in user mode, so the signal interrupts no system call.
 * The signal is SIGURG, whose default is to be ignored: whatever a program does to its handlers,
 * and whatever is pending at an exec, it cannot kill. The timer fires once and the handler sets it
 * again, so a handler that gets past the wrappers sees one stray signal at most.
 *
 * The handler makes raw system calls and copies for itself, since sanitizers replace libc's
 * functions with ones that are not for it. */
#ifndef MODULE_MODULE_H
#define MODULE_MODULE_H

#include "../messages.h"
#include "weight.h"

#include <skopa/agent.h>
#include <skopa/util/clock.h>

#include <pthread.h>
#include <signal.h>
#include <threads.h>

#define TIMER_SIGNAL SIGURG
#define SMALLEST_PAGE 4096

/* Stands in front of libc's function of that name. */
#define WRAPPER __attribute__((visibility("default")))
/* For thread-local storage that a handler reaches without the loader. */
#define IN_STATIC_BLOCK __attribute__((tls_model("initial-exec")))

struct module {
    const skopa_outlet *outlet; /* NULL when this process is not sampled */
    struct timer_setup setup;
    /* A child of vfork or of a raw clone has another, and must leave this memory alone. */
    pid_t pid;
    uint64_t image_start;
};

struct thread {
    skopa_ring ring;
    volatile bool is_sampled;
    int timer;
    struct cpu_clocks clocks; /* at the last sample */
    uint64_t deadline;        /* on the clock of user ticks */
    uint64_t covered;
    uint64_t mappings_sent;
    uintptr_t stack_top; /* or 0 */
    size_t stack_size;
    void *signal_stack;   /* or NULL */
    stack_t shown_stack;  /* what the program takes its alternate stack for, while ours is in use */
    volatile bool blocks; /* the program has blocked every signal, and ours was left out */
};

/* The functions that the wrappers stand in front of. */
struct originals {
    int (*pthread_create)(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *);
    int (*thrd_create)(thrd_t *, thrd_start_t, void *);
    int (*dlclose)(void *);
    int (*sigaction)(int, const struct sigaction *, struct sigaction *);
    sighandler_t (*signal)(int, sighandler_t);
    sighandler_t (*sysv_signal)(int, sighandler_t);
    int (*sigaltstack)(const stack_t *, stack_t *);
    int (*sigprocmask)(int, const sigset_t *, sigset_t *);
    int (*pthread_sigmask)(int, const sigset_t *, sigset_t *);
    int (*sigtimedwait)(const sigset_t *, siginfo_t *, const struct timespec *);
};

extern struct module module;
extern _Thread_local struct thread self IN_STATIC_BLOCK;

/* entry.c */

/* [signal-safe once the module has started] */
const struct originals *originals(void);
/* [signal-safe] Whether this is a process that the module samples. */
bool module_is_active(void);

/* thread.c */

/* Once, before the agent is first asked for an outlet. */
bool threads_prepare(void);
/* Starts sampling the calling thread, also again after a fork. */
void thread_begin(void);
/* [signal-safe] Sets the timer again. Returns the weight of the time since it last did. */
uint64_t thread_advance(void);
/* [signal-safe] */
bool is_from_timer(const siginfo_t *info);

/* sample.c */

/* [signal-safe] */
void sample_take(const ucontext_t *context);

/* action.c */

/* Installs the handler, behind which the program's own action for the signal lives on. */
bool action_take_over(void);

/* mask.c */

/* For a thread that starts with all signals blocked, or with all but ours if `inherited`. */
void mask_adopt(bool inherited);
/* [signal-safe] Whether the program takes the signal for blocked, though `real` lets it in. */
bool mask_hides(const sigset_t *real);

/* signal_stack.c */

/* Memory for a thread's handler to run on, or NULL. Until it is adopted, it is the caller's. */
void *signal_stack_create(void);
void signal_stack_destroy(void *stack);
void signal_stack_adopt(void *stack);
void signal_stack_end(void);

/* mappings.c */

void mappings_prepare(void);
void mappings_after_fork(void);
/* [signal-safe] Sends the mappings that this thread has not sent yet. False if the ring is full. */
bool mappings_send(void);

/* memory.c */

/* [signal-safe] Copies up to the first byte that cannot be read, and returns how many it has.
 * `stable` is how many of them no other thread will unmap meanwhile. */
size_t memory_read(void *to, uintptr_t from, size_t size, size_t stable);

#endif
