/* Writes the messages about calls, kernels, copies and memory as the records of <skopa/gpu.h>. */
#ifndef NVIDIA_GPU_WORK_H
#define NVIDIA_GPU_WORK_H

#include "gpus.h"
#include "protocol.h"

#include <skopa/ext/names.h>

struct work_writer {
    skopa_gpu_writer writer;
    struct gpus *gpus;
    const skopa_names *names;
    skopa_map kernel_names; /* demangled, by the symbol's interned id */
};

bool work_open(struct work_writer *work, const skopa_host *host, skopa_channel *channel,
               struct gpus *gpus, skopa_error *error);
void work_free(struct work_writer *work);

/* Each is false, and writes nothing, if the message makes no sense. They keep `source->state`. */
bool work_write_call(struct work_writer *work, skopa_source *source,
                     const struct call_message *call);
bool work_write_kernel(struct work_writer *work, skopa_source *source,
                       const struct kernel_message *kernel);
bool work_write_copy(struct work_writer *work, skopa_source *source,
                     const struct copy_message *copy);
bool work_write_memory(struct work_writer *work, skopa_source *source,
                       const struct memory_message *memory);

void work_close(struct work_writer *work, skopa_source *source, uint64_t time);

#endif
