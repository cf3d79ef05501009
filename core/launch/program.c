/* Starting and reaping the program. The child waits on a socket: one byte lets it exec, and an
 * end of file, from a recorder that died, makes it leave without running anything. */
#include "launch/program.h"

#include "base/clock.h"
#include "base/executable.h"
#include "base/watch.h"
#include "config/launcher.h"

#include <fcntl.h>
#include <limits.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* What execvp searches when PATH is not set. */
#define DEFAULT_PATH "/bin:/usr/bin"
/* Shells and launchers hand on descriptors below this. */
#define PIPE_SEARCH_END 256

void inheritance_save(struct inheritance *inheritance)
{
    (void)sigprocmask(SIG_BLOCK, NULL, &inheritance->blocked);
    (void)sigemptyset(&inheritance->ignored);
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action;
        if (sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN)
            (void)sigaddset(&inheritance->ignored, number);
    }
    (void)getrlimit(RLIMIT_NOFILE, &inheritance->descriptors);
    if (!getcwd(inheritance->folder, sizeof inheritance->folder))
        *inheritance->folder = '\0';
    inheritance->pipes = (fd_set){0};
    /* MPICH kills the job when this closes early, and a crashed rank would not get to say so. */
    int launcher = launcher_descriptor();
    for (int descriptor = 0; descriptor < PIPE_SEARCH_END; descriptor++) {
        struct stat status;
        if (descriptor != STDERR_FILENO && descriptor != launcher &&
            fstat(descriptor, &status) == 0 &&
            (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode)))
            FD_SET(descriptor, &inheritance->pipes);
    }
}

const char *inheritance_lost_folder(const struct inheritance *inheritance)
{
    char now[PATH_MAX];
    bool is_lost = *inheritance->folder && !getcwd(now, sizeof now) && errno == ENOENT;
    return is_lost ? inheritance->folder : NULL;
}

void inheritance_release_pipes(const struct inheritance *inheritance)
{
    /* A stand-in keeps the number taken, so that a plugin's stray print reaches no file of ours. */
    int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    if (nothing < 0)
        return;
    for (int descriptor = 0; descriptor < PIPE_SEARCH_END; descriptor++) {
        if (FD_ISSET(descriptor, &inheritance->pipes))
            (void)dup2(nothing, descriptor);
    }
    (void)close(nothing);
}

/* 0, or the errno that exec would give. */
static int check_file(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return errno;
    if (S_ISDIR(status.st_mode))
        return EISDIR;
    return access(path, X_OK) == 0 ? 0 : errno;
}

/* Like check_file. Sets `lacks_interpreter` if that is the cause of its ENOENT. The exec would tell
 * too, but only after --force has removed the earlier run. */
static int check_program(const char *path, bool *lacks_interpreter)
{
    int failure = check_file(path);
    char interpreter[PATH_MAX];
    enum executable_kind kind =
        failure ? EXECUTABLE_UNKNOWN : executable_inspect(path, interpreter);
    if ((kind != EXECUTABLE_SCRIPT && kind != EXECUTABLE_DYNAMIC) ||
        check_file(interpreter) != ENOENT)
        return failure;
    *lacks_interpreter = true;
    return ENOENT;
}

static int search_path(const char *name, const char *folders, bool *lacks_interpreter)
{
    int failure = ENOENT;
    for (const char *folder = folders;; folder++) {
        int length = (int)strcspn(folder, ":");
        char path[PATH_MAX];
        (void)snprintf(path, sizeof path, "%.*s%s%s", length, folder, length ? "/" : "", name);
        int result = check_program(path, lacks_interpreter);
        if (result == 0)
            return 0;
        if (result == EACCES && access(path, F_OK) == 0)
            failure = EACCES;
        folder += length;
        if (!*folder)
            return failure;
    }
}

static int report_exec_failure(const char *name, int failure, skopa_error *error)
{
    skopa_fail_errno(error, failure, "cannot run %s", name);
    if (failure == ENOENT)
        skopa_advise(error,
                     "The file is there, so its interpreter or dynamic loader is not.\n"
                     "For a script, check the #! line, and that it has no Windows line end.");
    return failure == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_EXECUTE;
}

int program_check(const struct environment *environment, skopa_error *error)
{
    const char *name = environment->api.command[0];
    const char *folders = environment->api.get_variable(&environment->api, "PATH");
    bool searched = !strchr(name, '/');
    bool lacks_interpreter = false;
    int failure = searched ? search_path(name, folders ? folders : DEFAULT_PATH, &lacks_interpreter)
                           : check_program(name, &lacks_interpreter);
    if (failure == 0)
        return 0;
    if (failure == ENOENT && lacks_interpreter)
        return report_exec_failure(name, failure, error);
    if (failure == ENOENT && searched) {
        skopa_fail(error, SKOPA_ERROR_NOT_FOUND, "cannot run %s: it is not on the PATH", name);
        if (check_file(name) == 0)
            skopa_advise(error, "For the one in this folder, write ./%s", name);
        else if (!strchr(name, ' '))
            skopa_advise(error, "Check its name, or give its path.");
    } else {
        skopa_fail_errno(error, failure, "cannot run %s", name);
    }
    if (failure == ENOENT && strchr(name, ' '))
        skopa_advise(error, "Give each argument by itself, or use a shell: sh -c '...'");
    if (failure == EACCES)
        skopa_advise(error, "Make it executable with chmod +x, or name its interpreter first.");
    return failure == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_EXECUTE;
}

