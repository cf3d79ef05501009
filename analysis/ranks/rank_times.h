/* How a job's time is spread over its ranks, for each function, MPI call, kernel and region.
 *
 * Records come rank by rank. What one rank adds up to is folded into each subject's least, sum and
 * most when the next begins. So memory grows with the subjects plus the ranks, and a rank costs
 * time for its own records alone.
 *
 * A rank that waits for another spins, and uses as much CPU. Samples are therefore split into work,
 * MPI, and OpenMP's spinning. Functions get only the work; the rest of MPI goes to the call that
 * the program made. */
#ifndef ANALYSIS_RANK_TIMES_H
#define ANALYSIS_RANK_TIMES_H

#include "calls/runtimes.h"
#include "facts.h"
#include "published.h"

#include <skopa/util/map.h>

enum subject_kind {
    SUBJECT_FUNCTION,       /* its own code */
    SUBJECT_FUNCTION_TOTAL, /* with the work of those that it calls */
    SUBJECT_MPI_CALL,
    SUBJECT_KERNEL,
    SUBJECT_REGION,
    SUBJECT_KINDS
};

static inline bool subject_is_sampled(enum subject_kind kind)
{
    return kind <= SUBJECT_MPI_CALL;
}

struct rank_subject {
    uint32_t kind;
    skopa_string_id name;
    skopa_string_id scope; /* a function's module, or a region's category */
};

enum rank_load {
    LOAD_WORK,
    LOAD_MPI,
    LOAD_OTHER, /* the rest of the CPU time, which only a report knows: mostly the system's */
    LOAD_GPU,
    RANK_LOADS
};

/* A rank is cut short if its program or its recording was killed. */
enum rank_ending { RANK_WHOLE, RANK_CUT_SHORT, RANK_ENDINGS };

struct rank_time {
    uint64_t loads[RANK_LOADS];
    uint64_t busiest_thread; /* its work */
    uint64_t samples;
    uint64_t sampled;
    uint64_t cpu_time;
    bool has_cpu_time;
};

struct subject_time {
    uint64_t current; /* on the rank that is being read */
    uint64_t most;
    uint32_t slowest; /* the id of the rank that has it */
    struct {
        uint32_t ranks; /* that have any; the other two are of these */
        uint64_t least;
        uint64_t sum;
    } by_ending[RANK_ENDINGS];
};

struct subject_share {
    uint32_t subject;
    uint64_t time;
};

/* The rank with the most of a load, and where its time went. */
struct rank_leader {
    uint32_t rank; /* its id, or 0 */
    SKOPA_ARRAY(struct subject_share) shares;
};

/* What a stack's samples count for. It is worked out once for the whole job, and kept small, since
 * looking it up is most of what a sample costs. */
struct stack_subjects {
    uint32_t own : 30; /* its leaf function, or the MPI call that it is in; 0 until it is known */
    uint32_t is_in_mpi : 1;
    uint32_t is_work : 1;
    union {
        uint32_t total;                /* outside MPI; 0 if the function is among its callers too */
        skopa_string_id caller_module; /* inside MPI: of the code that made the call */
    };
    skopa_stack_id caller;
    uint32_t visit; /* its index among the visits, if the one there is of this stack */
};

/* A stack of the current rank's, or a caller of one. Callers come first. */
struct stack_visit {
    skopa_stack_id stack;
    uint32_t caller; /* its index plus 1, or 0 */
    struct stack_subjects subjects;
    uint64_t weight;
};

/* All that folding a rank changes. */
struct rank_sums {
    SKOPA_ARRAY(struct subject_time) subjects; /* by id */
    SKOPA_ARRAY(uint32_t) met;                 /* the subjects that the current rank has */
    SKOPA_ARRAY(struct stack_visit) visits;
    struct rank_leader leaders[RANK_LOADS];
};

struct rank_times {
    const skopa_catalog *catalog;
    struct window window;
    bool is_out_of_order; /* the records were sorted by time, so the sums are of no use */
    uint32_t rank;        /* the id of the one that is being read, or 0 */
    skopa_track_id track; /* of the last record */
    skopa_map subjects;   /* a struct rank_subject to its id */
    struct rank_sums sums;
    SKOPA_ARRAY(struct rank_time) ranks;       /* by id */
    SKOPA_ARRAY(struct stack_subjects) stacks; /* by id */
    SKOPA_ARRAY(uint64_t) thread_work;         /* by track id */
};

struct rank_times rank_times_make(const skopa_catalog *catalog);
void rank_times_free(struct rank_times *times);

/* Takes any record of a job. False when out of memory. */
bool rank_times_add(struct rank_times *times, struct runtimes *runtimes, enum published kind,
                    const skopa_record *record);

/* The sums with the last rank folded in. Free them even when this runs out of memory. */
bool rank_times_settle(const struct rank_times *times, struct rank_sums *sums);
void rank_sums_free(struct rank_sums *sums);

enum rank_ending rank_ending_of(const skopa_catalog *catalog, uint32_t rank_id);

#endif
