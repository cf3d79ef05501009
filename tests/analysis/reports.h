/* What the tests of `skopa report` share. Their capture is always in the folder "run". */
#ifndef REPORTS_H
#define REPORTS_H

#include "fixture.h"
#include "process.h"

#define REPORT(...) SUCCEED(SKOPA("report", "run", __VA_ARGS__))
#define SUMMARY() SUCCEED(SKOPA("report", "run")).out

/* What sqlite3 prints for `sql`, once it has imported the report, as CSV, into the table `t`. */
#define REPORT_QUERY(sql, ...) reports_query(REPORT("--format", "csv", __VA_ARGS__).out, sql)
const char *reports_query(const char *csv, const char *sql);

/* Sets the facts of a run that ended with status 0. Times are in milliseconds. */
void reports_set_times(struct fixture *fixture, uint64_t wall, uint64_t user, uint64_t kernel);

/* Adds `count` samples of 1 ms, one each millisecond from `start`. */
void reports_add_samples(struct fixture *fixture, const char *frames, uint64_t start,
                         uint64_t count);

/* A run of 2 s: 700 ms in main;solve, 200 ms in main;load;memcpy, 50 ms in main;solve;memcpy, 40 ms
 * in the kernel and 10 ms unsampled. It is left open for more. */
struct fixture *reports_begin_solver(void);

#endif
