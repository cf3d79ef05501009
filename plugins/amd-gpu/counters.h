/* Hardware counters: what the module is to read, and the records of what it has read. */
#ifndef AMD_GPU_COUNTERS_H
#define AMD_GPU_COUNTERS_H

#include "counter_plan.h"
#include "places.h"

/* All zero is one that counts nothing. */
struct counters {
    const skopa_host *host;
    struct counter_plans plans;
    skopa_schema_id events, readings;
    skopa_stream *losses;   /* apart from the channel's, since no kernel is missing */
    skopa_map devices;      /* that have their events, with the pid of the first to use each */
    unsigned told_outcomes; /* a bit for each counting_outcome */
    bool has_told_sharing;
};

/* Reads the option `counters`, and adds the passes to the module's `setup`. */
bool counters_open(struct counters *counters, const skopa_host *host, skopa_buffer *setup,
                   skopa_error *error);
void counters_free(struct counters *counters);

/* Each is false if the message makes no sense. A reading comes after its dispatch is written. */
bool counters_take_status(struct counters *counters, struct places *places,
                          const struct counting_message *status);
bool counters_take_reading(struct counters *counters, struct places *places,
                           const struct counted_message *counted);

#endif
