/* A metric within one function. docs/collectors/function-metrics.md has the method:
 *
 *   count = the core's cycles * the function's share of them * events per cycle in its deltas
 */
#ifndef ANALYSIS_FUNCTION_ESTIMATE_H
#define ANALYSIS_FUNCTION_ESTIMATE_H

#include "profile.h"

/* With fewer deltas, or for the cycles fewer samples, a count is missing. */
#define FUNCTION_LEAST_DELTAS 10

#define FUNCTION_GROUPS_DIFFER                                                                     \
    "the ranks sampled different groups of events; choose ranks that are alike with --ranks"

/* What all functions on one kind of core have in common. */
struct sampled_core {
    const struct function_counts *counts;
    const char *name;
    /* By the index in `counts`; NULL for those of other cores. */
    const struct group_definition *groups[FUNCTION_MAX_GROUPS];
    function_buckets weights;
    struct estimate cycles; /* of the whole program */
    double cycles_variance;
    const char *lack;    /* why those cycles are only a part of the program's; or NULL */
    double *time_shares; /* of the CPU samples, by function id; NULL where they are no guide */
    uint64_t time_samples;
};

/* False when out of memory. Free it even so. */
bool sampled_core_make(struct sampled_core *core, const struct profile *profile, const char *name);
void sampled_core_free(struct sampled_core *core);

/* Whether each of the formula's events, and at least one, was sampled there. */
bool sampled_core_covers(const struct sampled_core *core, const skopa_formula *formula);

/* The function's share of the core's cycles; NaN if it has no sample there. */
double function_share(const struct sampled_core *core, uint32_t function);

/* The core must cover the formula, which is the metric's. */
struct estimate function_estimate(const struct sampled_core *core, uint32_t function,
                                  const struct metric_definition *metric,
                                  const skopa_formula *formula);

#endif
