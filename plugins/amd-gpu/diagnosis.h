/* Whether a program could use an AMD GPU here and be traced, and if not, why. */
#ifndef AMD_GPU_DIAGNOSIS_H
#define AMD_GPU_DIAGNOSIS_H

#include <skopa/collector.h>

/* The collector's `probe`. */
uint32_t diagnosis_probe(const skopa_host *host, skopa_error *why);

/* The same, for only the GPUs and the variables that hide them: those of the process `pid`, or if
 * it has ended, those that the program was started with. */
uint32_t diagnosis_of_process(const skopa_host *host, int32_t pid, skopa_error *why);

#endif
