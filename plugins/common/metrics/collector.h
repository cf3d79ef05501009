/* A collector of counters and metrics, whole but for its family (family.h) and its descriptor. */
#ifndef METRICS_COLLECTOR_H
#define METRICS_COLLECTOR_H

#include "common/counting/multiplexer.h"

/* Its option table, given the default of `events`. */
#define METRICS_OPTIONS(default_events)                                                            \
    {"events", SKOPA_OPTION_LIST, default_events, "What to count; see: skopa list events", 0, 0,   \
     NULL},                                                                                        \
        {"metrics", SKOPA_OPTION_LIST,                                                             \
         NULL,      "Metrics, and sets of them such as topdown; see: skopa list metrics",          \
         0,         0,                                                                             \
         NULL},                                                                                    \
        {"formulas", SKOPA_OPTION_MAP, NULL, "Metrics of your own: a formula for each name", 0, 0, \
         NULL},                                                                                    \
        {"core_file", SKOPA_OPTION_PATH,                                                           \
         NULL,        "A file of events and metrics, for a core that skopa lacks",                 \
         0,           0,                                                                           \
         NULL},                                                                                    \
        MULTIPLEXER_OPTIONS

extern const skopa_collector metrics_collector;
const void *metrics_extension(const char *name);

#endif
