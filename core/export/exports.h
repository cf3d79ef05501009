/* Runs exporters side by side, each in a child process. The caller keeps SIGCHLD and the signals
 * that may cancel blocked, and the workers inherit that: a signal to the whole job leaves them be.
 */
#ifndef EXPORT_EXPORTS_H
#define EXPORT_EXPORTS_H

#include "export/worker.h"

#include <signal.h>

struct export_job {
    const struct config_plugin *entry;
    struct export_board *board; /* its outcome, path, error and notices are the result */
    pid_t pid;                  /* 0 before it starts and after it is reaped */
    bool is_queued;             /* until a process can be had */
    bool has_remains;           /* that are still to be removed */
    struct watchdog watchdog;
    char workspace[PATH_MAX]; /* "" when live */
};

/* All zero, then set `request`. */
struct exports {
    struct export_request request;
    SKOPA_ARRAY(struct export_job) jobs;
    atomic_uint rounds; /* of waiting for them: a pulse for a stall_guard */
    bool interrupted;   /* Ctrl-C cancelled them */
};

/* Starts one exporter, and touches no file itself. Any failure but a lack of memory becomes the
 * job's outcome. */
bool exports_start(struct exports *exports, const struct config_plugin *entry, bool live,
                   skopa_error *error);

/* Reaps the workers that have ended, and kills those that hang. Call it several times a second. */
void exports_tend(struct exports *exports);

bool exports_has_worker(const struct exports *exports, pid_t pid);

/* For when the capture is whole. Waits for all workers, calling `show` with their progress from 0
 * to 1 meanwhile. A signal in `cancel` ends them instead. */
void exports_wait(struct exports *exports, const sigset_t *cancel, void (*show)(double progress));

void exports_free(struct exports *exports);

#endif
