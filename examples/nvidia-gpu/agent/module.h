/* What the parts of the module share. It runs inside the program, where CUDA's driver loads it. */
#ifndef NVIDIA_GPU_MODULE_H
#define NVIDIA_GPU_MODULE_H

#include "../protocol.h"
#include "libraries.h"

#include <skopa/agent.h>
#include <skopa/ext/callers.h>
#include <skopa/ext/regions.h>
#include <skopa/ext/selection.h>

/* Constant once module_connect has returned. */
struct module {
    const struct setup *setup;
    const skopa_outlet *work;
    /* These may be NULL. */
    const skopa_outlet *samples;
    const skopa_selection *selection;
    const skopa_regions *regions;
    const skopa_callers *callers;
};

extern struct module module;

/* False when the program is not being profiled. */
bool module_connect(void);

/* False in a forked child, where CUDA does not work and the module's thread does not exist. */
bool module_is_owner(void);

/* After a fatal error CUPTI shuts itself down, and the work that it held never comes. It may tell
 * so only by an unknown error from a later call. */
void module_note_stop(const char *cause);
bool module_has_stopped(void);

uint64_t module_now(void);

/* Tells the collector, once. `detail` may be NULL. */
void module_report(enum trouble trouble, const char *detail);

/* Whether `result` is a success. If not, it reports that trouble. */
bool module_check(CUptiResult result, enum trouble trouble);

void module_lose(const skopa_outlet *outlet, enum loss loss, uint64_t count);

/* Asks the driver about the GPUs that the program sees. Call it when a context is made. */
void module_describe_gpus(void);

/* The interned description of the GPU with CUDA's number `ordinal`, or 0. */
uint32_t module_gpu(uint32_t ordinal);

/* As in that description; "" if it is not known. */
void module_gpu_address(uint32_t ordinal, char *address, int size);

#endif
