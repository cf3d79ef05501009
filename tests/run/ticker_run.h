/* Runs of skopa with the test plugins alone, so that these tests hold wherever skopa starts. */
#ifndef TICKER_RUN_H
#define TICKER_RUN_H

#include "process.h"

#include <stdlib.h>

/* The arguments of `skopa run` into the folder "out". More options, "--" and a command follow. */
#define TICKER_RUN test_stage("bin/skopa"), "run", "-c", ticker_config(), "-o", "out"

/* A shell command that says when it runs, and then runs until the file "go" exists. */
#define UNTIL_GO "echo $$ > pid; while [ ! -e go ]; do sleep 0.02; done"

static inline const char *ticker_config(void)
{
    const char *path = test_format("%s/ticker.yaml", getenv("HOME"));
    /* Once only: a skopa that is starting may be reading it. */
    if (!test_exists(path))
        test_write_file(
            path, test_format("plugin_path: ['%s']\ncollectors: [ticker]\nexporters: [tally]\n",
                              test_stage("tests/plugins")));
    return path;
}

static inline const char *tally(void)
{
    return test_read_file("out/tally.txt", NULL);
}

static inline size_t count_of(const char *text, const char *part)
{
    size_t count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

static inline pid_t await_pid(void)
{
    return (pid_t)strtol(process_await_text("pid", "\n"), NULL, 10);
}

/* The first child of one of our own processes. */
static inline pid_t first_child(pid_t pid)
{
    const char *list = test_read_file(test_format("/proc/%d/task/%d/children", pid, pid), NULL);
    return (pid_t)strtol(list, NULL, 10);
}

#endif
