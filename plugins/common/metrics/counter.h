/* One software event, counted over a process and all its threads and children. */
#ifndef METRICS_COUNTER_H
#define METRICS_COUNTER_H

#include "common/event.h"
#include "common/metrics/encoding.h"
#include "common/spread.h"
#include "common/usage.h"

/* All zero is a closed one. */
struct counter {
    bool has_descriptor;
    int descriptor;
    struct spread spread; /* in its place, for a running process */
    bool is_from_usage;   /* where perf events are denied */
    enum usage_kind usage_kind;
    const char *unit; /* or NULL */
    const char *note; /* what the count leaves out, or NULL */
};

/* Counts from the next exec of `pid`, in the kernel too where that is allowed. On failure `why` is
 * the reason that the event is missing. */
bool counter_open(struct counter *counter, const struct encoding *encoding, pid_t pid,
                  skopa_error *why);

/* The same for a process that runs already, from now on. Perf events must be allowed. */
bool counter_attach(struct counter *counter, const struct encoding *encoding, pid_t pid,
                    skopa_error *why);

/* `usage` must be up to date if the counter is from it. */
bool counter_read(const struct counter *counter, const struct usage *usage,
                  struct event_count *count, skopa_error *error);

void counter_close(struct counter *counter);

#endif
