/* A job's counters and metrics. Ranks differ in their groups, their turns and their rates, so their
 * slices are never pooled: each rank is estimated as a run of its own, and the estimates are added.
 * Only the latest rank's slices are kept, so its records must come before the next rank's. */
#ifndef ANALYSIS_JOB_COUNTS_H
#define ANALYSIS_JOB_COUNTS_H

#include "profile.h"

/* NULL when out of memory. */
struct job_counts *job_counts_create(const skopa_catalog *catalog);
void job_counts_destroy(struct job_counts *counts);

/* Takes a record about counters, a loss or a selected interval. False when out of memory. */
bool job_counts_add(struct job_counts *counts, const skopa_record *record);

/* The longest time that any rank has selected. */
uint64_t job_counts_selected(const struct job_counts *counts);

/* These add up the ranks that have the event, or all the formula's events. If those are not all
 * that should, the measures are flagged ESTIMATE_PARTIAL. */
void job_counts_measure_event(const struct job_counts *counts, const struct counted_event *event,
                              struct measure *measure);
/* Like metric_measure. */
size_t job_counts_measure_metric(const struct job_counts *counts,
                                 const struct metric_definition *metric,
                                 const skopa_formula *formula, struct measure *measures);

#endif
