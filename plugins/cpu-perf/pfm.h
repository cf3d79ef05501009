/* libpfm4, which knows each processor's own events. It is loaded on first use. */
#ifndef CPU_PERF_PFM_H
#define CPU_PERF_PFM_H

#include "common/metrics/family.h"

/* An event of another processor is encoded, with an obstacle. This machine's are listed as
 * "PMU::EVENT", or "PMU::EVENT:MASK" for each unit mask. */
extern const struct library pfm_library;

#endif
