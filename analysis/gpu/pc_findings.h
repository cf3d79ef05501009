/* What a reader must know before trusting GPU samples. */
#ifndef ANALYSIS_PC_FINDINGS_H
#define ANALYSIS_PC_FINDINGS_H

#include "findings.h"
#include "gpu/pc_report.h"

/* Whether the whole run has no GPU samples, and there is a notice about them. */
bool findings_explain_no_gpu_samples(const struct findings *findings,
                                     const struct profile *profile);

/* Adds those about the chosen kernels. A reader who expects GPU samples has the view of them, and
 * is told why there are none, or why they have no lines. */
bool findings_add_pc(struct findings *findings, const struct pc_report *report,
                     const struct profile *profile, bool expects_samples, skopa_error *error);

#endif
