/* One event, counted over a process and all its threads and children. */
#ifndef CPU_PERF_COUNTER_H
#define CPU_PERF_COUNTER_H

#include "encoding.h"

#include "common/event.h"
#include "common/pmu.h"
#include "common/usage.h"

/* All zero is a closed one. */
struct counter {
    /* On a hybrid processor a generic event is opened once for each kind of core. */
    int descriptors[PMU_MAX_KINDS];
    size_t descriptor_count;
    bool is_from_usage; /* where perf events are denied; it then has no descriptor */
    enum usage_kind usage_kind;
    const char *unit; /* or NULL */
    const char *note; /* what the count leaves out, or NULL */
};

/* Counts from the next exec of `pid`, in the kernel too where that is allowed. On failure `why` is
 * the reason that the event is missing. */
bool counter_open(struct counter *counter, const struct encoding *encoding,
                  const struct pmu_cores *cores, pid_t pid, skopa_error *why);

/* `usage` must be up to date if the counter is from it. */
bool counter_read(const struct counter *counter, const struct usage *usage,
                  struct event_count *count, skopa_error *error);

/* Why a final count cannot be believed, or NULL. */
const char *counter_doubt(const struct encoding *encoding, struct event_count total);

void counter_close(struct counter *counter);

#endif
