/* How many bytes may wait in the queues. They count against the same limit as the program's memory,
 * and where that is passed, the kernel ends the program. */
#ifndef PIPELINE_BOUNDS_H
#define PIPELINE_BOUNDS_H

#include <stddef.h>
#include <stdint.h>

/* The least budget: about three seconds of one busy thread's stacks. */
#define PIPELINE_BUDGET ((size_t)32 << 20)

struct bounds {
    size_t budget;  /* what each producing thread may have under way */
    size_t backlog; /* beyond that, of traces that wait while debug information is loaded */
};

/* For a process that may use so many CPUs and bytes of memory. */
struct bounds bounds_for(size_t cpus, uint64_t memory);

#endif
