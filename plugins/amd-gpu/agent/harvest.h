/* Collecting finished work: on a thread of the module's, and whenever the program has waited.
 *
 * The runtime's own thread for completions would not do. HIP runs the program's host callbacks on
 * it, and one that waits for a copy would wait for itself. */
#ifndef AMD_GPU_HARVEST_H
#define AMD_GPU_HARVEST_H

#include <stdbool.h>

bool harvest_open(void);

/* Waits a little for the work in flight, and ends the thread. */
void harvest_close(void);

/* Commits all that has finished before it returns. */
void harvest_now(void);

/* There is work in flight, to be looked at within milliseconds. */
void harvest_expect(void);

/* There is something to be looked at now. */
void harvest_wake(void);

#endif
