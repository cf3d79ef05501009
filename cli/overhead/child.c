/* A command has a process group of its own, so Ctrl-C reaches only skopa, and a run that it cuts
 * short is never taken for one that failed or finished. skopa sleeps while the command runs. */
#include "child.h"

#include "base/clock.h"

#include <skopa/util/proc.h>

#include <spawn.h>
#include <sys/prctl.h>
#include <sys/wait.h>

/* For a launcher to end its ranks on other hosts. */
#define GRACE (3 * SKOPA_SECOND)
#define SWEEP_STEP (20 * SKOPA_MILLISECOND)

void children_begin(struct children *children, uint64_t timeout)
{
    static const int stops[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
    *children = (struct children){.timeout = timeout};
    (void)sigemptyset(&children->awaited);
    (void)sigaddset(&children->awaited, SIGCHLD);
    (void)signal(SIGCHLD, SIG_DFL);
    for (size_t i = 0; i < sizeof stops / sizeof stops[0]; i++) {
        struct sigaction action;
        if (sigaction(stops[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            (void)sigaddset(&children->awaited, stops[i]);
    }
    (void)sigprocmask(SIG_BLOCK, &children->awaited, &children->inherited_mask);
    (void)prctl(PR_SET_CHILD_SUBREAPER, 1);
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
}

static bool has_children(void)
{
    pid_t ended;
    do
        ended = waitpid(-1, NULL, WNOHANG);
    while (ended > 0);
    return ended == 0;
}

static void signal_all(int number)
{
    skopa_proc_ids all = {0};
    skopa_proc_list_descendants(&all);
    for (size_t i = 0; i < all.count; i++)
        (void)kill(all.items[i], number);
    SKOPA_ARRAY_FREE(&all);
}

/* A process that is stuck in the kernel is given up in the end. */
static void sweep(struct children *children)
{
    if (!has_children())
        return;
    signal_all(SIGTERM);
    for (uint64_t start = clock_now(); has_children() && clock_now() - start < 2 * GRACE;) {
        if (clock_now() - start > GRACE)
            signal_all(SIGKILL);
        doze(children, SWEEP_STEP);
    }
}

/* Returns 0 or an errno. */
static int spawn(const struct children *children, const struct child *child, pid_t *pid)
{
    const char *const paths[] = {child->input, child->output, child->errors};
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    (void)posix_spawn_file_actions_init(&actions);
    (void)posix_spawnattr_init(&attributes);
    (void)posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);
    (void)posix_spawnattr_setsigmask(&attributes, &children->inherited_mask);
    int failure = 0;
    for (int i = 0; !failure && i < 3; i++)
        failure =
            posix_spawn_file_actions_addopen(&actions, i, paths[i] ? paths[i] : "/dev/null",
                                             i ? O_WRONLY | O_CREAT | O_APPEND : O_RDONLY, 0666);
    char *const *command;
    memcpy(&command, &child->command, sizeof command);
    if (!failure)
        failure = posix_spawn(pid, command[0], &actions, &attributes, command, child->environment);
    (void)posix_spawnattr_destroy(&attributes);
    (void)posix_spawn_file_actions_destroy(&actions);
    return failure;
}

bool child_run(struct children *children, struct child *child, skopa_error *error)
{
    pid_t pid = 0;
    int failure = spawn(children, child, &pid);
    if (failure)
        return skopa_fail_errno(error, failure, "cannot start %s", child->command[0]);
    uint64_t limit = children->timeout ? children->timeout : INT64_MAX;
    uint64_t start = clock_now();
    while (waitpid(pid, &child->wait_status, WNOHANG) == 0 && !children->interruption) {
        uint64_t spent = clock_now() - start;
        child->timed_out = spent >= limit;
        if (child->timed_out)
            break;
        doze(children, limit - spent);
    }
    sweep(children);
    return true;
}
