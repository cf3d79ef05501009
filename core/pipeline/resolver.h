/* How the pipeline has native stacks resolved, without knowing anything of ELF or DWARF.
 *
 * A host extension puts requests, in a format of its own, into a collector's stream. The unwind
 * thread turns each into a trace, which is small; the store thread turns the trace into a stack of
 * the capture. Naming can take seconds when debug information is large, and so it stands behind the
 * queue of traces, which holds minutes, and not behind the queue of stack copies. */
#ifndef PIPELINE_RESOLVER_H
#define PIPELINE_RESOLVER_H

#include "capture/encoder.h"

struct resolver {
    void *self;

    /* [unwind thread] Takes each request in the order that its thread deferred them. For one that
     * came with a record or for a stack, appends a trace to the empty `trace`. Setting
     * `trace->failed` ends the recording as out of memory. */
    void (*unwind)(void *self, const void *request, size_t size, skopa_buffer *trace);

    /* [store thread] Takes the traces in the order made, and sees all that the unwind thread wrote
     * before making each. `trace` is aligned to 8. */
    skopa_stack_id (*name)(void *self, const void *trace, size_t size, struct encoder *encoder);
};

/* Room, aligned to 8, for a request of `size` bytes that is never dropped. Fill it before the next
 * call to any of the thread's streams. NULL when the recording has failed. */
void *stream_defer(skopa_stream *stream, size_t size);

/* Like skopa_stream.add, with a request whose stack will go into the field in the STACK role. The
 * two are dropped and counted together. */
skopa_value *stream_defer_record(skopa_stream *stream, skopa_schema_id schema, skopa_track_id track,
                                 uint64_t time, size_t size, void **request);

/* A stack of the stream, made from a copy of `request` and never dropped. `key` is the caller's own
 * number for it, and must be new to the stream. 0 when the recording has failed. */
skopa_stack_id stream_defer_stack(skopa_stream *stream, uint32_t key, const void *request,
                                  size_t size);

/* What stream_defer_stack gave for `key`, or 0. */
skopa_stack_id stream_find_deferred_stack(skopa_stream *stream, uint32_t key);

#endif
