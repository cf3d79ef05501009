/* The kernel guards perf events and /proc/PID/exe by the same check, PTRACE_MODE_READ, so the link
 * tells whether the process is ours to watch. Yama has no say in that mode. */
#include "launch/target.h"

#include "launch/facts.h"

#include <skopa/util/proc.h>

#define FIND_IT "`pgrep -a NAME` and `ps -u \"$USER\"` show the numbers of processes."

static bool parse_pid(const char *text, int32_t *pid, skopa_error *error)
{
    char *end;
    long long number = strtoll(text, &end, 10);
    const char *rest = end + strspn(end, " \t\r\n");
    if (number > 0 && number <= INT32_MAX && !*rest) {
        *pid = (int32_t)number;
        return true;
    }
    if (number > 0 && rest[strspn(rest, ",")] >= '0' && rest[strspn(rest, ",")] <= '9') {
        skopa_fail(error, SKOPA_ERROR_INVALID, "--pid takes one process, and got several");
        return skopa_advise(error, "Choose one, or their parent: children are recorded too.");
    }
    skopa_fail(error, SKOPA_ERROR_INVALID, "--pid needs the number of a process, not '%.100s'",
               text);
    return skopa_advise(error, FIND_IT);
}

/* What follows "\nKEY:" in /proc/PID/status. */
static const char *find_field(const char *status, const char *key)
{
    const char *line = strstr(status, key);
    return line ? line + strlen(key) : "";
}

static bool refuse_stranger(int32_t pid, const char *status, skopa_error *error)
{
    const char *owner = find_field(status, "\nUid:");
    unsigned long user = strtoul(owner, NULL, 10);
    if (*owner && user == getuid()) {
        skopa_fail(error, SKOPA_ERROR_DENIED,
                   "process %d is not dumpable, or has rights that you lack, so the kernel lets "
                   "only root watch it",
                   pid);
        return skopa_advise(error,
                            "That comes of a setuid program, a change of user or group, or "
                            "prctl(PR_SET_DUMPABLE, 0).\n"
                            "Start it under skopa, or have it call prctl(PR_SET_DUMPABLE, 1).");
    }
    skopa_fail(error, SKOPA_ERROR_DENIED, "process %d belongs to another user", pid);
    if (*owner)
        return skopa_advise(error, "Run skopa as that user: sudo -u '#%lu' skopa run --pid %d",
                            user, pid);
    return skopa_advise(error, "Run skopa as that user.");
}

/* The first thread may have ended before the others. 0 if all have. */
static int32_t find_living_thread(int32_t pid)
{
    skopa_proc_ids threads = {0};
    skopa_proc_stat stat;
    int32_t found = 0;
    skopa_proc_list_threads(pid, &threads);
    for (size_t i = 0; !found && i < threads.count; i++) {
        if (skopa_proc_read_stat(pid, threads.items[i], &stat) && !skopa_proc_has_ended(&stat))
            found = threads.items[i];
    }
    SKOPA_ARRAY_FREE(&threads);
    return found;
}

static bool read_command(struct target *target, int32_t tid, skopa_error *error)
{
    skopa_buffer line = {0};
    (void)skopa_proc_read(target->pid, tid, "cmdline", &line);
    const char *text = skopa_buffer_text(&line);
    /* A program that sets its title pads it with terminators. */
    size_t size = line.size;
    while (size > 0 && text[size - 1] == '\0')
        size--;
    const char **words = calloc(size + 2, sizeof *words);
    if (words) {
        words[0] = target->name;
        for (size_t at = 0, count = 0; at < size; at += strlen(text + at) + 1)
            words[count++] = text + at;
        target->command = facts_quote_command(words);
    }
    free(words);
    skopa_buffer_free(&line);
    return target->command || skopa_fail_memory(error);
}

