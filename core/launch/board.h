/* What the supervisor and the recorder share. The recorder writes and the supervisor reads: plain
 * members once an atomic one says that they are set, or after the recorder has ended. */
#ifndef LAUNCH_BOARD_H
#define LAUNCH_BOARD_H

#include "base/watch.h"
#include "launch/program.h"
#include "launch/relay.h"

#include <limits.h>

#define MAX_EXPORTERS 64

enum phase {
    PHASE_PREPARING,
    PHASE_REFUSED,  /* the program will not run: see `failure` and `refusal_status` */
    PHASE_RELEASED, /* `program` and `folder` are set, and the exec is under way */
    PHASE_RUNNING
};

struct board {
    struct watch watch;
    struct witness witness;
    atomic_uint disk_calls; /* odd while the recorder works in the output folder */
    atomic_int phase;
    pid_t program;
    char folder[PATH_MAX];
    char refuge[PATH_MAX]; /* if set, the folder in the end: another file took the capture's name */
    bool exporter_loads[MAX_EXPORTERS]; /* by its index in the config */
    struct ending ending;
    /* The recording goes on after the program while it has descendants. The supervisor may
     * clear it. */
    atomic_bool awaits_children;
    atomic_bool wants_detachment; /* the supervisor sets this one */
    bool capture_finished;
    bool is_flawed; /* a plugin failed, or the capture was cut */
    int refusal_status;
    char failure_source[64];
    skopa_error failure; /* why the recording could not begin or go on */
    bool has_told;       /* the user has heard all of `failure` */
};

#endif
