/* Whether a program could use an AMD GPU here and be traced, and if not, why. */
#ifndef AMD_GPU_DIAGNOSIS_H
#define AMD_GPU_DIAGNOSIS_H

#include <skopa/collector.h>

/* The collector's `probe`. */
uint32_t diagnosis_probe(const skopa_host *host, skopa_error *why);

#endif
