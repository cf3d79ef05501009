/* Each metric over the whole program: the table `metrics`. */
#ifndef ANALYSIS_METRICS_H
#define ANALYSIS_METRICS_H

#include "profile.h"

struct metric {
    const struct metric_definition *definition;
    struct estimate estimate;
};

struct metrics {
    SKOPA_ARRAY(struct metric) list; /* in the order of reports */
};

/* Valid until the profile takes more records. Free `metrics` even when this fails. */
bool metrics_build(struct metrics *metrics, const struct profile *profile, skopa_error *error);
void metrics_free(struct metrics *metrics);

/* With at most `limit` rows. */
bool metrics_write(const struct metrics *metrics, size_t limit, struct table_sink *sink,
                   skopa_error *error);

/* Fills a measure for each of the formula's names, and returns from how many sets of groups they
 * come. If one cannot be counted at all, the first says so. Not for a job. */
size_t metric_measure(const struct profile *profile, const struct metric_definition *definition,
                      const skopa_formula *formula, struct measure *measures);

struct estimate metric_estimate(const struct profile *profile,
                                const struct metric_definition *definition);

/* Whether no metric before it has its core. */
bool metrics_begin_core(const struct metrics *metrics, size_t index);

#endif
