/* The URI by which ROCr's loader says where a code object came from. Pure. */
#ifndef PCSAMPLE_GPU_URI_H
#define PCSAMPLE_GPU_URI_H

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

/* Reads file://PATH, with or without #offset=N&size=N. False for any other, such as memory://. */
bool uri_read_file(const char *uri, char path[PATH_MAX], uint64_t *offset);

#endif
