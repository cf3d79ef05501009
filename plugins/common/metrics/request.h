/* From a collector's `events`, `metrics` and `formulas` to what it counts: an order for each kind
 * of core, and the software events, which need no counter. It opens no event. */
#ifndef METRICS_REQUEST_H
#define METRICS_REQUEST_H

#include "common/metrics/expansion.h"

#include <skopa/collector.h>

/* For one kind of core. */
struct request_part {
    struct vocabulary vocabulary;
    encoding_list events; /* if there are any, the first is the cycles */
    SKOPA_ARRAY(struct order_event) order_events;
    SKOPA_ARRAY(struct order_metric) metrics;
    SKOPA_ARRAY(char *) texts; /* the metrics' formulas and reasons */
};

/* It points into itself, so it stays where it is. All zero is an empty one. */
struct request {
    struct kinds kinds;
    struct request_part parts[PMU_MAX_KINDS]; /* one for each kind */
    struct order orders[PMU_MAX_KINDS];
    encoding_list software;
};

/* Finds this machine's kinds of core, or takes one of the family's by its name if `core` is not
 * NULL. The request is to be freed whatever the result. */
bool request_open(struct request *request, const skopa_host *host, const char *core,
                  skopa_error *error);

/* Adds the user's formulas to a part's model, as metrics. */
bool request_define_formulas(struct request_part *part, const skopa_host *host, skopa_error *error);

/* Fills an open request from the config. Fails on the first fault there. */
bool request_read(struct request *request, const skopa_host *host, skopa_error *error);

void request_free(struct request *request);

/* The event as the multiplexer takes it. It points into `event`. */
struct order_event request_order_event(const struct encoding *event);

#endif
