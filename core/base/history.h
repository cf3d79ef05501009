/* When something was on: a thread inside a region, or the whole selection. Times are nanoseconds.
 * All zero is one that never was. */
#ifndef BASE_HISTORY_H
#define BASE_HISTORY_H

#include <skopa/util/array.h>

/* A blurred span stands for several, and was on for only a part of its length. */
struct span {
    uint64_t from;
    uint64_t to;
    uint64_t total; /* the time on, from the first span to the end of this one */
};

struct history {
    SKOPA_ARRAY(struct span) spans; /* those that have ended, in order */
    bool is_on;
    uint64_t changed_at;
    size_t last_found; /* where the next search begins */
};

/* A time before the last change counts as that. False when out of memory. */
bool history_set(struct history *history, uint64_t time, bool on);

/* For how long it was on between two times. Past the last change it is taken to stay as it is, and
 * within a blurred span to be spread evenly. */
uint64_t history_amount(struct history *history, uint64_t from, uint64_t to);

/* Whether both times lie within one blurred span, so that it may or may not have been on. */
bool history_is_blurred(struct history *history, uint64_t from, uint64_t to);

/* Blurs the older half into a sixteenth as many spans, and gives their memory back. */
void history_thin_out(struct history *history);

#endif
