/* What the workload `seesaw` finds in its library. */
#ifndef SEESAW_H
#define SEESAW_H

#include <stddef.h>

#define PHASE_PAGES 25

typedef void phase(volatile char *pages, size_t page_size);

#endif
