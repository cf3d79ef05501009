/* A value that was not counted all the time is never called exact, and one that was never counted
 * is never zero. Each reading stands for a round. */
#include "counters/readings.h"

#include "table/number.h"

#include <skopa/schemas.h>

#include <math.h>

void readings_add(struct readings *readings, const struct window *window,
                  const skopa_record *record)
{
    const skopa_value *values = skopa_record_values(record);
    const struct span span = {window, record->time, values[SKOPA_READING_DURATION].u,
                              values[SKOPA_READING_UNSELECTED].u};
    uint64_t enabled = span_part(&span, values[SKOPA_READING_ENABLED].u);
    readings->count++;
    readings->enabled = number_sum(readings->enabled, enabled);
    if (values[SKOPA_READING_VALUE].u == SKOPA_MISSING_UNSIGNED) {
        readings->has_gap |= values[SKOPA_READING_RUNNING].u > 0;
        return;
    }
    readings->has_value = true;
    series_add(&readings->running, readings->count, &span, values[SKOPA_READING_RUNNING].u);
    series_add(&readings->values, readings->count, &span, values[SKOPA_READING_VALUE].u);
    if (span.unselected > 0)
        readings->straddling_enabled = number_sum(readings->straddling_enabled, enabled);
}

static const char *why_missing(const struct readings *readings)
{
    bool never_ran = readings->enabled > 0 && readings->running.total == 0;
    if (readings->count == 0)
        return "no reading was recorded";
    if (never_ran && !readings->has_gap)
        return "it never got a hardware counter; count fewer events, or run for longer";
    if (!readings->has_value || never_ran)
        return "no reading has a value";
    return readings->enabled == 0 && readings->values.total == 0
               ? "the program did not run while it was counted"
               : NULL;
}

void readings_measure(const struct readings *readings, struct measure *measure)
{
    struct estimate *estimate = &measure->estimate;
    double enabled = (double)readings->enabled;
    const char *absence = why_missing(readings);
    if (absence) {
        measure_refuse(measure, estimate_missing("%s", absence));
        estimate->coverage = enabled > 0 ? 0 : NAN;
        return;
    }
    if (readings->running.total < readings->enabled) {
        measure_scale(measure, &readings->values, &readings->running,
                      &(struct measure){.count = readings->enabled},
                      (double)readings->running.total / enabled);
        estimate_explain(estimate, readings->has_gap
                                       ? "some readings have no value"
                                       : "it shared a hardware counter with other events");
        return;
    }
    measure_take(measure, &readings->values);
    if (estimate->status == ESTIMATE_EXACT)
        return;
    estimate->coverage = enabled > 0 ? 1 - (double)readings->straddling_enabled / enabled : 0;
    estimate_explain(estimate, estimate->coverage < 1
                                   ? "it was not read at every edge of the selection"
                                   : "an end of the window falls between two readings");
}
