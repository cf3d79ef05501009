/* Looks ahead in a damaged capture for the copies of what its lost chunks defined. */
#ifndef CAPTURE_COPIES_H
#define CAPTURE_COPIES_H

#include "capture/decoder.h"
#include "capture/scanner.h"

/* Zero it to begin. It costs nothing until it is asked. */
struct copies {
    struct scanner scanner;
    struct cursor rest; /* of the scanner's chunk */
    uint32_t sequence;  /* of the same */
    bool has_ended;
};

/* The gap lies just before the chunk that `reading` holds. Gives the first copy of a chunk in it
 * from `*sequence` on, and that chunk's number. The content lasts until the next call. */
enum scan_result copies_find(struct copies *copies, const struct scanner *reading,
                             uint64_t *sequence, struct cursor *content, skopa_error *error);

void copies_free(struct copies *copies);

#endif
