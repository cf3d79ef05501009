/* The collector's side of GPU sampling: the module's channel, and what comes of its messages. */
#ifndef PCSAMPLE_GPU_H
#define PCSAMPLE_GPU_H

#include <skopa/collector.h>

struct gpu_sampler;

struct gpu_sampler *gpu_sampler_create(const skopa_host *host, skopa_error *error);
void gpu_sampler_stop(struct gpu_sampler *sampler);
void gpu_sampler_destroy(struct gpu_sampler *sampler);

#endif
