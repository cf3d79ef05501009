/* A GPU samples for one context at a time. CUPTI makes a second one wait at its first launch, which
 * would hang processes that wait for each other. So modules settle who samples, across all runs and
 * users of the machine. */
#ifndef NVIDIA_GPU_CLAIM_H
#define NVIDIA_GPU_CLAIM_H

#include <stdbool.h>
#include <stdint.h>

/* False, and reported, if another has it. It lasts until released, or until the process ends. */
bool claim_sampler(uint32_t ordinal, int *claim);
void claim_release(int claim);

#endif
