/* How the decoder's files read a chunk's bytes. A fault is sticky, and reading after one gives
 * zeros and empty text, so each entry is read whole and checked once before it is stored. */
#ifndef CAPTURE_CURSOR_H
#define CAPTURE_CURSOR_H

#include "capture/decoder.h"

static inline void require(struct decoder *decoder, bool condition)
{
    if (!condition && !decoder->fault)
        decoder->fault = DECODER_MALFORMED;
}

static inline bool allocated(struct decoder *decoder, bool succeeded)
{
    if (!succeeded)
        decoder->fault = DECODER_OUT_OF_MEMORY;
    return succeeded;
}

static inline bool has_more(const struct decoder *decoder, const struct cursor *cursor)
{
    return !decoder->fault && cursor->at < cursor->end;
}

static inline uint64_t read_number(struct decoder *decoder, struct cursor *cursor)
{
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64 && cursor->at < cursor->end; shift += 7) {
        unsigned char byte = *cursor->at++;
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return value;
    }
    require(decoder, false);
    return 0;
}

static inline uint32_t read_at_most(struct decoder *decoder, struct cursor *cursor, uint32_t limit)
{
    uint64_t value = read_number(decoder, cursor);
    require(decoder, value <= limit);
    return value <= limit ? (uint32_t)value : 0;
}

/* One past `last` reads as `instead`. */
static inline uint32_t read_code(struct decoder *decoder, struct cursor *cursor, uint32_t last,
                                 uint32_t instead)
{
    uint64_t code = read_number(decoder, cursor);
    return code <= last ? (uint32_t)code : instead;
}

static inline const char *read_text(struct decoder *decoder, struct cursor *cursor)
{
    const unsigned char *text = cursor->at;
    const unsigned char *end = memchr(text, 0, (size_t)(cursor->end - text));
    require(decoder, end != NULL && end - text <= SKOPA_MAX_STRING);
    if (!end)
        return "";
    cursor->at = end + 1;
    return (const char *)text;
}

/* Reads a size and that many bytes. */
static inline struct cursor read_bytes(struct decoder *decoder, struct cursor *cursor)
{
    uint64_t size = read_number(decoder, cursor);
    require(decoder, size <= (uint64_t)(cursor->end - cursor->at));
    struct cursor bytes = {cursor->at, cursor->at + (decoder->fault ? 0 : size)};
    cursor->at = bytes.end;
    return bytes;
}

#endif
