/* Recording copies. */
#ifndef AMD_GPU_COPIES_H
#define AMD_GPU_COPIES_H

#include "flight.h"

/* The program waits for these to be collected, so whoever does that must not be slow about it. */
extern struct flight copies_flight;

void copies_open(void);

#endif
