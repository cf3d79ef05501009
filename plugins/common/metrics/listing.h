/* The extension behind `skopa list events`, `list metrics`, and the cores in `doctor`. */
#ifndef METRICS_LISTING_H
#define METRICS_LISTING_H

#include <skopa/ext/events.h>

extern const skopa_events listing_extension;

#endif
