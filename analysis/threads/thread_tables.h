/* The tables that are computed from what threads did, for reports and exporters alike.
 * docs/collectors/threads.md has their columns. */
#ifndef ANALYSIS_THREAD_TABLES_H
#define ANALYSIS_THREAD_TABLES_H

#include "threads/thread_report.h"

/* `limit` is the most rows. In `parallelism` it joins intervals; elsewhere it drops the last. */
typedef bool thread_table_writer(const struct thread_report *report, size_t limit,
                                 struct table_sink *sink, skopa_error *error);

thread_table_writer threads_write_totals;
thread_table_writer threads_write_parallelism;
thread_table_writer threads_write_imbalance;
thread_table_writer threads_write_waits;
thread_table_writer threads_write_processes;

#define THREAD_TABLES 5

struct thread_table {
    const char *name;
    thread_table_writer *write;
};

extern const struct thread_table thread_tables[THREAD_TABLES];

/* The columns of `parallelism`. */
enum {
    INTERVAL_START,
    INTERVAL_DURATION,
    INTERVAL_RUNNING,
    INTERVAL_SPINNING,
    INTERVAL_RUNNABLE,
    INTERVAL_WAITING,
    INTERVAL_UNKNOWN,
    INTERVAL_COLUMNS
};

#endif