static bool examine(struct target *target, const char *status, skopa_error *error)
{
    int32_t pid = target->pid;
    long process = strtol(find_field(status, "\nTgid:"), NULL, 10);
    if (process != pid) {
        skopa_fail(error, SKOPA_ERROR_INVALID, "%d is a thread of process %ld", pid, process);
        return skopa_advise(error, "skopa records whole processes: --pid %ld", process);
    }
    int32_t tid = find_living_thread(pid);
    if (!tid) {
        skopa_fail(error, SKOPA_ERROR_NOT_FOUND,
                   "process %d has ended, and is a zombie until its parent waits for it", pid);
        return skopa_advise(error, "To record all of its next run: skopa run -- PROGRAM");
    }
    char path[SKOPA_PROC_PATH_SIZE];
    char first;
    skopa_proc_path(path, pid, tid, "exe");
    if (readlink(path, &first, 1) > 0)
        return read_command(target, tid, error);
    if (errno == EACCES || errno == EPERM)
        return refuse_stranger(pid, status, error);
    skopa_fail(error, SKOPA_ERROR_NOT_FOUND,
               "process %d runs no program: it is ending, or part of the kernel", pid);
    return skopa_advise(error, FIND_IT);
}

static bool refuse_absent(int32_t pid, skopa_error *error)
{
    /* /proc may be mounted to hide other users' processes. */
    if (getpgid(pid) >= 0)
        return refuse_stranger(pid, "", error);
    skopa_fail(error, SKOPA_ERROR_NOT_FOUND, "there is no process %d", pid);
    return skopa_advise(error, FIND_IT "\nA container has numbers of its own: take the one that "
                                       "is shown where skopa runs.");
}

bool target_find(struct target *target, const char *text, skopa_error *error)
{
    *target = (struct target){0};
    if (!parse_pid(text, &target->pid, error))
        return false;
    if (target->pid == getpid()) {
        skopa_fail(error, SKOPA_ERROR_INVALID, "process %d is skopa itself", target->pid);
        return skopa_advise(error, "A shell's $$ becomes skopa where that is its last command.");
    }
    if (!skopa_proc_is_ours()) {
        skopa_fail(error, SKOPA_ERROR_UNSUPPORTED,
                   "attaching needs /proc, which is absent or of another pid namespace");
        return skopa_advise(error, "Mount it (with unshare: --mount-proc), or start the program "
                                   "under skopa.");
    }
    skopa_proc_stat stat;
    skopa_buffer status = {0};
    errno = 0;
    bool good = skopa_proc_read_stat(target->pid, 0, &stat) &&
                skopa_proc_read(target->pid, 0, "status", &status);
    if (good) {
        target->start_time = stat.start_time;
        memcpy(target->name, stat.name, sizeof target->name);
    }
    good = good ? examine(target, skopa_buffer_text(&status), error)
                : refuse_absent(target->pid, error);
    /* Then what /proc seemed to say was not so. */
    if (!good && (errno == ENOMEM || errno == EMFILE))
        skopa_fail_errno(error, errno, "cannot look at process %d", target->pid);
    skopa_buffer_free(&status);
    return good;
}

bool target_configure(const struct target *target, struct config *config, skopa_error *error)
{
    const char *key = config->selection.region_count   ? "regions"
                      : config->selection.start_paused ? "start_paused"
                      : config->wait_for_children      ? "wait_for_children"
                                                       : NULL;
    if (key) {
        skopa_fail(error, SKOPA_ERROR_INVALID,
                   "`%s` works only for a program that skopa starts, and not with --pid", key);
        return skopa_advise(error, "Leave it out. --delay and --duration choose the time.");
    }
    config->command = NULL;
    config->env.count = 0;
    config->attached_pid = target->pid;
    config->attached_name = target->name;
    return true;
}

bool target_has_ended(const struct target *target)
{
    skopa_proc_stat stat;
    /* Not the process's own file, for which the kernel visits every thread. */
    if (!skopa_proc_read_stat(target->pid, target->pid, &stat))
        return getpgid(target->pid) < 0;
    return stat.start_time != target->start_time ||
           (skopa_proc_has_ended(&stat) && stat.thread_count <= 1);
}

void target_free(struct target *target)
{
    free(target->command);
    target->command = NULL;
}
