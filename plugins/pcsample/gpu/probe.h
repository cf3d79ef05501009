/* What can be known of GPU sampling before the program runs. No device is opened, and the program
 * may bring its own runtime, so the rest comes from the module. */
#ifndef PCSAMPLE_GPU_PROBE_H
#define PCSAMPLE_GPU_PROBE_H

#include "messages.h"

#include "amd-gpu/topology.h"

#include <skopa/collector.h>

struct gpu_setup gpu_read_setup(const skopa_host *host);

/* A skopa_availability for pcsample as a whole, with `why` unless it is SKOPA_AVAILABLE. A method
 * or an interval that was asked for by name is refused, where `auto` only does without. */
uint32_t gpu_probe(const skopa_host *host, skopa_error *why);

/* The same for these GPUs. `is_traced` is whether amd-gpu is in the config. Pure. */
uint32_t gpu_judge(const struct gpu_setup *setup, const struct topology *topology, bool is_traced,
                   skopa_error *why);

#endif
