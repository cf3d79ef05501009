/* Trying an order's events on a thread of skopa's. That an event opens proves little: a group may
 * never get the counters, and a virtual PMU may accept what it does not count. */
#ifndef COUNTING_TRIAL_H
#define COUNTING_TRIAL_H

#include "common/counting/packer.h"

enum verdict {
    VERDICT_COUNTS,
    /* It stayed at 0 in the known loop. It is counted all the same, in case the loop was at fault.
     */
    VERDICT_SILENT,
    VERDICT_UNUSABLE
};

struct trial_event {
    struct perf_event_attr attributes; /* with the modes that are allowed */
    enum verdict verdict;
    char *reason; /* unless it counts */
    char *remedy; /* or NULL */
};

struct trial {
    const struct order *order;
    struct trial_event *events; /* one for each of the order's */
};

/* What `probe` and `list` show, and a run goes by. False when out of memory. */
bool trial_hold(struct trial *trial, const struct order *order);
void trial_free(struct trial *trial);

/* Packs the events into groups that run. False when out of memory. */
bool trial_pack(const struct trial *trial, struct packing *packing);

/* In cycles per nanosecond. The cycles must be usable. */
double trial_measure_cycle_rate(const struct trial *trial);

/* Fills `attributes`, one for each member. */
void trial_describe(const struct trial *trial, const struct members *members,
                    struct perf_event_attr *attributes);

#endif
