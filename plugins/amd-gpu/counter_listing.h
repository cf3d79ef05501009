/* Whether hardware counters can be read here, and which. */
#ifndef AMD_GPU_COUNTER_LISTING_H
#define AMD_GPU_COUNTER_LISTING_H

#include <skopa/ext/events.h>

extern const skopa_events counter_listing;

/* For the option `counters`, on a machine with a GPU. Returns a skopa_availability. */
uint32_t counter_listing_probe(const skopa_host *host, skopa_error *why);

#endif
