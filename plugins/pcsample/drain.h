/* Moves the rings' records into the stream: samples, tasks, mappings and losses. */
#ifndef PCSAMPLE_DRAIN_H
#define PCSAMPLE_DRAIN_H

#include "common/tasks.h"
#include "weights.h"

#include "common/rings.h"
#include "common/timebase.h"

#include <skopa/collector.h>

/* What is remembered about one ring. */
struct lane {
    uint64_t time; /* of the last record */
    struct gaps gaps;
    uint64_t throttled_at;   /* or 0 */
    uint64_t throttled_time; /* not yet reported, being less than one sample */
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
