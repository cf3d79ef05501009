/* What the fuzz target for captures offers beside fuzz_one. */
#ifndef FUZZ_CAPTURE_H
#define FUZZ_CAPTURE_H

#include <stddef.h>

/* How many inputs so far had all their tables made, and were not refused. */
size_t fuzz_capture_accepted(void);

#endif
