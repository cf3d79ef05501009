/* Draws slices, instants and metadata. A record's category is its schema's name. */
#ifndef EVENTS_H
#define EVENTS_H

#include "arguments.h"
#include "layout.h"
#include "run.h"
#include "tracks.h"

struct events {
    struct trace *trace;
    struct tracks *tracks;
    struct run *run;
    struct arguments arguments;
    SKOPA_ARRAY(struct event_kind) kinds; /* by schema id */
};

void events_init(struct events *events, struct tracks *tracks, struct run *run);
void events_free(struct events *events);

/* Slices come ordered by time, then longest first. */
void events_add_slice(struct events *events, const struct layout *layout,
                      const skopa_record *record);
void events_add_instant(struct events *events, const struct layout *layout,
                        const skopa_record *record);
void events_add_metadata(struct events *events, const struct layout *layout,
                         const skopa_record *record);

#endif
