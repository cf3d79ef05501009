/* Deflates lots of packets, several at a time on other threads, and writes them in their order.
 * Deflating takes longer than all the rest of an export. */
#ifndef PRESS_H
#define PRESS_H

#include <skopa/util/buffer.h>
#include <skopa/util/errand.h>

#define PRESS_LOTS 4

struct press_lot {
    skopa_errand errand;
    struct libdeflate_compressor *compressor; /* NULL until it is needed */
    skopa_buffer packets;
    skopa_buffer output;
};

struct press {
    const char *path;
    int descriptor;
    struct press_lot lots[PRESS_LOTS]; /* a ring */
    size_t oldest;
};

/* `press` is all zero, and needs press_free whatever the result. `path` is borrowed. */
bool press_create(struct press *press, const char *path, skopa_error *error);
void press_free(struct press *press);

/* Takes whole packets, and leaves an empty buffer in their place. */
bool press_add(struct press *press, skopa_buffer *packets, skopa_error *error);

/* Returns when all that was added is in the file. */
bool press_flush(struct press *press, skopa_error *error);

/* After press_flush. */
bool press_close(struct press *press, skopa_error *error);

#endif
