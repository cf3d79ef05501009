/* Sharing a run with other collectors of counters. One of them has the PMU, and each software event
 * is counted by one, or it would be in the totals twice. */
#ifndef METRICS_OWNERSHIP_H
#define METRICS_OWNERSHIP_H

#include "common/metrics/request.h"

/* For skopa_claims. */
uint32_t ownership_claim(const skopa_host *host, const char *resource);

/* Takes out of a request what is another collector's to count. False, with the cause, if that loses
 * anything that the config asked for. */
bool ownership_yield(struct request *request, const skopa_host *host, skopa_error *why);

#endif
