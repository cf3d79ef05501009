/* What the records of <skopa/threads.h> add up to, with what the samples tell of each thread. Its
 * memory grows with the tracks and the stacks. */
#ifndef ANALYSIS_THREAD_TIMES_H
#define ANALYSIS_THREAD_TIMES_H

#include "calls/runtimes.h"
#include "published.h"
#include "threads/parallelism.h"

#include <skopa/util/map.h>

#define PROCESS_IO_AMOUNTS (SKOPA_IO_STORAGE_WRITTEN - SKOPA_IO_READ + 1)

struct thread_time {
    bool has_states;
    bool is_in_openmp;
    uint64_t from; /* the first and last moment in the window that has a state */
    uint64_t to;
    uint64_t spent[SPENT_KINDS];
    uint64_t migrations;
    uint64_t last_cpu; /* plus 1; 0 until it has run */
    uint64_t sampled;
    uint64_t yielding;      /* these two are parts of `sampled` */
    uint64_t parallel_work; /* inside OpenMP's parallel regions */
    skopa_stack_id start;   /* as in struct stack_role */
};

struct process_use {
    bool has_memory;
    bool has_io;
    uint64_t peak_resident;
    uint64_t io[PROCESS_IO_AMOUNTS]; /* in the order of the schema's fields */
};

struct wait_key {
    skopa_string_id reason;
    skopa_string_id call;
    skopa_stack_id stack;
};

struct wait_total {
    uint64_t weight;
    bool is_estimated; /* some of its waits stand for others that were not seen */
};

struct thread_times {
    const skopa_catalog *catalog;
    struct window window;
    struct runtimes runtimes;
    bool has_states;
    SKOPA_ARRAY(struct thread_time) threads; /* by track id */
    skopa_map processes;                     /* a struct process_use for each track id */
    skopa_map waits;                         /* a struct wait_total for each struct wait_key */
    struct parallelism parallelism;
};

struct thread_times thread_times_make(const skopa_catalog *catalog);
void thread_times_free(struct thread_times *times);

/* Takes samples and the four schemas. False when out of memory. */
bool thread_times_add(struct thread_times *times, enum published kind, const skopa_record *record);

/* Which state a record of `thread_states` has. */
enum spent thread_state_of(const skopa_catalog *catalog, const skopa_record *record);

/* Whether a thread's states come from looking at it now and then. Ranks may differ in that. */
bool thread_states_are_sampled(const skopa_catalog *catalog, skopa_track_id thread);

/* The estimated part of its running time that a thread spun in a runtime. */
uint64_t thread_time_spinning(const struct thread_time *thread);

/* Whether runtimes that give the CPU away can account for half of so much time in the kernel. */
bool thread_times_yield_much(const struct thread_times *times, uint64_t kernel);

#endif
