/* Writes the module's messages as the records of <skopa/gpu.h>. */
#ifndef AMD_GPU_RECORDS_H
#define AMD_GPU_RECORDS_H

#include "places.h"
#include "protocol.h"

/* Each is false, and writes nothing, if the message makes no sense. */
bool records_write_dispatch(struct places *places, const struct dispatch_message *dispatch);
bool records_write_copy(struct places *places, const struct copy_message *copy);
bool records_write_memory(struct places *places, const struct memory_message *memory);
bool records_write_call(struct places *places, const struct call_message *call);

/* The process has ended, and the driver has taken back the memory that it still held. */
void records_write_exit(struct places *places, uint64_t time);

#endif
