/* Threads' states from perf's records of context switches. */
#ifndef THREADS_SWITCHES_H
#define THREADS_SWITCHES_H

#include "lives.h"

#include "common/rings.h"
#include "common/timebase.h"

/* Where a ring last was full, until the kernel says how much it lost. */
struct blind_spot {
    uint64_t from; /* or 0 */
    uint64_t to;
};

/* All zero may be closed. */
struct switches {
    struct lives *lives;
    struct rings rings;
    struct blind_spot *spots; /* one for each ring */
    struct timebase timebase;
    const struct ring *last_ring; /* that a record was taken from */
    uint64_t last_time;           /* of that record */
    uint64_t known_to;            /* all records up to this time are read */
    uint64_t blind_until;         /* records may be missing before this */
    size_t next_visit;            /* a place in lives.living */
    bool has_schedstat;
};

bool switches_attach(struct switches *switches, struct lives *lives, const skopa_target *target,
                     uint64_t ring_size, skopa_error *error);

bool switches_start(struct switches *switches, skopa_error *error);

/* Reads what the rings hold. */
void switches_drain(struct switches *switches);

/* Also corrects the waits that have ended and looks at those that have not, for as many threads as
 * `budget` nanoseconds allow. */
void switches_visit(struct switches *switches, uint64_t budget);

void switches_finish(struct switches *switches);
void switches_close(struct switches *switches);

#endif
