/* Runs exporters in child processes, and clears up after those that fail. */
#include "export/exports.h"

#include "base/clock.h"
#include "export/folder.h"

#include <inttypes.h>
#include <sys/prctl.h>
#include <sys/random.h>
#include <sys/wait.h>
#include <unistd.h>

#define TICK (100 * SKOPA_MILLISECOND)

/* The worker makes it, since a disk may never answer. */
static bool name_workspace(const char *folder, struct export_job *job)
{
    uint64_t number = clock_now();
    (void)!getrandom(&number, sizeof number, GRND_NONBLOCK);
    char name[sizeof WORKSPACE_PREFIX + 16];
    (void)snprintf(name, sizeof name, WORKSPACE_PREFIX "%016" PRIx64, number);
    return folder_join(job->workspace, folder, name, &job->board->error);
}

/* Users know the output by its own name, not by the temporary one. */
static void hide_workspace(struct export_job *job)
{
    const char *name = strrchr(job->workspace, '/');
    for (char *found; name && (found = strstr(job->board->error.what, name));)
        memmove(found, found + strlen(name), strlen(found + strlen(name)) + 1);
}

static void remove_remains(struct export_job *job)
{
    skopa_error ignored;
    if (*job->workspace)
        (void)folder_remove_tree(job->workspace, &ignored);
    else if (job->board->outcome != EXPORT_WRITTEN && *job->board->path)
        (void)folder_remove_tree(job->board->path, &ignored);
    job->has_remains = false;
}

static void conclude(struct export_job *job, int wait_status)
{
    struct export_board *board = job->board;
    job->pid = 0;
    if (board->outcome == EXPORT_UNFINISHED) {
        board->outcome = EXPORT_FAILED;
        if (watch_explain(&board->watch, &job->watchdog, wait_status, &board->error) &&
            board->error.code == SKOPA_ERROR_PLUGIN)
            skopa_advise(&board->error,
                         "Only this output is lost. Please tell the plugin's maker.");
    }
    /* A worker that hung may have waited for the disk, and the program needs its signals passed on.
     */
    job->has_remains = true;
    if (!job->watchdog.fired || atomic_load(&board->recording_over))
        remove_remains(job);
    hide_workspace(job);
}

static bool any_runs(const struct exports *exports)
{
    for (size_t i = 0; i < exports->jobs.count; i++) {
        if (exports->jobs.items[i].pid > 0)
            return true;
    }
    return false;
}

/* The others' threads count against the limit on processes, so one that is not live can wait. */
static void launch(const struct exports *exports, struct export_job *job)
{
    struct export_board *board = job->board;
    const char *workspace = *job->workspace ? job->workspace : NULL;
    pid_t parent = getpid();
    job->pid = watch_fork(&board->error);
    if (job->pid == 0) {
        /* Nobody would be left to tell a live exporter that the recording is over. */
        if (prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == parent)
            worker_run(&exports->request, job->entry, workspace, board);
        watch_enter(&board->watch, job->entry->name, "unloading");
        exit(EXIT_SUCCESS);
    }
    job->is_queued = job->pid < 0 && workspace && any_runs(exports);
    if (job->is_queued) {
        job->pid = 0;
    } else if (job->pid < 0) {
        board->outcome = EXPORT_FAILED;
        conclude(job, 0);
    }
}

bool exports_start(struct exports *exports, const struct config_plugin *entry, bool live,
                   skopa_error *error)
{
    struct export_board *board = shared_create(sizeof *board, error);
    struct export_job *job = board ? SKOPA_ARRAY_PUSH(&exports->jobs) : NULL;
    if (!job) {
        shared_destroy(board, sizeof *board);
        return skopa_fail_memory(error);
    }
    job->entry = entry;
    job->board = board;
    if (!live && !name_workspace(exports->request.folder, job)) {
        board->outcome = EXPORT_FAILED;
        return true;
    }
    launch(exports, job);
    return true;
}

static uint64_t disk_timeout(const struct exports *exports)
{
    return watch_long_timeout(watch_disk_patience(exports->request.config->plugin_timeout));
}

void exports_tend(struct exports *exports)
{
    uint64_t timeout = watch_long_timeout(exports->request.config->plugin_timeout);
    for (size_t i = 0; i < exports->jobs.count; i++) {
        struct export_job *job = &exports->jobs.items[i];
        int status = 0;
        /* Some disks hold a process even against SIGKILL. */
        bool is_unkillable =
            job->watchdog.fired && job->watchdog.stuck_for / 2 > disk_timeout(exports);
        if (job->pid && (waitpid(job->pid, &status, WNOHANG) != 0 || is_unkillable))
            conclude(job, status);
        else if (job->pid)
            watchdog_check(&job->watchdog, &job->board->watch, job->pid, timeout);
    }
    for (size_t i = 0; i < exports->jobs.count; i++) {
        if (exports->jobs.items[i].is_queued)
            launch(exports, &exports->jobs.items[i]);
    }
}

bool exports_has_worker(const struct exports *exports, pid_t pid)
{
    for (size_t i = 0; i < exports->jobs.count; i++) {
        if (exports->jobs.items[i].pid == pid)
            return true;
    }
    return false;
}

static void cancel_all(struct exports *exports, int signal)
{
    for (size_t i = 0; i < exports->jobs.count; i++) {
        struct export_job *job = &exports->jobs.items[i];
        if (!job->pid && !job->is_queued)
            continue;
        if (job->pid) {
            (void)kill(job->pid, SIGKILL);
            (void)waitpid(job->pid, NULL, 0);
        }
        job->is_queued = false;
        if (job->board->outcome == EXPORT_UNFINISHED) {
            job->board->outcome = EXPORT_FAILED;
            skopa_fail(&job->board->error, SKOPA_ERROR_SYSTEM, "cancelled by %s",
                       signal_name(signal));
        }
        conclude(job, 0);
    }
}

/* That of the slowest worker, or -1 when none runs. */
static double least_progress(const struct exports *exports)
{
    double least = -1;
    for (size_t i = 0; i < exports->jobs.count; i++) {
        const struct export_job *job = &exports->jobs.items[i];
        double progress = atomic_load(&job->board->progress) / 1000.0;
        if (job->pid && (least < 0 || progress < least))
            least = progress;
    }
    return least;
}

void exports_wait(struct exports *exports, const sigset_t *cancel, void (*show)(double progress))
{
    for (size_t i = 0; i < exports->jobs.count; i++) {
        struct export_job *job = &exports->jobs.items[i];
        atomic_store(&job->board->recording_over, true);
        job->watchdog.idle_limit = disk_timeout(exports);
        if (job->has_remains)
            remove_remains(job);
    }
    sigset_t awaited = *cancel;
    (void)sigaddset(&awaited, SIGCHLD);
    for (;; atomic_fetch_add(&exports->rounds, 1)) {
        exports_tend(exports);
        double progress = least_progress(exports);
        if (progress < 0)
            return;
        show(progress);
        siginfo_t signal;
        int number = sigtimedwait(&awaited, &signal, &(struct timespec){.tv_nsec = TICK});
        if (number > 0 && number != SIGCHLD) {
            exports->interrupted = signal_is_ctrl_c(&signal);
            cancel_all(exports, number);
        }
    }
}

void exports_free(struct exports *exports)
{
    cancel_all(exports, SIGKILL);
    for (size_t i = 0; i < exports->jobs.count; i++)
        shared_destroy(exports->jobs.items[i].board, sizeof(struct export_board));
    SKOPA_ARRAY_FREE(&exports->jobs);
}
