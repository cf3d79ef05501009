/* Finds, checks and decompresses the chunks of a capture file, stepping over damage. */
#ifndef CAPTURE_SCANNER_H
#define CAPTURE_SCANNER_H

#include "capture/format.h"

#include <skopa/error.h>

#include <zstd.h>

struct scanner {
    const char *path; /* borrowed */
    int descriptor;
    /* The file is still being written, so a chunk cut short by its end may yet be completed. */
    bool growing;
    bool starts_as_capture;
    uint64_t offset;         /* of the next chunk */
    uint64_t end;            /* no chunk from here on is taken; 0 for the file's end */
    uint64_t trailing_bytes; /* stepped over since the last sound chunk */
    uint64_t wasted_bytes;   /* read for chunks that turned out unsound */
    struct chunk_header header;
    skopa_buffer packed;
    skopa_buffer content;
    ZSTD_DCtx *decompressor;
};

enum scan_result { SCAN_CHUNK, SCAN_NO_MORE, SCAN_FAILED };

/* Close the scanner even when this fails. */
bool scanner_open(struct scanner *scanner, const char *path, skopa_error *error);
void scanner_close(struct scanner *scanner);

/* Fills `header` and `content` from the next sound chunk. */
enum scan_result scanner_next(struct scanner *scanner, skopa_error *error);

uint64_t scanner_file_size(const struct scanner *scanner);

#endif
