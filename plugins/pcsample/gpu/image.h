/* A code object's ELF image, as far as both the module and the collector look into it. Pure. */
#ifndef PCSAMPLE_GPU_IMAGE_H
#define PCSAMPLE_GPU_IMAGE_H

#include <stddef.h>
#include <stdint.h>

/* A hash of its table of source lines; 0 if it has none. It touches only that and the section
 * headers. The image may be unaligned, and need not be sound. */
uint32_t image_fingerprint(const void *bytes, size_t size);

#endif
