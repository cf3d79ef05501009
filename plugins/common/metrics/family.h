/* All that sets one collector of counters apart from another: the cores that it knows. */
#ifndef METRICS_FAMILY_H
#define METRICS_FAMILY_H

#include "common/metrics/encoding.h"
#include "common/metrics/kinds.h"

typedef void name_visitor(void *context, const char *name);
typedef void described_visitor(void *context, const char *name, const char *description);

/* A further source of events' names. */
struct library {
    /* Fills in an encoding that has its name. Only ENCODING_FAILED sets `error`. */
    enum encoding_answer (*encode)(struct encoding *encoding, skopa_error *error);
    /* For suggestions. */
    void (*visit_names)(name_visitor *visit, void *context);
    /* For `skopa list events`. */
    bool (*visit_events)(described_visitor *visit, void *context, skopa_error *error);
};

struct family {
    /* Each has a file. The first serves for a core that it does not know. Ends with NULL. */
    const char *const *cores;
    /* Sets each kind's `core`. Fails if the processor is not of this family. */
    bool (*identify)(struct kinds *kinds, skopa_error *error);
    /* Or NULL, if its files have all its events; perf's aliases may then mean those. */
    const struct library *library;
    const char *default_set; /* for a config that asks for nothing; or NULL */
};

/* The plugin that links this library defines it. */
extern const struct family plugin_family;

#endif
