/* What one event's counter_readings add up to. */
#ifndef ANALYSIS_READINGS_H
#define ANALYSIS_READINGS_H

#include "counters/measure.h"

/* All zero is empty. */
struct readings {
    uint64_t count;
    uint64_t enabled;
    uint64_t straddling_enabled; /* that of the readings at an edge of the selection */
    bool has_value;
    bool has_gap; /* a reading had no value */
    struct series running;
    struct series values;
};

void readings_add(struct readings *readings, const struct window *window,
                  const skopa_record *record);
void readings_measure(const struct readings *readings, struct measure *measure);

#endif
