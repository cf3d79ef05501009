/* The supervisor: the process that the user started. It loads no plugin, so it outlives any of
 * them: it relays signals, watches the recorder, and learns how the program ended whatever else
 * fails. */
#ifndef LAUNCH_SUPERVISOR_H
#define LAUNCH_SUPERVISOR_H

#include "export/exports.h"
#include "launch/run.h"

struct run_result {
    bool started;     /* the program ran, and the folder holds a capture */
    int exit_status;  /* the program's, or else 125, 126 or 127 */
    int signal;       /* that ended the program, or 0 */
    bool flawless;    /* no plugin failed, and the capture is whole */
    bool interrupted; /* Ctrl-C ended the program */
    /* Why the program did not run; or, if it did, a failure that the capture could not take in. */
    char error_source[64];
    skopa_error error;
    skopa_error death; /* of the first recorder that died, from watch_explain; or code 0 */
    enum watch_end death_kind;
    char folder[PATH_MAX];
    char capture[PATH_MAX];
    struct exports exports; /* all started, for the caller to wait for and free */
};

/* Returns when the program has ended and the capture is closed. It leaves signals blocked. */
void supervisor_run(const struct run_request *request, struct run_result *result);

#endif
