/* Running programs from a test. Their output goes through files in the scratch folder. */
#ifndef PROCESS_H
#define PROCESS_H

#include "harness.h"

#include <sys/types.h>

struct process {
    pid_t pid; /* also its process group */
    const char *out_path;
    const char *err_path;
};

struct outcome {
    int status; /* the exit status, or 128 + N after signal N */
    const char *out;
    const char *err;
    double cpu_seconds; /* user and kernel, with all that it waited for */
};

#define ARGUMENTS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define RUN(...) process_run(ARGUMENTS(__VA_ARGS__))
#define SKOPA(...) RUN(test_stage("bin/skopa"), __VA_ARGS__)

/* Ends the test, showing the program's stderr, unless it exited with 0. Gives the outcome. */
#define SUCCEED(outcome) process_require_success(outcome, __FILE__, __LINE__)

/* Starts a program from PATH in a process group of its own, with nothing on its stdin. */
struct process process_start(const char *const *arguments);
struct outcome process_wait(struct process process);
struct outcome process_run(const char *const *arguments);
struct outcome process_require_success(struct outcome outcome, const char *file, unsigned line);

/* Calls test_needs unless PATH has `program`. */
void process_needs(const char *program);

/* Waits until a file exists and contains `text`; ends the test after a minute. Gives its content.
 */
const char *process_await_text(const char *path, const char *text);

/* What Debian's sqlite3 prints for a query, without the last newline. */
const char *process_query(const char *database, const char *sql);
double process_query_number(const char *database, const char *sql);

#endif
