/* Which core an Arm processor's Main ID Register names. Pure. */
#ifndef ARM_PMU_MIDR_H
#define ARM_PMU_MIDR_H

#include <stdint.h>

#define MIDR_ANY_CORE "armv8"

/* The name of its file of metrics. */
const char *midr_core(uint32_t midr);

/* Puts a CPU's together from the text of /proc/cpuinfo. 0 if that has none. */
uint32_t midr_from_cpuinfo(const char *text, int cpu);

#endif
