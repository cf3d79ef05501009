/* The records that say what is counted: events, groups and metrics. */
#ifndef COUNTING_DECLARATIONS_H
#define COUNTING_DECLARATIONS_H

#include "common/counting/plan.h"

struct declarations {
    skopa_stream *stream;
    skopa_schema_id events, groups, metrics;
};

bool declarations_open(struct declarations *declarations, const skopa_host *host,
                       skopa_error *error);

void declare_plan(const struct declarations *declarations, const struct plan *plan,
                  uint64_t round_length, uint64_t time);

/* Again, after its verdict has changed. */
void declare_event(const struct declarations *declarations, const struct plan *plan, size_t event,
                   uint64_t time);

#endif
