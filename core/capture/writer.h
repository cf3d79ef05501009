/* Compresses an encoder's content and appends it to a capture file, a chunk at a time. */
#ifndef CAPTURE_WRITER_H
#define CAPTURE_WRITER_H

#include "capture/encoder.h"

struct capture_writer;

/* Creates the file, which must not exist. */
struct capture_writer *capture_writer_create(const char *path, skopa_error *error);

/* Opens a capture that has no end, and drops a torn chunk. The new encoder knows nothing of the
 * file's ids, so only facts and notices may be added. */
struct capture_writer *capture_writer_resume(const char *path, skopa_error *error);

struct encoder *capture_writer_encoder(struct capture_writer *writer);

/* Writes what the encoder holds, if anything. After a failure the file ends with its last whole
 * chunk, and only capture_writer_destroy may follow. */
bool capture_writer_flush(struct capture_writer *writer, skopa_error *error);

/* Writes what the encoder holds as the end chunk, and closes the file. */
bool capture_writer_finish(struct capture_writer *writer, skopa_error *error);

/* Whether the file is shorter than what was written to it. */
bool capture_writer_is_cut(const struct capture_writer *writer);

/* Whether another file has taken the capture's name. */
bool capture_writer_is_displaced(const struct capture_writer *writer);

/* For a capture that has lost its name: copies the open file to `path`, and goes on in the copy. */
bool capture_writer_restore(struct capture_writer *writer, const char *path, skopa_error *error);

void capture_writer_destroy(struct capture_writer *writer);

#endif
