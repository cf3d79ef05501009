/* Writes the module's messages as the records of <skopa/gpu.h>. */
#ifndef AMD_GPU_RECORDS_H
#define AMD_GPU_RECORDS_H

#include "places.h"
#include "protocol.h"

#include <skopa/ext/callers.h>

struct records {
    skopa_channel *channel;
    const skopa_caller_stacks *stacks;
    skopa_schema_id kernels, copies, launches, calls, allocations, memory;
    uint64_t last_flow;
};

bool records_open(struct records *records, const skopa_host *host, skopa_channel *channel,
                  skopa_error *error);

/* Each is false, and writes nothing, if the message makes no sense. */
bool records_write_dispatch(struct records *records, struct places *places,
                            const struct dispatch_message *dispatch);
bool records_write_copy(struct records *records, struct places *places,
                        const struct copy_message *copy);
bool records_write_memory(struct records *records, struct places *places,
                          const struct memory_message *memory);
bool records_write_call(struct records *records, struct places *places,
                        const struct call_message *call);

/* The process has ended, and the driver has taken back the memory that it still held. */
void records_write_exit(const struct records *records, struct places *places, uint64_t time);

#endif
