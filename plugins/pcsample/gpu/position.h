/* Where in the program's GPU code a sample fell, as the module tells the collector.
 *
 * A position brings its instruction's bytes along, and all else is interned. So a dropped message
 * spoils no other, and neither a kill nor a file that has changed can give a wrong instruction. */
#ifndef PCSAMPLE_GPU_POSITION_H
#define PCSAMPLE_GPU_POSITION_H

#include <stdint.h>

enum {
    LONGEST_INSTRUCTION = 20, /* in bytes, on any AMD GPU */
    IMAGE_PIECE_SIZE = 32768,
    IMAGE_BUDGET_MIB = 8 /* for the images that one process interns */
};

struct position {
    uint64_t offset;    /* the address within the code object */
    uint32_t object;    /* an object_description; 0 if the pc is in no known object */
    uint32_t code_size; /* less than the longest only at the object's end */
    unsigned char code[LONGEST_INSTRUCTION];
};

/* Interned. The object's ELF image is needed only for its lines. It lies in the interned pieces, or
 * else in the file. */
struct object_description {
    uint64_t image_size;
    uint64_t file_offset;
    uint32_t fingerprint; /* image_fingerprint: 0 if it has no lines */
    uint32_t name;        /* interned: its URI */
    uint32_t path;        /* interned, or 0 if it came from memory */
    uint32_t pieces;      /* interned: an array of the pieces' ids; or 0 */
    uint32_t runtime;     /* interned: the path of the HSA runtime's library; or 0 */
    char architecture[28];
};

#endif
