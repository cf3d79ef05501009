/* Runs one command at a time, and leaves nothing of it behind to disturb the next. */
#ifndef OVERHEAD_CHILD_H
#define OVERHEAD_CHILD_H

#include <skopa/error.h>
#include <skopa/util/proc.h>

#include <signal.h>

struct children {
    uint64_t timeout; /* for each; 0 for none */
    int interruption; /* the signal that asked skopa to stop, or 0 */
    sigset_t awaited;
    sigset_t inherited_mask;
    skopa_proc_ids spared; /* below skopa from the start, as is the tee of `> >(tee log)` */
};

enum child_end { CHILD_ENDED, CHILD_TIMED_OUT, CHILD_WANTED_TERMINAL };

struct child {
    const char *const *command; /* begins with a path */
    char *const *environment;
    const char *input; /* these three are paths, or NULL for /dev/null */
    const char *output;
    const char *errors;
    /* The results. */
    enum child_end end;
    int wait_status; /* if it ended by itself */
    bool left_processes;
};

/* From here to children_end, a signal that would end skopa only sets `interruption`. */
void children_begin(struct children *children, uint64_t timeout);
void children_end(struct children *children);

/* Fails if it cannot start. After an interruption the results mean nothing. */
bool child_run(struct children *children, struct child *child, skopa_error *error);

#endif
