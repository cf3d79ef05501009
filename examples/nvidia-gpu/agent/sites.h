/* From a sampled address to its function and source line, which only CUPTI can read in a cubin. */
#ifndef NVIDIA_GPU_SITES_H
#define NVIDIA_GPU_SITES_H

#include "module.h"

/* [any thread] Keeps a copy of code that has source lines. */
void sites_add_code(const CUpti_ModuleResourceData *code);

/* [one thread at a time] Slow for an address that is new. */
struct site sites_find(const CUpti_PCSamplingPCData *address);

#endif
