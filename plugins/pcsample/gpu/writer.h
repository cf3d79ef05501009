/* Writes gpu_samples records, each with its instruction, source line and stack. */
#ifndef PCSAMPLE_GPU_WRITER_H
#define PCSAMPLE_GPU_WRITER_H

#include "position.h"
#include "wave.h"

#include <skopa/ext/channels.h>

/* Whose a sample is. A number that is not known is SKOPA_MISSING_UNSIGNED. */
struct sample_owner {
    skopa_track_id track; /* the GPU's, in the channel's stream */
    int32_t pid;
    uint64_t device;
    uint64_t dispatch_id;
    uint64_t correlation;
    uint32_t kernel; /* its symbol, interned as plain text; or 0 */
};

struct writer;

/* [`create` or `prepare`] Defines the schema. */
struct writer *writer_create(const skopa_host *host, skopa_channel *channel, skopa_error *error);
void writer_destroy(struct writer *writer);

/* `wave`, `position` and the kernel may be whatever the program wrote. What keeps a sample from
 * having an instruction or a line is told in a notice, once. */
void writer_add(struct writer *writer, const struct sample_owner *owner, const struct wave *wave,
                const struct position *position);

#endif
