/* The extension behind `skopa list events`. */
#ifndef CPU_PERF_LISTING_H
#define CPU_PERF_LISTING_H

#include <skopa/ext/events.h>

extern const skopa_events listing_extension;

#endif
