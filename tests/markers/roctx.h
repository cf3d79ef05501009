/* The functions of ROCTx that skopa records. */
#ifndef ROCTX_H
#define ROCTX_H

#include <stdint.h>

#pragma GCC visibility push(default)
void roctxMarkA(const char *message);
int roctxRangePushA(const char *message);
int roctxRangePop(void);
uint64_t roctxRangeStartA(const char *message);
void roctxRangeStop(uint64_t range);
int roctxProfilerPause(uint64_t thread);
int roctxProfilerResume(uint64_t thread);

/* The workload's own. */
void use_roctx(void);
#pragma GCC visibility pop

#endif
