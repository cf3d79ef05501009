/* How much of a CPU at a time the rotating thread asks the scheduler for. */
#ifndef COUNTING_SHARE_H
#define COUNTING_SHARE_H

#include <stdint.h>

/* Suits the calling thread's `share`, which is 0 at first, to changes of turn that take `cost`.
 * Returns the new one. All are in nanoseconds. */
uint64_t share_fit(uint64_t share, uint64_t cost);

#endif
