/* The sampled events and their metrics for each function: the table `function_metrics`, and the
 * functions that account for a metric. */
#ifndef ANALYSIS_FUNCTION_METRICS_H
#define ANALYSIS_FUNCTION_METRICS_H

#include "profile.h"

/* Each core's functions by their cycles, and for each the events and then the metrics. */
bool function_metrics_write(const struct profile *profile, struct table_sink *sink,
                            skopa_error *error);

struct culprit {
    const char *function;
    const char *module; /* or NULL */
    double cycle_share;
    double share;           /* of the metric over the whole program */
    struct estimate within; /* the metric within the function */
};

typedef SKOPA_ARRAY(struct culprit) culprit_list;

/* Fills an empty list with the functions that have a value, the largest share first. The metric is
 * to be a part of the cycles, as those of top-down are. */
bool function_metrics_rank(const struct profile *profile, const struct metric_definition *metric,
                           culprit_list *culprits, skopa_error *error);

#endif
