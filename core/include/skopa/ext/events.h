/* Plugin extension: the events that a collector can count, for `skopa list events`. */
#ifndef SKOPA_EXT_EVENTS_H
#define SKOPA_EXT_EVENTS_H

#include <skopa/collector.h>

#define SKOPA_EXT_EVENTS "skopa.events/1"

typedef struct skopa_event_info {
    uint32_t size;
    const char *name; /* as written in a config */
    const char *description;
    const char *reason; /* why it cannot be counted here, or NULL when it can */
} skopa_event_info;

/* Borrows `event` for the call. */
typedef void skopa_event_visitor(void *context, const skopa_event_info *event);

typedef struct skopa_events {
    uint32_t size;
    /* [collector thread; as for `probe`] Calls `visit` once for each event. */
    bool (*list)(const skopa_host *host, skopa_event_visitor *visit, void *context,
                 skopa_error *error);
} skopa_events;

#endif
