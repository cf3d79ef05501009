/* Each process's resident memory and I/O, from /proc. */
#ifndef THREADS_GAUGES_H
#define THREADS_GAUGES_H

#include "lives.h"

#define GAUGE_IO_KINDS 4

struct gauge {
    int32_t pid;
    int32_t parent;
    skopa_track_id track;
    uint64_t read_at; /* 0 while the process is not followed */
    uint64_t io_since;
    uint64_t resident;
    uint64_t io[GAUGE_IO_KINDS];           /* the totals, in the order of the schema */
    uint64_t io_accounted[GAUGE_IO_KINDS]; /* in its rows, or in those of its ended children */
    bool was_idle;                         /* its last row of I/O was all zeros */
};

/* All zero may be freed. */
struct gauges {
    struct lives *lives;
    skopa_schema_id memory;
    skopa_schema_id io;
    skopa_map all; /* by pid */
    SKOPA_ARRAY(struct gauge *) followed;
    uint64_t read_at; /* 0 before the first reading, which is the baseline */
};

bool gauges_init(struct gauges *gauges, struct lives *lives, skopa_error *error);
void gauges_read(struct gauges *gauges, uint64_t now);
void gauges_free(struct gauges *gauges);

#endif