/* Returns the errno. */
static int execute(const struct environment *environment)
{
    char **own = environ;
    environ = environment->entries.items;
    char *const *command;
    memcpy(&command, &environment->api.command, sizeof command);
    (void)execvp(command[0], command);
    environ = own;
    return errno;
}

int program_become(const struct config *config, skopa_error *error)
{
    struct environment environment;
    int status = environment_init(&environment, config, error) ? program_check(&environment, error)
                                                               : STATUS_CANNOT_START;
    if (status == 0)
        status = report_exec_failure(config->command[0], execute(&environment), error);
    environment_free(&environment);
    return status;
}

/* Collectors may have started threads, so only async-signal-safe calls are made here. */
static _Noreturn void wait_and_exec(int gate, const struct environment *environment,
                                    const struct inheritance *inheritance)
{
    char go;
    if (recv(gate, &go, 1, 0) != 1)
        _exit(STATUS_CANNOT_START);
    for (int number = 1; number < NSIG; number++)
        (void)signal(number, sigismember(&inheritance->ignored, number) == 1 ? SIG_IGN : SIG_DFL);
    (void)setrlimit(RLIMIT_NOFILE, &inheritance->descriptors);
    (void)sigprocmask(SIG_SETMASK, &inheritance->blocked, NULL);
    int failure = execute(environment);
    (void)send(gate, &failure, sizeof failure, MSG_NOSIGNAL);
    _exit(failure == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_EXECUTE);
}

bool program_fork(struct program *program, const struct environment *environment,
                  const struct inheritance *inheritance, skopa_error *error)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return skopa_fail_errno(error, errno, "cannot make a socket pair");
    pid_t pid = watch_fork(error);
    if (pid == 0) {
        (void)close(ends[0]);
        wait_and_exec(ends[1], environment, inheritance);
    }
    (void)close(ends[1]);
    if (pid < 0) {
        (void)close(ends[0]);
        return false;
    }
    *program = (struct program){pid, ends[0]};
    return true;
}

int program_release(struct program *program, const char *name, skopa_error *error)
{
    int failure = 0;
    /* The other end closes at the exec. If the child was killed meanwhile, that is its status. */
    if (send(program->gate, "", 1, MSG_NOSIGNAL) == 1)
        (void)TEMP_FAILURE_RETRY(recv(program->gate, &failure, sizeof failure, MSG_WAITALL));
    (void)close(program->gate);
    program->gate = -1;
    if (failure == 0)
        return 0;
    return report_exec_failure(name, failure, error);
}

void program_abandon(struct program *program)
{
    if (program->pid <= 0)
        return;
    if (program->gate >= 0)
        (void)close(program->gate);
    (void)kill(program->pid, SIGKILL);
    (void)waitpid(program->pid, NULL, 0);
    program->pid = 0;
}

pid_t child_find_ended(void)
{
    siginfo_t child = {0};
    return waitid(P_ALL, 0, &child, WEXITED | WNOHANG | WNOWAIT) == 0 ? child.si_pid : -1;
}

void child_reap(pid_t child, pid_t program, struct ending *ending)
{
    siginfo_t end = {0};
    if (child == program && !atomic_load(&ending->ended) &&
        waitid(P_PID, (id_t)child, &end, WEXITED | WNOWAIT) == 0) {
        ending->wait_status =
            end.si_code == CLD_EXITED ? W_EXITCODE(end.si_status, 0) : W_EXITCODE(0, end.si_status);
        ending->time = clock_now();
        /* Pairs with every load of `ended`, in either process. */
        atomic_store(&ending->ended, true);
    }
    struct rusage usage;
    if (wait4(child, NULL, 0, &usage) != child)
        return;
    ending->user_time += skopa_from_timeval(usage.ru_utime);
    ending->kernel_time += skopa_from_timeval(usage.ru_stime);
    uint64_t resident_size = (uint64_t)usage.ru_maxrss << 10;
    if (resident_size > ending->largest_resident_size)
        ending->largest_resident_size = resident_size;
}

void ending_detach(struct ending *ending, enum detachment cause)
{
    ending->detachment = cause;
    ending->time = clock_now();
    /* Pairs with every load of `ended`, in either process. */
    atomic_store(&ending->ended, true);
}

int ending_exit_status(const struct ending *ending)
{
    int status = ending->wait_status;
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
