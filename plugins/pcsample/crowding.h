/* How hard it is for the recorder to get a CPU. */
#ifndef PCSAMPLE_CROWDING_H
#define PCSAMPLE_CROWDING_H

#include <stdint.h>

/* A descriptor for the calling thread's waits, or -1. */
int crowding_open_waits(void);

/* The time that the thread has spent waiting for a CPU; 0 if the kernel does not say. */
uint64_t crowding_waited(int descriptor);

/* How long it takes until each task that wants one of our CPUs has had a turn. The program has
 * `tasks`, and the scheduler ticks every `tick`. */
uint64_t crowding_queue(uint64_t tasks, uint64_t tick);

#endif
