/* What the top-down metrics say: which kind of stall holds a core back, if that is clear. */
#ifndef ANALYSIS_TOPDOWN_H
#define ANALYSIS_TOPDOWN_H

#include "counters/metrics.h"

/* Whether it is one of those that divide the core's time among them. */
bool topdown_is_root(const struct metric *metric, const char *core);

/* Appends the verdict in plain words, or nothing if the core has no top-down metrics. Returns the
 * bottleneck, or NULL if none is sure. `remedy` is constant, and may be "". */
const struct metric *topdown_judge(const struct metrics *metrics, const char *core,
                                   skopa_buffer *verdict, const char **remedy);

/* Whether level 1 is whole and misses 100% by more than its intervals explain. */
bool topdown_is_inconsistent(const struct metrics *metrics, const char *core, double *sum);

#endif
