/* Draws counters: a graph for each VALUE field, NAME and unit, under the record's track. */
#ifndef COUNTERS_H
#define COUNTERS_H

#include "layout.h"
#include "tracks.h"

struct counters {
    struct trace *trace;
    struct tracks *tracks;
    skopa_map graphs;
};

void counters_init(struct counters *counters, struct tracks *tracks);
void counters_free(struct counters *counters);

void counters_add(struct counters *counters, const struct layout *layout,
                  const skopa_record *record);

/* A value that is in no record. */
struct point {
    uint64_t time;
    uint64_t interval; /* 0 for a level */
    const char *unit;  /* or NULL */
    double value;
};

/* Adds it to the graph of that name and unit under that track. */
void counters_plot(struct counters *counters, skopa_track_id track, const char *name,
                   const struct point *point);

/* The same for a graph which is back at zero when the interval ends. */
void counters_plot_pulse(struct counters *counters, skopa_track_id track, const char *name,
                         const struct point *point);

/* `end` is the end of the time line. */
void counters_finish(struct counters *counters, uint64_t end);

#endif
