/* Each event's total, and how far it can be trusted: the table `counters`. */
#ifndef ANALYSIS_COUNTERS_H
#define ANALYSIS_COUNTERS_H

#include "profile.h"

#define COUNTER_DAMAGE_REASON "the capture is damaged, so counts may be missing"

struct counter {
    const struct counted_event *event;
    struct estimate estimate;
    /* The estimate's numbers, to the last digit, where it has them. */
    uint64_t value;
    uint64_t low;
    uint64_t high;
    bool is_bounded; /* the interval is a sure one: nothing was scaled up */
};

struct counters {
    SKOPA_ARRAY(struct counter) list;
};

/* Valid until the profile takes more records. Free `counters` even when this fails. */
bool counters_build(struct counters *counters, const struct profile *profile, skopa_error *error);
void counters_free(struct counters *counters);

/* With at most `limit` rows. */
bool counters_write(const struct counters *counters, size_t limit, struct table_sink *sink,
                    skopa_error *error);

/* Whether the event's total comes from slices. */
bool counter_is_in_groups(const struct profile *profile, const struct counted_event *event);

/* Flags a counter's or a metric's final estimate, if readings may have gone with a lost chunk. */
void counter_allow_for_damage(const struct profile *profile, struct estimate *estimate);

/* The event's total over the run or the job. */
void counter_measure_alone(const struct profile *profile, const struct counted_event *event,
                           struct measure *measure);

/* Not for a job. `company` includes the event, and matters only to one in groups. */
void counter_measure(const struct profile *profile, const struct counted_event *event,
                     const struct company *company, struct measure *measure);

#endif
