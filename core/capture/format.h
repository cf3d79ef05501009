/* The capture file's framing. docs/architecture/capture-format.md is the specification.
 *
 * A capture is a sequence of chunks. Each is a header, dressed as a zstd skippable frame, and one
 * checksummed zstd frame whose content is a sequence of sections. A chunk is written with one call
 * and never changed, so a killed recorder leaves at worst one torn chunk at the end. */
#ifndef CAPTURE_FORMAT_H
#define CAPTURE_FORMAT_H

#include <skopa/util/buffer.h>

#define CAPTURE_FILE_NAME "capture.skopa"
#define CAPTURE_VERSION 1

#define CHUNK_HEADER_SIZE 48
#define CHUNK_SIGNATURE_SIZE 14
#define CHUNK_TARGET_SIZE (UINT32_C(1) << 20)
#define CHUNK_MAX_SIZE (UINT32_C(32) << 20) /* before and after compression */
/* Of content to what is stored. It keeps a reader's time and memory in proportion to the file. */
#define CHUNK_MAX_RATIO 256

/* Every capture has these two without defining them. They stand in for definitions that were in a
 * damaged chunk, and have no sound copy. */
#define LOST_TEXT "[lost]"
#define LOST_STRING 1
#define LOST_FRAME 1

enum chunk_kind { CHUNK_DATA = 1, CHUNK_END = 2, CHUNK_COPIES = 3 };

/* In the order that they have in a chunk: each refers only to those before it. */
enum section_kind {
    SECTION_FACTS = 1,
    SECTION_NOTICES,
    SECTION_STRINGS,
    SECTION_TRACKS,
    SECTION_FRAMES,
    SECTION_STACKS,
    SECTION_SCHEMAS,
    SECTION_COLUMNS,
    SECTION_RECORDS,
    SECTION_KINDS
};

/* A schema's columns: these two, then one for each field. */
enum column_index { COLUMN_TRACK, COLUMN_TIME, COLUMN_FIELDS };

/* A frame is stored as these numbers, each as its difference from the frame before. */
enum frame_part {
    FRAME_FUNCTION,
    FRAME_SYMBOL,
    FRAME_MODULE,
    FRAME_MODULE_PATH,
    FRAME_BUILD_ID,
    FRAME_FILE,
    FRAME_ADDRESS,
    FRAME_LINE,
    FRAME_FLAGS,
    FRAME_PARTS
};

struct chunk_header {
    uint8_t version;
    uint8_t kind;
    uint32_t sequence;
    uint32_t packed_size;
    uint32_t content_size;
    uint64_t first_time; /* the least and greatest time of its records; 0 when it has none */
    uint64_t last_time;
};

/* A chunk of any other kind, known or not, bears the number of the next such one. Nothing is
 * missing without it. */
static inline bool chunk_is_numbered(const struct chunk_header *header)
{
    return header->kind == CHUNK_DATA || header->kind == CHUNK_END;
}

/* The bytes that start every chunk of every version. */
extern const unsigned char chunk_signature[CHUNK_SIGNATURE_SIZE];

void chunk_header_encode(const struct chunk_header *header, unsigned char *bytes);

/* False when the signature or the checksum is wrong. Any version passes. */
bool chunk_header_decode(const unsigned char *bytes, struct chunk_header *header);

/* Makes the `size` bytes after a chunk's frame, at least 8, a frame that zstd skips. */
void chunk_pad(unsigned char *bytes, size_t size);

void section_add(skopa_buffer *content, uint64_t kind, const skopa_buffer *section);

/* A difference as a small unsigned number: 0, -1, 1, -2 become 0, 1, 2, 3. */
static inline uint64_t difference_encode(uint64_t value, uint64_t previous)
{
    uint64_t difference = value - previous;
    return (difference << 1) ^ (0 - (difference >> 63));
}

static inline uint64_t difference_decode(uint64_t code, uint64_t previous)
{
    return previous + ((code >> 1) ^ (0 - (code & 1)));
}

#endif
