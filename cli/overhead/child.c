/* A command has a process group of its own, so Ctrl-C reaches only skopa, and a run that it cuts
 * short is never taken for one that failed or finished. skopa sleeps while the command runs. */
#include "child.h"

#include "base/clock.h"
#include "cli.h"

#include <spawn.h>
#include <sys/prctl.h>
#include <sys/wait.h>

/* For a launcher to end its ranks on other hosts. */
#define GRACE (3 * SKOPA_SECOND)
#define SWEEP_STEP (20 * SKOPA_MILLISECOND)

void children_begin(struct children *children, uint64_t timeout)
{
    *children = (struct children){
        .timeout = timeout,
        .awaited = cli_cancel_on((const int[]){SIGINT, SIGTERM, SIGHUP, SIGQUIT, 0})};
    (void)sigaddset(&children->awaited, SIGCHLD);
    (void)signal(SIGCHLD, SIG_DFL);
    (void)sigprocmask(SIG_BLOCK, &children->awaited, &children->inherited_mask);
    (void)prctl(PR_SET_CHILD_SUBREAPER, 1);
    skopa_proc_list_descendants(&children->spared);
}

/* Returns at a signal, or after that time. */
static void doze(struct children *children, uint64_t time)
{
    struct timespec span = {(time_t)(time / SKOPA_SECOND), (long)(time % SKOPA_SECOND)};
    int number = sigtimedwait(&children->awaited, NULL, &span);
    if (number > 0 && number != SIGCHLD)
        children->interruption = number;
}

void children_end(struct children *children)
{
    doze(children, 0);
    (void)sigprocmask(SIG_SETMASK, &children->inherited_mask, NULL);
    SKOPA_ARRAY_FREE(&children->spared);
}

static void remove_id(skopa_proc_ids *ids, pid_t pid)
{
    for (size_t i = ids->count; i-- > 0;) {
        if (ids->items[i] == pid)
            ids->items[i] = ids->items[--ids->count];
    }
}

/* Strays are the processes below skopa that it did not inherit. Free the list. */
static skopa_proc_ids list_strays(const struct children *children)
{
    skopa_proc_ids strays = {0};
    skopa_proc_ids family = {0};
    skopa_proc_list_descendants(&strays);
    for (size_t i = 0; i < children->spared.count; i++) {
        skopa_proc_list_family(children->spared.items[i], &family);
        for (size_t j = 0; j < family.count; j++)
            remove_id(&strays, family.items[j]);
    }
    SKOPA_ARRAY_FREE(&family);
    return strays;
}

/* Every stray has an ancestor that is skopa's child, so only those are looked at: a process deeper
 * in a spared family may come and go between two listings. */
static bool has_strays(struct children *children)
{
    pid_t ended;
    while ((ended = waitpid(-1, NULL, WNOHANG)) > 0)
        remove_id(&children->spared, ended);
    if (ended < 0 || children->spared.count == 0)
        return ended == 0;
    skopa_proc_ids strays = list_strays(children);
    bool found = false;
    for (size_t i = 0; !found && i < strays.count; i++) {
        skopa_proc_stat stat;
        found = skopa_proc_read_stat(strays.items[i], 0, &stat) && stat.parent == getpid();
    }
    SKOPA_ARRAY_FREE(&strays);
    return found;
}

static void signal_strays(const struct children *children, int number)
{
    skopa_proc_ids strays = list_strays(children);
    for (size_t i = 0; i < strays.count; i++)
        (void)kill(strays.items[i], number);
    SKOPA_ARRAY_FREE(&strays);
}

/* Tells whether there were any. A process that is stuck in the kernel is given up in the end. */
static bool sweep(struct children *children)
{
    if (!has_strays(children))
        return false;
    signal_strays(children, SIGTERM);
    signal_strays(children, SIGCONT);
    for (uint64_t start = clock_now(); has_strays(children) && clock_now() - start < 2 * GRACE;) {
        if (clock_now() - start > GRACE)
            signal_strays(children, SIGKILL);
        doze(children, SWEEP_STEP);
    }
    return true;
}

/* posix_spawn could open them too, but would not tell their failure from the command's. */
static bool open_streams(const struct child *child, int streams[3], skopa_error *error)
{
    const char *const paths[] = {child->input, child->output, child->errors};
    for (int i = 0; i < 3; i++) {
        const char *path = paths[i] ? paths[i] : "/dev/null";
        streams[i] = open(path, O_CLOEXEC | (i ? O_WRONLY | O_CREAT | O_APPEND : O_RDONLY), 0666);
        if (streams[i] < 0)
            return skopa_fail_errno(error, errno, "cannot open %s", path);
    }
    return true;
}

static bool spawn(const struct children *children, const struct child *child, const int streams[3],
                  pid_t *pid, skopa_error *error)
{
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    (void)posix_spawn_file_actions_init(&actions);
    (void)posix_spawnattr_init(&attributes);
    (void)posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);
    (void)posix_spawnattr_setsigmask(&attributes, &children->inherited_mask);
    int failure = 0;
    for (int i = 0; !failure && i < 3; i++)
        failure = posix_spawn_file_actions_adddup2(&actions, streams[i], i);
    char *const *command;
    memcpy(&command, &child->command, sizeof command);
    if (!failure)
        failure = posix_spawn(pid, command[0], &actions, &attributes, command, child->environment);
    (void)posix_spawnattr_destroy(&attributes);
    (void)posix_spawn_file_actions_destroy(&actions);
    return !failure || skopa_fail_errno(error, failure, "cannot start %s", command[0]);
}

/* The kernel stops a whole group that uses the terminal from the background. */
static enum child_end await(struct children *children, pid_t pid, int *wait_status)
{
    uint64_t limit = children->timeout ? children->timeout : INT64_MAX;
    for (uint64_t start = clock_now(); !children->interruption;) {
        int status = 0;
        if (waitpid(pid, &status, WNOHANG | WUNTRACED) != 0 && !WIFSTOPPED(status)) {
            *wait_status = status;
            break;
        }
        if (WIFSTOPPED(status) && (WSTOPSIG(status) == SIGTTIN || WSTOPSIG(status) == SIGTTOU))
            return CHILD_WANTED_TERMINAL;
        uint64_t spent = clock_now() - start;
        if (spent >= limit)
            return CHILD_TIMED_OUT;
        doze(children, limit - spent);
    }
    return CHILD_ENDED;
}

bool child_run(struct children *children, struct child *child, skopa_error *error)
{
    pid_t pid = 0;
    int streams[3] = {-1, -1, -1};
    bool started =
        open_streams(child, streams, error) && spawn(children, child, streams, &pid, error);
    for (int i = 0; i < 3 && streams[i] >= 0; i++)
        (void)close(streams[i]);
    if (!started)
        return false;
    child->end = await(children, pid, &child->wait_status);
    child->left_processes = sweep(children);
    return true;
}
