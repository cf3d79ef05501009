/* Turns a decoder to each chunk of a capture in turn, with copies in the place of lost ones, and
 * says what the capture lacks. */
#ifndef CAPTURE_SUCCESSION_H
#define CAPTURE_SUCCESSION_H

#include "capture/copies.h"

/* All zero; then open the scanner, and give the decoder its catalog. */
struct succession {
    struct scanner scanner;
    struct decoder decoder;
    uint64_t sound_end;    /* of the last chunk that was taken */
    size_t damage_notices; /* those that succession_conclude added */

    struct copies copies;
    bool is_chunk_waiting; /* the scanner's, while the copies of lost ones are read */
    bool has_end;
    uint64_t taken;
    uint64_t next_sequence;
    uint64_t lost_chunks;
    uint64_t lost_ids_allowed;
    uint64_t last_time;
};

/* Once the decoder has no more records. After SCAN_CHUNK it may have some again. */
enum scan_result succession_advance(struct succession *chunks, skopa_error *error);

/* After the last chunk: adds to the catalog what is missing. Fails if no chunk was sound. */
bool succession_conclude(struct succession *chunks, skopa_error *error);

void succession_free(struct succession *chunks);

#endif
