/* Recording kernel dispatches. */
#ifndef AMD_GPU_DISPATCHES_H
#define AMD_GPU_DISPATCHES_H

#include "flight.h"

/* For an intercept queue, whose struct queue is its data. */
packet_handler dispatches_handle;

/* For a queue's flight. */
void dispatches_report(struct flight *flight, struct work *work);

#endif
