/* Draws counter_slices as a graph for each event and each metric.
 *
 * Where one group counts all the time, an event's values are its counts, as for a reading. Where
 * groups take turns, whole rounds are taken together and the values are estimated rates. */
#ifndef TURNS_H
#define TURNS_H

#include "counters.h"

#include <counters/counted_events.h>

struct turns {
    struct counters *counters;
    skopa_track_id track; /* the graphs lie under it: the run, or in a job the rank */
    struct definitions definitions;
    struct counted_events events;
    skopa_map groups;    /* by id: what it counted in its core's stretch */
    skopa_map stretches; /* by the name of the core */
};

void turns_init(struct turns *turns, struct counters *counters, skopa_track_id track);
void turns_free(struct turns *turns);

/* Takes any record of metadata, and keeps the events, groups and metrics. */
void turns_declare(struct turns *turns, enum published kind, const skopa_record *record);

/* A core's slices come in the order of time, and after their groups. */
void turns_add_slice(struct turns *turns, const skopa_record *record);

void turns_finish(struct turns *turns);

#endif
