/* What the parts of pcsample's GPU module share. It runs inside the program, as the listener of
 * amd-gpu's module. */
#ifndef PCSAMPLE_GPU_MODULE_H
#define PCSAMPLE_GPU_MODULE_H

#include "../messages.h"

#include <skopa/agent.h>
#include <skopa/ext/dispatches.h>

#include <string.h>

struct gpu_module {
    const skopa_outlet *outlet;
    const skopa_gpu_runtime *runtime;
};

extern struct gpu_module gpu_module;

static inline uint64_t module_now(void)
{
    return skopa_outlet_time(gpu_module.outlet);
}

/* A message that finds no room is counted as lost. */
static inline void module_send(enum gpu_tag tag, const void *body, size_t size)
{
    skopa_outlet_send(gpu_module.outlet, tag, body, size);
}

#endif
