/* x86 encodings by libpfm4, whatever the processor that it runs on. */
#ifndef PMU_RIG_LIBPFM_H
#define PMU_RIG_LIBPFM_H

#include <stdbool.h>
#include <stdint.h>

/* The perf_event_attr.config of "EVENT:MASK:..." on a PMU such as "skl". False if it has none. */
bool libpfm_encode(const char *pmu, const char *event, uint64_t *config);

#endif
