/* What the collector may come to need of a code object. It is packed at the load, since ROCr keeps
 * only a pointer to the image, which the program may free. It is interned at the first sample,
 * since most objects never run. */
#ifndef PCSAMPLE_GPU_PARCEL_H
#define PCSAMPLE_GPU_PARCEL_H

#include "../position.h"

#include <skopa/agent.h>

/* The pointers are its own, and any may be NULL. */
struct parcel {
    struct object_description description;
    char *uri;
    char *path;
    char *image;
};

/* Takes over `uri`, which may be NULL. */
void parcel_pack(struct parcel *parcel, char *uri, const void *image, size_t size);

/* [one thread at a time] The id of the description, or 0 if the table is full. Frees the parcel. */
uint32_t parcel_intern(struct parcel *parcel, const skopa_outlet *outlet);

void parcel_free(struct parcel *parcel);

#endif
