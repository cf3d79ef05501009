/* The fuzz target for captures, by the name that libFuzzer calls. */
#ifndef FUZZ_CAPTURE_H
#define FUZZ_CAPTURE_H

#include <stddef.h>
#include <stdint.h>

/* Writes a capture or a job in the working directory, and makes all its tables and one report;
 * or only decodes a chunk's content.
 * Returns 0, or -1 for an input that is too short. It aborts at a broken promise. */
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

/* How many inputs so far had all their tables made, and were not refused. */
size_t fuzz_capture_accepted(void);

#endif
