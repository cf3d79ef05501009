/* Running programs from a test. */
#include "process.h"

#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

struct process process_start(const char *const *arguments)
{
    static unsigned started;
    started++;
    const char *home = getenv("HOME");
    struct process process = {.out_path = test_format("%s/.out-%u", home, started),
                              .err_path = test_format("%s/.err-%u", home, started)};
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_addopen(&files, 0, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&files, 1, process.out_path, O_WRONLY | O_CREAT, 0600);
    posix_spawn_file_actions_addopen(&files, 2, process.err_path, O_WRONLY | O_CREAT, 0600);

    /* Whatever started the tests may have left signals ignored or blocked. */
    sigset_t all;
    sigset_t none;
    sigfillset(&all);
    sigemptyset(&none);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF |
                                              POSIX_SPAWN_SETSIGMASK);

    char *const *writable;
    memcpy(&writable, &arguments, sizeof writable);
    int failure = posix_spawnp(&process.pid, arguments[0], &files, &attributes, writable, environ);
    posix_spawn_file_actions_destroy(&files);
    posix_spawnattr_destroy(&attributes);
    skopa_error error;
    REQUIRE_OK(!failure || skopa_fail_errno(&error, failure, "cannot run %s", arguments[0]),
               &error);
    return process;
}

struct outcome process_wait(struct process process)
{
    int status;
    struct rusage usage;
    REQUIRE(wait4(process.pid, &status, 0, &usage) == process.pid);
    return (struct outcome){
        .status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
        .out = test_read_file(process.out_path, NULL),
        .err = test_read_file(process.err_path, NULL),
        .cpu_seconds = (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
                       (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6};
}

struct outcome process_run(const char *const *arguments)
{
    return process_wait(process_start(arguments));
}

struct outcome process_require_success(struct outcome outcome, const char *file, unsigned line)
{
    if (outcome.status != 0)
        test_abort(file, line, test_format("exit status %d:\n%s", outcome.status, outcome.err),
                   NULL);
    return outcome;
}

void process_needs(const char *program)
{
    if (RUN("sh", "-c", "command -v \"$0\"", program).status != 0)
        test_needs(program);
}

const char *process_await_text(const char *path, const char *text)
{
    for (int waited = 0; waited < 3000; waited++) {
        const char *content = test_exists(path) ? test_read_file(path, NULL) : NULL;
        if (content && strstr(content, text))
            return content;
        usleep(20000);
    }
    test_abort(__FILE__, __LINE__, test_format("\"%s\" never came to %s", text, path), NULL);
}

const char *process_query(const char *database, const char *sql)
{
    process_needs("sqlite3");
    const char *out = SUCCEED(RUN("sqlite3", "-readonly", "-bail", database, sql)).out;
    size_t length = strlen(out);
    return test_format("%.*s", (int)(length ? length - 1 : 0), out);
}

double process_query_number(const char *database, const char *sql)
{
    const char *text = process_query(database, sql);
    char *end;
    double number = strtod(text, &end);
    if (end == text || *end)
        test_abort(__FILE__, __LINE__, test_format("%s gave \"%s\"", sql, text), NULL);
    return number;
}
