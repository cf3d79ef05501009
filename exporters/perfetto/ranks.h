/* The group "Ranks" of a job: how far its clocks can be trusted, and a row for each rank, in order.
 *
 * The UI orders processes as it likes and draws samples as bare marks. So only these rows show at a
 * glance who works while the others wait. */
#ifndef PERFETTO_RANKS_H
#define PERFETTO_RANKS_H

#include "run.h"

#include <calls/runtimes.h>
#include <skopa/exporter.h>

/* Samples in a row that are all in one MPI call, or all outside MPI. */
struct phase {
    uint64_t start;
    uint64_t end;
    uint64_t samples; /* 0 once it is drawn */
    bool is_in_mpi;
    skopa_stack_id stack; /* the call, or else the callers that all its samples share */
};

struct rank_row {
    uint64_t uuid; /* 0 until it is described */
    struct phase phase;
};

struct ranks {
    struct run *run;
    uint64_t uuid;
    uint32_t count;                    /* 0 unless it is a job */
    SKOPA_ARRAY(struct rank_row) rows; /* by id, for those that are drawn: the lowest */
    struct runtimes runtimes;
};

/* `most` of 0 draws all. */
void ranks_init(struct ranks *ranks, struct run *run, uint64_t most);
void ranks_free(struct ranks *ranks);

/* By a rank's id, which is 0 outside a job. */
static inline bool ranks_are_drawing(const struct ranks *ranks, uint32_t id)
{
    return id == 0 || id < ranks->rows.count;
}

/* Appends "rank 07 on node2", with as many digits as let the UI sort such names. */
void ranks_add_name(const skopa_catalog *catalog, uint32_t id, bool with_host, skopa_buffer *out);

/* Takes a record of `samples`. */
void ranks_add_sample(struct ranks *ranks, const skopa_record *record);

/* After the last record. It also tells the user of doubtful clocks, and of ranks left out. */
void ranks_finish(struct ranks *ranks, const skopa_export_host *host);

#endif
