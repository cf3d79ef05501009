/* Takes each process's messages, and passes them to the records, the tally or the losses. */
#ifndef AMD_GPU_RECEIVER_H
#define AMD_GPU_RECEIVER_H

#include "counters.h"
#include "records.h"
#include "tally.h"

struct receiver {
    const skopa_host *host;
    skopa_channel *channel;
    const struct topology *topology;
    const skopa_names *names;
    struct counters *counters;
    skopa_gpu_writer writer;
    struct tally tally;
};

bool receiver_open(struct receiver *receiver, const skopa_host *host, skopa_channel *channel,
                   const struct topology *topology, skopa_error *error);
void receiver_free(struct receiver *receiver);

/* For the channel's callbacks. They keep `source->state`. */
void receiver_take(struct receiver *receiver, skopa_source *source, uint32_t tag, const void *body,
                   size_t size);
void receiver_close(struct receiver *receiver, skopa_source *source, uint64_t time);

#endif
