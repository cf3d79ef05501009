/* libpfm4, which knows each processor's own events. It is loaded on first use. */
#ifndef CPU_PERF_PFM_H
#define CPU_PERF_PFM_H

#include "encoding.h"

enum pfm_answer { PFM_ENCODED, PFM_UNKNOWN, PFM_FAILED };

/* Fills in the rest of an encoding that has its name. An event of another processor is encoded,
 * with an obstacle. Only PFM_FAILED sets `error`. */
enum pfm_answer pfm_encode(struct encoding *encoding, skopa_error *error);

/* The name of each event of this machine, without its PMU and unit masks. */
void pfm_visit_names(void (*visit)(void *context, const char *name), void *context);

/* Each event of this machine's hardware as "PMU::EVENT", or "PMU::EVENT:MASK" for each of its unit
 * masks. */
bool pfm_visit_events(void (*visit)(void *context, const char *name, const char *description),
                      void *context, skopa_error *error);

#endif
