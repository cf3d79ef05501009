/* Turns any bytes into a capture whose checksums hold, so that a fuzzer gets past them.
 *
 * The bytes are steps for the real encoder: facts, tracks, stacks, and records of the published
 * schemas with odd values. Other steps lose a chunk, or change its content before it is packed. */
#ifndef FUZZ_RECIPE_H
#define FUZZ_RECIPE_H

#include <skopa/util/buffer.h>

/* Appends the capture to `file`. `rank` is a number, or NULL for a run that is no part of a job. */
void recipe_cook(const uint8_t *bytes, size_t size, const char *rank, skopa_buffer *file);

#endif
