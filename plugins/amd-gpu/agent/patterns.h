/* The options `kernels` and `exclude_kernels`. */
#ifndef AMD_GPU_PATTERNS_H
#define AMD_GPU_PATTERNS_H

#include <stdbool.h>

/* It takes the loader's lock. */
void patterns_open(void);

/* Slow: ask once for each kernel. */
bool patterns_admit(const char *symbol);

#endif
