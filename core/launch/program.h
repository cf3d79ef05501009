/* Starting the program so that it cannot tell skopa from a shell, and learning how it ended. */
#ifndef LAUNCH_PROGRAM_H
#define LAUNCH_PROGRAM_H

#include "launch/environment.h"

#include <limits.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/resource.h>
#include <sys/select.h>

/* As env(1) has them. */
enum { STATUS_CANNOT_START = 125, STATUS_CANNOT_EXECUTE = 126, STATUS_NOT_FOUND = 127 };

/* What skopa inherited and changes for itself, to be handed on as it was. */
struct inheritance {
    sigset_t blocked;
    sigset_t ignored;
    struct rlimit descriptors;
    fd_set pipes;          /* and sockets, but not stderr, nor the launcher's */
    char folder[PATH_MAX]; /* the working folder, or empty */
};

/* A process that waits before its exec. */
struct program {
    pid_t pid;
    int gate;
};

/* Why the recording of a process that skopa did not start is over. */
enum detachment {
    NOT_DETACHED,
    DETACHED_BY_DURATION,
    DETACHED_BY_SIGNAL,
    DETACHED_BY_EXIT,
    DETACHED_BY_FAILURE
};

struct ending {
    atomic_bool ended; /* publishes the next three */
    enum detachment detachment;
    int wait_status;
    _Atomic uint64_t time; /* moves on while the recording waits for children */
    /* Of the program and of every other process that came to us to be reaped. */
    uint64_t user_time;
    uint64_t kernel_time;
    uint64_t largest_resident_size;
    bool has_times; /* after a detachment: the two times are known */
};

void inheritance_save(struct inheritance *inheritance);

/* The path that the working folder had, if it has been removed since. Else NULL. */
const char *inheritance_lost_folder(const struct inheritance *inheritance);

/* Once the program has its pipes, lets go of skopa's copies, so that their other ends notice when
 * the program closes them. */
void inheritance_release_pipes(const struct inheritance *inheritance);

/* Whether exec will find something to run. Returns 0, or else the exit status that goes with the
 * error. Asking first means that a mistyped name replaces no earlier run. */
int program_check(const struct environment *environment, skopa_error *error);

/* Becomes the config's program, and records nothing. It returns only on failure, as program_check
 * does. */
int program_become(const struct config *config, skopa_error *error);

bool program_fork(struct program *program, const struct environment *environment,
                  const struct inheritance *inheritance, skopa_error *error);

/* Lets it exec, and waits for that. Returns as program_check does. */
int program_release(struct program *program, const char *name, skopa_error *error);

/* Ends and reaps a process that was never released, or whose exec failed. */
void program_abandon(struct program *program);

/* The pid of a child that has ended and is not reaped yet; 0 if all still run, -1 if there is none.
 */
pid_t child_find_ended(void);

/* Reaps that child and adds it to `ending`. If it is `program`, its status is noted before the
 * zombie is gone, so that one of skopa's processes can always learn it. */
void child_reap(pid_t child, pid_t program, struct ending *ending);

/* Ends the run now, with status 0. */
void ending_detach(struct ending *ending, enum detachment cause);

int ending_exit_status(const struct ending *ending);

#endif
