/* Describes processes and threads.
 *
 * Perfetto takes a second uuid with one pid or tid for a new task from its descriptor's time on,
 * and gives a sample to the task that holds its ids at the sample's time. So a task is described
 * at a time within its own life, and no later than its first record. */
#ifndef TASKS_H
#define TASKS_H

#include "trace.h"

struct task {
    uint64_t uuid;
    bool is_thread;
    int32_t pid;
    int32_t tid;
    /* These may be NULL. A process keeps the first name that it gets, unless `renamed`. */
    const char *name;
    const char *command;
    bool renamed;
};

void task_describe(struct trace *trace, uint64_t time, const struct task *task);

#endif
