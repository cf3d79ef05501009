/* Passing signals on. */
#include "launch/relay.h"

#include "base/clock.h"

#include <skopa/util/file.h>

#include <sys/prctl.h>
#include <sys/signalfd.h>

/* A scheduler signals a job's processes one after another; this gives it time to reach the witness.
 */
#define GRACE (20 * SKOPA_MILLISECOND)
/* How long to wait for a recorder that a plugin holds up. */
#define PATIENCE SKOPA_SECOND

#define RECORDER_NAME "recorder"

void relay_signals(sigset_t *signals)
{
    static const int others[] = {SIGSEGV, SIGBUS, SIGILL,  SIGFPE,
                                 SIGTRAP, SIGSYS, SIGTTIN, SIGTTOU};
    (void)sigfillset(signals);
    for (size_t i = 0; i < SKOPA_COUNT_OF(others); i++)
        (void)sigdelset(signals, others[i]);
}

void witness_begin(struct witness *witness, int descriptor)
{
    struct signalfd_siginfo signal;
    while (read(descriptor, &signal, sizeof signal) == sizeof signal)
        ;
    atomic_store(&witness->since, clock_now());
}

void witness_look(struct witness *witness, int descriptor)
{
    uint64_t now = clock_now();
    struct signalfd_siginfo signal;
    while (read(descriptor, &signal, sizeof signal) == sizeof signal) {
        /* Our own failed writes raise SIGPIPE and SIGXFSZ. */
        if (signal.ssi_signo >= NSIG || signal.ssi_pid == (uint32_t)getpid())
            continue;
        /* The time goes first, so that relay_forget_strays never takes a new count for an old. */
        atomic_store(&witness->last_seen[signal.ssi_signo], now);
        atomic_fetch_add(&witness->seen[signal.ssi_signo], 1);
    }
    /* Pairs with the load in relay_settle, which then sees the counts above. */
    atomic_store(&witness->looked, now);
}

void witness_disguise(void)
{
    (void)prctl(PR_SET_NAME, RECORDER_NAME);
    /* The kernel shows the command line from where the arguments lie, end to end from argv[0]. */
    skopa_buffer line = {0};
    skopa_error ignored;
    if (skopa_file_read("/proc/self/cmdline", SIZE_MAX, &line, &ignored) &&
        line.size >= sizeof RECORDER_NAME &&
        strcmp(skopa_buffer_text(&line), program_invocation_name) == 0)
        strncpy(program_invocation_name, RECORDER_NAME, line.size);
    skopa_buffer_free(&line);
}

void relay_hold(struct relay *relay, const siginfo_t *signal)
{
    if (signal->si_pid == getpid())
        return;
    /* Ordinary signals that are pending together merge, as the kernel would merge them. */
    for (size_t i = 0; i < relay->count && signal->si_signo < SIGRTMIN; i++) {
        if (relay->held[i].info.si_signo == signal->si_signo)
            return;
    }
    if (relay->count < RELAY_CAPACITY)
        relay->held[relay->count++] = (struct held_signal){*signal, clock_now()};
}

void relay_forget_strays(struct relay *relay)
{
    struct witness *witness = relay->witness;
    uint64_t now = clock_now();
    for (int number = 1; number < NSIG && relay->count == 0; number++) {
        unsigned count = atomic_load(&witness->seen[number]);
        if (count > 0 && atomic_load(&witness->last_seen[number]) + PATIENCE < now)
            (void)atomic_compare_exchange_strong(&witness->seen[number], &count, 0);
    }
}

/* Uses up the witness's word on a signal. */
static bool was_witnessed(struct witness *witness, int number)
{
    if (number < SIGRTMIN)
        return atomic_exchange(&witness->seen[number], 0) > 0;
    return atomic_load(&witness->seen[number]) > 0 && atomic_fetch_sub(&witness->seen[number], 1);
}

static bool is_from_terminal(const siginfo_t *signal)
{
    int number = signal->si_signo;
    return signal->si_code == SI_KERNEL &&
           (number == SIGINT || number == SIGQUIT || number == SIGTSTP || number == SIGWINCH);
}

/* The shell waits for the supervisor, so that must stop with the program. */
static void stop_too(void)
{
    sigset_t stop;
    (void)sigemptyset(&stop);
    (void)sigaddset(&stop, SIGTSTP);
    (void)raise(SIGTSTP);
    (void)sigprocmask(SIG_UNBLOCK, &stop, NULL);
    (void)sigprocmask(SIG_BLOCK, &stop, NULL);
}

static void settle(struct relay *relay, const struct held_signal *held, pid_t program)
{
    const siginfo_t *signal = &held->info;
    /* A key pressed while skopa was starting found no program, and there only the witness knows. */
    bool program_existed = held->arrived > atomic_load(&relay->witness->since) + GRACE;
    bool to_group = was_witnessed(relay->witness, signal->si_signo) ||
                    (program_existed && is_from_terminal(signal));
    if (!to_group || getpgid(program) != getpgrp()) {
        if (signal->si_code == SI_QUEUE)
            (void)sigqueue(program, signal->si_signo, signal->si_value);
        else
            (void)kill(program, signal->si_signo);
    }
}

static bool is_held(const struct relay *relay, int number)
{
    for (size_t i = 0; i < relay->count; i++) {
        if (relay->held[i].info.si_signo == number)
            return true;
    }
    return false;
}

void relay_settle(struct relay *relay, pid_t program, pid_t recorder)
{
    while (relay->count > 0) {
        struct held_signal oldest = relay->held[0];
        uint64_t age = clock_now() - oldest.arrived;
        bool looked = atomic_load(&relay->witness->looked) >= oldest.arrived + GRACE;
        if (recorder && !looked && age < PATIENCE) {
            /* It wakes the recorder, and is no signal that we forward. */
            (void)kill(recorder, SIGCHLD);
            return;
        }
        memmove(relay->held, relay->held + 1, --relay->count * sizeof oldest);
        settle(relay, &oldest, program);
        if (oldest.info.si_signo == SIGTSTP && !is_held(relay, SIGCONT))
            stop_too();
    }
}
