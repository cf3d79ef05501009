/* Sampling through perf events: `method: perf`. The functions follow the collector's callbacks. */
#ifndef PCSAMPLE_SAMPLER_H
#define PCSAMPLE_SAMPLER_H

#include "options.h"

struct sampler;

enum skopa_availability sampler_probe(const struct options *options, skopa_error *why);
struct sampler *sampler_create(const skopa_host *host, skopa_stream *stream,
                               const struct options *options, skopa_error *error);
bool sampler_attach(struct sampler *sampler, int32_t pid, skopa_error *error);
bool sampler_start(struct sampler *sampler, skopa_error *error);
bool sampler_poll(struct sampler *sampler, skopa_error *error);
bool sampler_cut(struct sampler *sampler, uint64_t time, skopa_error *error);
bool sampler_stop(struct sampler *sampler, skopa_error *error);
void sampler_destroy(struct sampler *sampler); /* takes NULL */

#endif
