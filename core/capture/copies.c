/* Copies come in the order of their chunks, and so do gaps. So the search only moves on, and all of
 * it costs at most one more pass over the file. */
#include "capture/copies.h"

static enum scan_result next_chunk(struct copies *copies, const struct scanner *reading,
                                   skopa_error *error)
{
    struct scanner *scanner = &copies->scanner;
    if (!scanner->path && !scanner_open(scanner, reading->path, error))
        return SCAN_FAILED;
    uint64_t gap_end = reading->offset - reading->header.packed_size - CHUNK_HEADER_SIZE;
    if (scanner->offset < gap_end)
        scanner->offset = gap_end;
    scanner->end = reading->end;
    enum scan_result result = copies->has_ended ? SCAN_NO_MORE : scanner_next(scanner, error);
    /* Another capture may have been joined on, and its copies are not this one's. */
    copies->has_ended = result != SCAN_CHUNK || scanner->header.sequence < copies->sequence;
    copies->sequence = scanner->header.sequence;
    copies->rest = (struct cursor){0};
    if (copies->has_ended)
        return result == SCAN_FAILED ? SCAN_FAILED : SCAN_NO_MORE;
    const unsigned char *content = (const void *)skopa_buffer_text(&scanner->content);
    if (scanner->header.kind == CHUNK_COPIES)
        copies->rest = (struct cursor){content, content + scanner->content.size};
    return SCAN_CHUNK;
}

enum scan_result copies_find(struct copies *copies, const struct scanner *reading,
                             uint64_t *sequence, struct cursor *content, skopa_error *error)
{
    for (;;) {
        struct cursor rest = copies->rest;
        uint64_t found;
        if (rest.at == rest.end || !decoder_split(&rest, &found, content)) {
            enum scan_result result = next_chunk(copies, reading, error);
            if (result != SCAN_CHUNK)
                return result;
            continue;
        }
        if (found >= reading->header.sequence)
            return SCAN_NO_MORE;
        copies->rest = rest;
        if (found >= *sequence) {
            *sequence = found;
            return SCAN_CHUNK;
        }
    }
}

void copies_free(struct copies *copies)
{
    if (copies->scanner.path)
        scanner_close(&copies->scanner);
}
