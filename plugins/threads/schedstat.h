/* The scheduler's totals for a thread: Documentation/scheduler/sched-stats.rst in Linux. */
#ifndef THREADS_SCHEDSTAT_H
#define THREADS_SCHEDSTAT_H

#include <stdbool.h>
#include <stdint.h>

struct schedstat {
    uint64_t run_time; /* while the thread runs, it advances at each tick */
    uint64_t delay;    /* runnable without a CPU; it advances when the thread gets one */
    uint64_t arrivals; /* on a CPU */
};

/* False if the thread is gone, or the kernel keeps no such totals. */
bool schedstat_read(int32_t pid, int32_t tid, struct schedstat *stat);

/* Whether the kernel keeps them. */
bool schedstat_exists(void);

/* The thread's state, as the letter of proc_pid_stat(5), and its last CPU. 0 if it has ended. */
char schedstat_read_state(int32_t pid, int32_t tid, uint32_t *cpu);

#endif
