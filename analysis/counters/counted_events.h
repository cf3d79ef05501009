/* The events that a run speaks of, each with its declaration and its readings. */
#ifndef ANALYSIS_COUNTED_EVENTS_H
#define ANALYSIS_COUNTED_EVENTS_H

#include "counters/readings.h"

/* Its text belongs to the catalog, and all but the name may be NULL. */
struct counted_event {
    const char *name;
    const char *core;
    const char *unit;
    const char *note;
    const char *refusal;
    struct readings readings;
};

struct counted_events {
    const skopa_catalog *catalog;
    struct window window;
    skopa_map all; /* by name and core, in the order of first mention */
    bool is_cut;   /* there were more than MOST_COUNTER_EVENTS */
};

struct counted_events counted_events_make(const skopa_catalog *catalog);
void counted_events_free(struct counted_events *events);

/* For counter_events, counter_groups and counter_readings. False when out of memory. */
bool counted_events_declare(struct counted_events *events, const skopa_record *record);
bool counted_events_add_member(struct counted_events *events, const skopa_record *record);
bool counted_events_add_reading(struct counted_events *events, const skopa_record *record);

size_t counted_events_count(const struct counted_events *events);
const struct counted_event *counted_events_get(const struct counted_events *events, size_t index);

/* The core's event with that name in any letter case, or else that of all cores, or NULL. */
const struct counted_event *counted_events_find(const struct counted_events *events,
                                                skopa_formula_name name, const char *core);

#endif
