/* The registers that a wave of a kernel is given, from its kernel descriptor. The hardware hands
 * them out in blocks, so these are the compiler's counts rounded up. The encoding is in LLVM's
 * "User Guide for AMDGPU Backend". */
#ifndef AMD_GPU_REGISTERS_H
#define AMD_GPU_REGISTERS_H

#include "../protocol.h"

#include <stdlib.h>
#include <string.h>

struct kernel_descriptor {
    uint8_t unread[44];
    uint32_t resources_3;
    uint32_t resources_1;
    uint32_t resources_2;
    uint16_t properties;
    uint8_t reserved[6];
};

#define PROPERTY_WAVE_32 (1U << 10)

/* `architecture` is "gfx", then the major version, and a hexadecimal digit each for the rest. */
static inline void registers_count(const struct kernel_descriptor *descriptor,
                                   const char *architecture, struct kernel_description *kernel)
{
    unsigned long version =
        strncmp(architecture, "gfx", 3) == 0 ? strtoul(architecture + 3, NULL, 16) : 0;
    uint32_t vector_blocks = (descriptor->resources_1 & 63) + 1;
    uint32_t scalar_blocks = (descriptor->resources_1 >> 6 & 15) + 1;
    kernel->vgprs = vector_blocks * 4;
    kernel->accum_vgprs = version == 0x908 ? kernel->vgprs : 0;
    kernel->sgprs = version < 0x900 ? scalar_blocks * 8 : (scalar_blocks + 1) / 2 * 16;
    if (version >= 0x1000) {
        kernel->vgprs *= descriptor->properties & PROPERTY_WAVE_32 ? 2 : 1;
        kernel->sgprs = 128;
    } else if (version == 0x90a || version >= 0x940) {
        /* One file holds both kinds, and the accumulation registers begin at an offset. */
        uint32_t offset = ((descriptor->resources_3 & 63) + 1) * 4;
        kernel->vgprs = offset;
        kernel->accum_vgprs = vector_blocks * 8 > offset ? vector_blocks * 8 - offset : 0;
    }
}

#endif
