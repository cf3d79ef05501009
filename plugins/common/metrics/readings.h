/* Counts software events, and writes what each has added in every interval. */
#ifndef METRICS_READINGS_H
#define METRICS_READINGS_H

#include "common/metrics/expansion.h"

#include <skopa/collector.h>

struct readings;

/* Borrows `events`. */
struct readings *readings_create(const skopa_host *host, const encoding_list *events,
                                 skopa_error *error);
void readings_destroy(struct readings *readings);

/* An event that cannot be counted is declared with its reason. */
void readings_attach(struct readings *readings, pid_t pid);
void readings_start(struct readings *readings);
bool readings_poll(struct readings *readings, skopa_error *error);

/* Ends the interval at `now`. */
bool readings_write(struct readings *readings, uint64_t now, skopa_error *error);

#endif
