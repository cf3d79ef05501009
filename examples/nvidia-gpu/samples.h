/* Writes the messages about PC samples as the records of <skopa/gpu.h>. */
#ifndef NVIDIA_GPU_SAMPLES_H
#define NVIDIA_GPU_SAMPLES_H

#include "gpus.h"
#include "protocol.h"

#include <skopa/ext/names.h>
#include <skopa/util/source.h>

struct sample_writer {
    const skopa_host *host;
    skopa_channel *channel;
    struct gpus *gpus;
    const skopa_names *names;
    skopa_schema_id samples, sampling;
    uint64_t interval; /* in cycles */
    skopa_map sites;
    skopa_map sampled_gpus;
    skopa_sources sources;
};

bool samples_open(struct sample_writer *writer, const skopa_host *host, skopa_channel *channel,
                  struct gpus *gpus, uint64_t interval, skopa_error *error);
void samples_free(struct sample_writer *writer);

/* Each is false, and writes nothing, if the message makes no sense. */
bool samples_write_method(struct sample_writer *writer, const struct sampling_message *sampling);
bool samples_write(struct sample_writer *writer, int32_t pid, const struct sample_message *sample);

#endif
