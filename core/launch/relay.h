/* Passing signals on, so that each reaches the program once.
 *
 * A signal sent to skopa alone must be forwarded. One from the terminal, or sent to the process
 * group or the whole job, has reached the program already, and the kernel does not say which it
 * was. So the recorder, which shares that group, stands witness: what it got too is not forwarded.
 */
#ifndef LAUNCH_RELAY_H
#define LAUNCH_RELAY_H

#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#define RELAY_CAPACITY 64

/* In memory that both processes share. */
struct witness {
    atomic_uint seen[NSIG];
    _Atomic uint64_t last_seen[NSIG];
    _Atomic uint64_t since;  /* the program's process has existed from this time */
    _Atomic uint64_t looked; /* it has noted all that it got before this time */
};

struct held_signal {
    siginfo_t info;
    uint64_t arrived;
};

/* The supervisor's own. All zero but for the witness to begin with. */
struct relay {
    struct witness *witness;
    struct held_signal held[RELAY_CAPACITY];
    size_t count;
};

/* The signals that skopa's processes block and take in their own time: all but faults, and those
 * that stop a background job at the terminal. */
void relay_signals(sigset_t *signals);

/* [recorder, once the program's process exists] Discards the signals waiting on a signalfd: the
 * program was not there to get them, so they are still to be forwarded. */
void witness_begin(struct witness *witness, int descriptor);

/* [recorder] Takes the signals waiting on a signalfd, and notes them. */
void witness_look(struct witness *witness, int descriptor);

/* [recorder] Renames the process, so that `pkill skopa` or `killall skopa`, which do not reach the
 * program, do not reach the witness either. Overwrites the strings of argv. */
void witness_disguise(void);

/* [supervisor] Keeps a signal until it is known whether the program got it. */
void relay_hold(struct relay *relay, const siginfo_t *signal);

/* [supervisor, when no signal is pending] Forgets those that only the witness got, as from a
 * program that signals its parent. They would pass for the next of their kind, which would be lost.
 */
void relay_forget_strays(struct relay *relay);

/* [supervisor] Forwards or drops the signals that can be judged by now. `recorder` is 0 once it is
 * gone. Call it again soon while any is held. */
void relay_settle(struct relay *relay, pid_t program, pid_t recorder);

#endif
