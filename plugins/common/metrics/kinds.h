/* The kinds of core on which the program can run: one for each PMU, or one where there is none. */
#ifndef METRICS_KINDS_H
#define METRICS_KINDS_H

#include "common/cpus.h"
#include "common/pmu.h"

#include <linux/perf_event.h>

struct kind {
    const char *core;       /* the name of its file */
    char pmu[PMU_MAX_NAME]; /* in sysfs; or "" */
    uint32_t type;
    cpu_list cpus; /* only on a mixed machine */
};

struct kinds {
    bool has_pmu;
    bool is_mixed; /* even if the program may use one kind only */
    size_t count;
    struct kind items[PMU_MAX_KINDS];
};

/* Leaves each `core` NULL. */
bool kinds_find(struct kinds *kinds, skopa_error *error);
void kinds_free(struct kinds *kinds);

/* Addresses an event to the kind's PMU. False if it is of another PMU. Pure. */
bool kinds_address(const struct kinds *kinds, const struct kind *kind,
                   struct perf_event_attr *attributes);

/* Whether a list such as "0-3,8" has the CPU. Pure. */
bool kinds_list_has(const char *list, int cpu);

#endif
