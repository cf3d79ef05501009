/* All that the tables and findings about threads are made from. docs/collectors/threads.md
 * defines each figure. */
#ifndef ANALYSIS_THREAD_REPORT_H
#define ANALYSIS_THREAD_REPORT_H

#include "profile.h"

struct thread_row {
    uint32_t rank; /* its id */
    int32_t pid;
    int32_t tid;
    const char *name; /* or NULL */
    const struct thread_time *time;
    uint64_t spinning;
    /* Of its team, which has the same `process` and `team`; that is NULL if it is in none. */
    skopa_track_id process;
    const char *team;
    uint64_t work;
};

/* Threads of one process that do the same job at the same time. */
struct team {
    const char *name; /* "OpenMP", or the function that they start in */
    bool is_openmp;
    uint32_t rank;
    int32_t pid;
    int32_t busiest_tid;
    size_t size;
    uint64_t work; /* the sum, then one thread's least and most */
    uint64_t least;
    uint64_t most;
};

enum wait_kind { WAIT_ASLEEP, WAIT_SPINNING, WAIT_UNSEEN };

struct wait_row {
    enum wait_kind kind;
    const char *reason;   /* or NULL, as the next */
    const char *call;     /* the system call; or the runtime's function, when spinning */
    skopa_stack_id stack; /* or 0 */
    struct stack_role role;
    uint64_t ns;
    bool is_estimated;
};

/* All zero is empty. It holds until the profile takes more records. */
struct thread_report {
    const struct profile *profile;
    bool is_sampled;
    bool knows_spinning;
    uint64_t from; /* the first and last moment that has a state */
    uint64_t to;
    uint64_t spent[SPENT_KINDS];
    uint64_t migrations;
    SKOPA_ARRAY(struct thread_row) threads; /* by falling running time */
    SKOPA_ARRAY(struct team) teams;         /* by falling team_idle */
    SKOPA_ARRAY(struct wait_row) waits;     /* by falling time */
    uint64_t waited;                        /* the sum of those */
};

/* Free `report` even when this fails. */
bool thread_report_build(struct thread_report *report, const struct profile *profile,
                         skopa_error *error);
void thread_report_free(struct thread_report *report);

/* The wall time that the report covers. */
uint64_t thread_report_observed(const struct thread_report *report);

/* Appends a wait's stack, "read <- load <- main", in `most` frames and about `room` bytes. It
 * begins with the call that the program made, and ends with main or the thread's function: what
 * lies beyond those is the same everywhere. */
void wait_row_add_place(skopa_buffer *text, const struct runtimes *runtimes,
                        const struct wait_row *row, size_t most, size_t room);

/* Parts of thread_report_build. False when out of memory. */
bool teams_find(struct thread_report *report);
bool waits_rank(struct thread_report *report);

/* The time that a team lacks for all its threads to have worked as long as the busiest. */
static inline double team_idle(const struct team *team)
{
    return (double)team->most * (double)team->size - (double)team->work;
}

/* 1 - mean / most: what even shares would save, from 0 to 1. */
static inline double team_imbalance(const struct team *team)
{
    return team_idle(team) / ((double)team->most * (double)team->size);
}

#endif
