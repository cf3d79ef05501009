/* What a collector asks the multiplexer to count, for one kind of core. It borrows all that it
 * points to, for as long as the multiplexer lives. */
#ifndef COUNTING_ORDER_H
#define COUNTING_ORDER_H

#include "common/cpus.h"

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stddef.h>

#define ORDER_MAX_EVENTS 256

/* What the known loop (loop.h) shows of an event. */
enum event_proof {
    PROOF_NONE,   /* it may well not happen there */
    PROOF_OCCURS, /* it happens there on any core that counts it */
    PROOF_PLENTY  /* it happens at nearly every step, as cycles and instructions do */
};

struct order_event {
    const char *name; /* as formulas and reports spell it */
    /* Its type, configs and exclusions. The multiplexer sets the rest. */
    struct perf_event_attr attributes;
    bool modes_chosen; /* by the user; otherwise the kernel's work counts too where it may */
    enum event_proof proof;
    const char *obstacle; /* why it cannot be counted, where that is known already; or NULL */
};

/* As in the schema metric_formulas. Any text but the name may be NULL. */
struct order_metric {
    const char *name;
    const char *formula; /* a name in it that is not among the events is counted elsewhere */
    const char *unit;
    double minimum, maximum; /* or NaN */
    const char *section;
    const char *parent;
    const char *description;
    const char *reason;
    bool is_by_function; /* its groups are also sampled, as far as there is room */
};

struct order {
    const char *core; /* "neoverse-v1"; no two orders of a run have the same */
    /* Where the machine has other kinds: those of cpus_find on which its PMU counts. Else NULL. */
    const cpu_list *cpus;
    const struct order_event *events; /* hardware events; the first is the core's cycles */
    size_t event_count;
    const struct order_metric *metrics;
    size_t metric_count;
};

#endif
