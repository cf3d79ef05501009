/* skopa-meter: see meter.h. It sleeps while the command runs. It is a program of its own because a
 * process's peak memory starts from that of the one it was forked from. */
#include "meter.h"

#include <skopa/util/clock.h>
#include <skopa/util/proc.h>

#include <limits.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

enum { EXIT_BROKEN = 125, EXIT_NOT_RUN = 127, EXIT_SIGNAL = 128 };

static int complain(const char *action, const char *subject, int status)
{
    fprintf(stderr, METER_NAME ": cannot %s %s: %s\n", action, subject, strerror(errno));
    return status;
}

static _Noreturn void become(char **variables, char **command)
{
    for (; variables + 1 < command; variables++)
        (void)(strchr(*variables, '=') ? putenv(*variables) : unsetenv(*variables));
    (void)execvp(command[0], command);
    _exit(complain("run", command[0], EXIT_NOT_RUN));
}

static uint64_t field_of(const char *status, const char *label)
{
    const char *at = strstr(status, label);
    return at ? strtoull(at + strlen(label), NULL, 10) : 0;
}

/* 0 if no meter is found above. */
static uint64_t find_peak_above(void)
{
    static const char meter[] = "Name:\t" METER_NAME "\n";
    skopa_buffer content = {0};
    uint64_t peak = 0;
    bool is_found = false;
    int32_t pid = skopa_proc_is_ours() ? getppid() : 0;
    while (pid > 0 && skopa_proc_read(pid, 0, "status", &content)) {
        const char *status = skopa_buffer_text(&content);
        is_found = strncmp(status, meter, sizeof meter - 1) == 0;
        if (is_found)
            break;
        uint64_t own = field_of(status, "\nVmHWM:") * 1024;
        peak = own > peak ? own : peak;
        pid = (int32_t)field_of(status, "\nPPid:");
    }
    skopa_buffer_free(&content);
    return is_found ? peak : 0;
}

static uint64_t nanoseconds(struct timeval time)
{
    return (uint64_t)time.tv_sec * SKOPA_SECOND + (uint64_t)time.tv_usec * 1000;
}

static bool measure(char **variables, char **command, struct reading *reading)
{
    /* An orphan's time would otherwise count for whoever is above. */
    (void)prctl(PR_SET_CHILD_SUBREAPER, 1);
    (void)signal(SIGCHLD, SIG_DFL);
    uint64_t start = skopa_clock_read(CLOCK_MONOTONIC);
    pid_t child = fork();
    if (child < 0)
        return false;
    if (child == 0)
        become(variables, command);
    int status = 0;
    for (pid_t ended = 0; ended != child;) {
        ended = wait(&status);
        if (ended < 0 && errno != EINTR)
            return false;
    }
    reading->wall = skopa_clock_read(CLOCK_MONOTONIC) - start;
    while (waitpid(-1, NULL, WNOHANG) > 0)
        continue;
    struct rusage usage;
    if (getrusage(RUSAGE_CHILDREN, &usage) != 0)
        return false;
    reading->cpu = nanoseconds(usage.ru_utime) + nanoseconds(usage.ru_stime);
    reading->peak = (uint64_t)usage.ru_maxrss * 1024;
    reading->peak_above = find_peak_above();
    reading->wait_status = status;
    return true;
}

static bool save(const char *prefix, const struct reading *reading)
{
    char path[PATH_MAX];
    (void)snprintf(path, sizeof path, "%sXXXXXX", prefix);
    int descriptor = mkstemp(path);
    return descriptor >= 0 && write(descriptor, reading, sizeof *reading) == sizeof *reading &&
           close(descriptor) == 0;
}

int main(int count, char **arguments)
{
    int dashes = 2;
    while (dashes < count && strcmp(arguments[dashes], "--") != 0)
        dashes++;
    if (dashes + 1 >= count) {
        fputs(METER_NAME " is a part of `skopa overhead`, and is not run by hand.\n", stderr);
        return EXIT_BROKEN;
    }
    struct reading reading;
    if (!measure(arguments + 2, arguments + dashes + 1, &reading))
        return complain("measure", arguments[dashes + 1], EXIT_BROKEN);
    if (!save(arguments[1], &reading))
        return complain("write", arguments[1], EXIT_BROKEN);
    int status = (int)reading.wait_status;
    return WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_SIGNAL + WTERMSIG(status);
}
