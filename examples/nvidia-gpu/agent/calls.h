/* The program's calls into CUDA's runtime and driver. They are recorded, and remembered for the
 * work that they launch, which CUPTI reports later and on another thread. */
#ifndef NVIDIA_GPU_CALLS_H
#define NVIDIA_GPU_CALLS_H

#include "module.h"

/* Asks CUPTI for the calls that launch, copy, allocate or wait. */
bool calls_subscribe(CUpti_SubscriberHandle subscriber);

/* [the calling thread] */
void calls_take(CUpti_CallbackDomain domain, CUpti_CallbackId id, const CUpti_CallbackData *call);

/* [any thread] Fills `origin` for something that happened at `time`, and returns whether its call
 * was selected. */
bool calls_find(uint32_t correlation, uint64_t time, struct origin *origin);

/* [any thread] Work of that call has been reported, so it and the launches before it no longer
 * count as lost if the process is killed. */
void calls_settle(uint32_t correlation);

/* [any thread] The same by a launch's number. */
uint32_t calls_last_launch(void);
void calls_settle_through(uint32_t launch);

#endif
