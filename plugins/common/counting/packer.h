/* Packs an order's events into few groups. Pure: the PMU is behind a callback.
 *
 * Every group begins with the cycles. A metric's events share a group if they can, since a ratio of
 * counts from the same moments is far surer than one from different turns. If they cannot, the
 * events of each of its ratios do. An event may therefore be in many groups. */
#ifndef COUNTING_PACKER_H
#define COUNTING_PACKER_H

#include "common/counting/order.h"

#include <skopa/metrics.h>
#include <skopa/util/array.h>

/* Indexes of the order's events, each once. The first is 0. */
struct members {
    size_t count;
    uint16_t events[SKOPA_MAX_GROUP];
};

struct packing {
    SKOPA_ARRAY(struct members) groups;
    size_t by_function_count; /* the first so many hold the metrics that are wanted by function */
};

struct packer_pmu {
    const bool *is_usable; /* for each event: it runs beside the cycles */
    size_t capacity;       /* no larger group is tried */
    bool (*runs)(void *context, const struct members *members);
    void *context;
};

/* Each usable event is in some group. False when out of memory. */
bool packer_pack(const struct order *order, const struct packer_pmu *pmu, struct packing *packing);

#endif
