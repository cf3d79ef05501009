/* Threads' states without perf events, from /proc at intervals. */
#ifndef THREADS_CENSUS_H
#define THREADS_CENSUS_H

#include "lives.h"

#include <skopa/util/proc.h>

/* All zero may be freed. */
struct census {
    struct lives *lives;
    int32_t first_pid;
    bool has_schedstat;
    uint64_t taken_at; /* 0 before the first census, which is the baseline */
    skopa_proc_ids processes;
    skopa_proc_ids threads;
    skopa_map code_marks; /* by pid: a number that changes with its executable mappings */
};

void census_attach(struct census *census, struct lives *lives, const skopa_target *target);
void census_take(struct census *census);
void census_finish(struct census *census);
void census_free(struct census *census);

#endif
