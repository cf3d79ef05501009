/* Moves the rings' records into the stream: samples, tasks, mappings and losses. */
#ifndef PCSAMPLE_DRAIN_H
#define PCSAMPLE_DRAIN_H

#include "pace.h"
#include "weights.h"

#include "common/rings.h"
#include "common/tasks.h"
#include "common/timebase.h"

#include <skopa/collector.h>

/* What is remembered about one ring. */
struct lane {
    uint64_t time; /* of the last record */
    struct gaps gaps;
    uint64_t throttled_at;   /* or 0 */
    uint64_t throttled_time; /* not yet reported, being less than one sample */
    int32_t born;            /* the task that the last record, if it was a fork, told of */
};

/* All zero may be freed. */
struct drain {
    const skopa_host *host;
    skopa_stream *stream;
    skopa_schema_id schema;
    struct rings rings;
    struct lane *lanes; /* one for each ring */
    struct timebase timebase;
    struct tasks tasks;
    struct weights weights;
    uint64_t tick;   /* of the scheduler, in nanoseconds */
    bool overflowed; /* a ring has lost records */
    struct pace pace;
    uint64_t read_until; /* every record before this time has been read */
    uint64_t task_count; /* births less ends, as far as their records were kept */
    uint64_t lost_time;  /* the CPU time that the lost samples stand for */
    bool dropped;        /* the pipeline was full; its reader clears this */
    bool joins_stacks;
    uint64_t last_partial; /* the time of the last sample that is to be joined, or 0 */
    bool finishing;
};

bool drain_init(struct drain *drain, const skopa_host *host, skopa_stream *stream,
                skopa_error *error);
bool drain_attach(struct drain *drain, const struct perf_event_attr *attributes, int32_t pid,
                  uint64_t ring_size, skopa_error *error);

/* Reads what the rings hold now. `emptied` is false if some was left for a pipeline that is full.
 */
bool drain_round(struct drain *drain, bool *emptied, skopa_error *error);

/* Reads the rest, once the events are disabled. */
bool drain_finish(struct drain *drain, skopa_error *error);

void drain_free(struct drain *drain);

#endif
