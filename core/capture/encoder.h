/* Builds the content of chunks: interns definitions, and encodes them and the records that use
 * them.
 *
 * The ids given here are the capture's. One thread uses an encoder. Running out of memory is
 * sticky: ids are then 0, and encoder_take fails. */
#ifndef CAPTURE_ENCODER_H
#define CAPTURE_ENCODER_H

#include "capture/format.h"

#include <skopa/stream.h>
#include <skopa/util/buffer.h>

struct encoder;

struct encoder *encoder_create(void);
void encoder_destroy(struct encoder *encoder);

/* Sets a row of the `run` table. The last value of a key holds. */
void encoder_fact(struct encoder *encoder, const char *key, const char *value);
void encoder_number_fact(struct encoder *encoder, const char *key, uint64_t value);

/* `source` is a plugin's name, or "" for skopa itself. */
void encoder_notice(struct encoder *encoder, const char *source, const skopa_error *notice);
void encoder_notice_about(struct encoder *encoder, const char *source, const char *subject,
                          const skopa_error *notice);

/* NULL gives 0. The first text that reaches SKOPA_MAX_STRING brings a notice. */
skopa_string_id encoder_string(struct encoder *encoder, const char *text);

/* The way back. 0 gives NULL. */
const char *encoder_text(const struct encoder *encoder, skopa_string_id id);

/* As skopa_stream.track, with a parent that this encoder gave. */
skopa_track_id encoder_track(struct encoder *encoder, const skopa_track_info *info);

uint32_t encoder_frame(struct encoder *encoder, const skopa_frame_info *frame);

/* `status` counts only where `caller` is 0: a stack has its root's status. Frames past
 * SKOPA_MAX_STACK_DEPTH are left out, with a notice. */
skopa_stack_id encoder_stack(struct encoder *encoder, skopa_stack_id caller, uint32_t frame,
                             enum skopa_stack_status status);

/* Adds a record whose values follow it. `schema` is checked, and the same for each use of
 * `record->schema`. */
void encoder_record(struct encoder *encoder, const skopa_schema *schema,
                    const skopa_record *record);

/* The same for `count` records of one schema, at least one, that lie `stride` bytes apart. */
void encoder_records(struct encoder *encoder, const skopa_schema *schema, const skopa_record *first,
                     size_t stride, size_t count);

/* For a caller that ran out of memory itself: makes encoder_take fail. */
void encoder_fail(struct encoder *encoder);

/* The bytes waiting for the next chunk. Not 0 after a failure, so that it comes to light. */
size_t encoder_pending(const struct encoder *encoder);

/* Appends what is waiting to `content`, sets the header's times, and begins a new chunk. */
bool encoder_take(struct encoder *encoder, skopa_buffer *content, struct chunk_header *header,
                  skopa_error *error);

/* The content last taken, less its records that are not metadata: what other chunks may need. */
const skopa_buffer *encoder_essentials(const struct encoder *encoder);

#endif
