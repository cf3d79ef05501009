/* Each event's total, from counter_events and counter_readings, and how far it can be trusted. */
#ifndef ANALYSIS_COUNTERS_H
#define ANALYSIS_COUNTERS_H

#include "facts.h"

#include <skopa/util/map.h>

enum counter_status { COUNTER_EXACT, COUNTER_ESTIMATED, COUNTER_MISSING };

/* Its text belongs to the catalog, or is constant. */
struct counter {
    const char *name;
    const char *unit;   /* or NULL */
    const char *note;   /* or NULL */
    const char *reason; /* why it is not exact; NULL when it is */
    enum counter_status status;
    uint64_t value;  /* unless missing */
    double coverage; /* the share of the time in which it counted; NaN when unknown */
    bool has_bounds; /* the true value is sure to lie between these */
    uint64_t low;
    uint64_t high;
};

/* What an event's records add up to. */
struct counter_sums {
    const char *name;
    const char *unit;
    const char *note;
    const char *refusal;
    uint64_t value;
    uint64_t enabled;
    uint64_t running;
    /* Of the readings that straddle an edge of the selection: all that they counted, and their
     * parts of `value` and `enabled`. */
    uint64_t straddling_whole;
    uint64_t straddling_value;
    uint64_t straddling_enabled;
    bool has_reading;
    bool has_value;
    bool has_gap;  /* a reading had no value */
    bool is_split; /* an end of the window fell within a reading that counted something */
};

struct counter counter_estimate(const struct counter_sums *sums);

struct counters {
    const skopa_catalog *catalog;
    struct window window;
    skopa_map sums; /* a name's id to counter_sums, in the order of first mention */
};

struct counters counters_make(const skopa_catalog *catalog);
void counters_free(struct counters *counters);

/* False when out of memory. */
bool counters_add_event(struct counters *counters, const skopa_record *record);
bool counters_add_reading(struct counters *counters, const skopa_record *record);

size_t counters_count(const struct counters *counters);
struct counter counters_get(const struct counters *counters, size_t index);

/* The table `counters`, with at most `limit` rows. */
bool counters_write(const struct counters *counters, size_t limit, struct table_sink *sink,
                    skopa_error *error);

#endif
