/* Whether what a request names can be counted here: the answer of `probe`. */
#ifndef METRICS_DIAGNOSIS_H
#define METRICS_DIAGNOSIS_H

#include "common/metrics/request.h"

/* Tries each event on this thread. Fills `why`, by cause, unless perf events count all of them. */
enum skopa_availability diagnosis_make(const struct request *request, skopa_error *why);

/* Whether any of the request's kinds of core counts its cycles, without which nothing counts. True
 * too if it has no hardware event. */
bool diagnosis_check_cycles(const struct request *request, skopa_error *why);

#endif
