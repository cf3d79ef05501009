/* Which core an x86 processor has. Pure. */
#ifndef CPU_PERF_X86_H
#define CPU_PERF_X86_H

#define X86_ANY_CORE "generic"

/* The name of its file of metrics, from the start of /proc/cpuinfo and the name of its PMU in
 * sysfs, which tells a hybrid processor's kinds apart. X86_ANY_CORE for any other processor. */
const char *x86_core(const char *cpuinfo, const char *pmu);

#endif
