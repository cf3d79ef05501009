/* The pipeline from collectors to the capture:
 *
 *   streams --queue--> unwind thread --queue--> store thread --> capture
 *
 * Records flow one way and meet no lock. When a later stage falls behind, the earlier ones wait, up
 * to the streams, which drop records and count them. All functions are for the collector thread. */
#ifndef PIPELINE_PIPELINE_H
#define PIPELINE_PIPELINE_H

#include "capture/writer.h"
#include "pipeline/bounds.h"
#include "pipeline/cadence.h"
#include "pipeline/resolver.h"

#include <skopa/collector.h>

#include <stdatomic.h>

/* The name of the clock that skopa_counter_read reads. */
#define PIPELINE_COUNTER_CLOCK "counter"

struct pipeline;

/* `origin`, on skopa's clock, becomes time 0. Borrows `resolver`, which may be NULL if no request
 * will be deferred. Streams can be written at once; what they hold waits for pipeline_start. */
struct pipeline *pipeline_create(uint64_t origin, const struct resolver *resolver, size_t budget,
                                 skopa_error *error);
void pipeline_destroy(struct pipeline *pipeline);

skopa_schema_id pipeline_define_schema(struct pipeline *pipeline, const skopa_schema *schema,
                                       skopa_error *error);

/* NULL for an id that was never given. */
const skopa_schema *pipeline_schema(struct pipeline *pipeline, skopa_schema_id id);

/* Borrows `source`. `info` may be NULL. */
skopa_stream *pipeline_open_stream(struct pipeline *pipeline, const char *source,
                                   const skopa_stream_info *info, skopa_error *error);

/* skopa's own stream, whose facts have no prefix. */
skopa_stream *pipeline_own_stream(struct pipeline *pipeline);

void pipeline_notice(struct pipeline *pipeline, const char *source, const skopa_error *notice);
/* `subject` may be NULL. */
void pipeline_notice_about(struct pipeline *pipeline, const char *source, const char *subject,
                           const skopa_error *notice);

/* Before pipeline_start. It is CADENCE_PROMPT unless set. */
void pipeline_set_cadence(struct pipeline *pipeline, struct cadence cadence);

/* Before pipeline_start; see struct bounds. It is 0 unless set. */
void pipeline_set_backlog(struct pipeline *pipeline, size_t backlog);

/* Before pipeline_start. It adds 1 to `*calls` before and after each write to the capture. */
void pipeline_count_writes(struct pipeline *pipeline, atomic_uint *calls);

/* Starts the threads. `writer` is theirs until pipeline_finish. */
bool pipeline_start(struct pipeline *pipeline, struct capture_writer *writer, skopa_error *error);

/* Flushes the collector thread's streams. */
void pipeline_flush(struct pipeline *pipeline);

/* The same, but rounds that come fast go together. Returns the latest time for the next call. */
uint64_t pipeline_end_round(struct pipeline *pipeline);

/* Until `deadline`, the collector thread's streams wait for room instead of dropping. */
void pipeline_wait_until(struct pipeline *pipeline, uint64_t deadline);

/* False once the recording has failed. The pipeline then discards what it is given. */
bool pipeline_is_sound(struct pipeline *pipeline);

/* Once no stream is written any more: has the threads store all that is under way, and end. Returns
 * whether they have. It does not wait, and may be called again. */
bool pipeline_close(struct pipeline *pipeline);

/* The same, but it waits. Fails with the reason if the recording has failed. */
bool pipeline_finish(struct pipeline *pipeline, skopa_error *error);

#endif
