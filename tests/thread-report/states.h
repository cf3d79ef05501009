/* Captures of threads whose states are known, in the folder "run". Times are in milliseconds. */
#ifndef STATES_H
#define STATES_H

#include "reports.h"

#include <skopa/threads.h>

#define THREADS_VIEW() REPORT("--view", "threads").out

/* `method` is the fact `threads.method`. */
struct fixture *states_begin(const char *method, uint64_t duration);

/* Stretches one after another: "0:20 r10 w30 1:5 u5" runs 20 on CPU 0, is runnable for 10, waits
 * 30, runs 5 on CPU 1, and is unknown for 5. */
void states_add(struct fixture *fixture, skopa_track_id thread, uint64_t start, const char *script);

struct known_wait {
    const char *reason;
    const char *call;
    const char *frames;
    uint64_t start;
    uint64_t duration;
    uint64_t weight; /* 0 for its duration */
    uint64_t unselected;
};

void states_add_wait(struct fixture *fixture, skopa_track_id thread, struct known_wait wait);

/* One sample that stands for `weight`. */
void states_add_sample(struct fixture *fixture, skopa_track_id thread, uint64_t time,
                       const char *frames, uint64_t weight);

/* A run of 1 s, in which the thread `reader` waits 500 in read and `app` 600 for a mutex. */
struct fixture *states_begin_pair(const char *method);

/* Exports to SQLite, and gives the path of the database. */
const char *states_export(void);

#endif
