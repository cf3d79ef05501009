/* The framing of chunks and of sections. A header's numbers are little-endian. */
#include "capture/format.h"

#include <string.h>

enum {
    VERSION_AT = 14,
    KIND_AT = 15,
    SEQUENCE_AT = 16,
    PACKED_SIZE_AT = 20,
    CONTENT_SIZE_AT = 24,
    FIRST_TIME_AT = 28,
    LAST_TIME_AT = 36,
    CHECKSUM_AT = 44
};

/* A skippable frame's magic number and length (RFC 8878, 3.1.2), then our name. */
const unsigned char chunk_signature[CHUNK_SIGNATURE_SIZE] = {
    0x5b, 0x2a, 0x4d, 0x18, CHUNK_HEADER_SIZE - 8, 0, 0, 0, 's', 'k', 'o', 'p', 'a', 0};

static void put(unsigned char *bytes, uint64_t value, size_t size)
{
    for (size_t i = 0; i < size; i++)
        bytes[i] = (unsigned char)(value >> (8 * i));
}

static uint64_t get(const unsigned char *bytes, size_t size)
{
    uint64_t value = 0;
    for (size_t i = 0; i < size; i++)
        value |= (uint64_t)bytes[i] << (8 * i);
    return value;
}

/* 32-bit FNV-1a. */
static uint32_t checksum(const unsigned char *bytes)
{
    uint32_t hash = 2166136261U;
    for (size_t i = 0; i < CHECKSUM_AT; i++)
        hash = (hash ^ bytes[i]) * 16777619U;
    return hash;
}

void chunk_header_encode(const struct chunk_header *header, unsigned char *bytes)
{
    memcpy(bytes, chunk_signature, CHUNK_SIGNATURE_SIZE);
    bytes[VERSION_AT] = header->version;
    bytes[KIND_AT] = header->kind;
    put(bytes + SEQUENCE_AT, header->sequence, 4);
    put(bytes + PACKED_SIZE_AT, header->packed_size, 4);
    put(bytes + CONTENT_SIZE_AT, header->content_size, 4);
    put(bytes + FIRST_TIME_AT, header->first_time, 8);
    put(bytes + LAST_TIME_AT, header->last_time, 8);
    put(bytes + CHECKSUM_AT, checksum(bytes), 4);
}

bool chunk_header_decode(const unsigned char *bytes, struct chunk_header *header)
{
    if (memcmp(bytes, chunk_signature, CHUNK_SIGNATURE_SIZE) != 0 ||
        get(bytes + CHECKSUM_AT, 4) != checksum(bytes))
        return false;
    *header = (struct chunk_header){.version = bytes[VERSION_AT],
                                    .kind = bytes[KIND_AT],
                                    .sequence = (uint32_t)get(bytes + SEQUENCE_AT, 4),
                                    .packed_size = (uint32_t)get(bytes + PACKED_SIZE_AT, 4),
                                    .content_size = (uint32_t)get(bytes + CONTENT_SIZE_AT, 4),
                                    .first_time = get(bytes + FIRST_TIME_AT, 8),
                                    .last_time = get(bytes + LAST_TIME_AT, 8)};
    return true;
}

void chunk_pad(unsigned char *bytes, size_t size)
{
    memset(bytes, 0, size);
    put(bytes, 0x184d2a50, 4);
    put(bytes + 4, size - 8, 4);
}

void section_add(skopa_buffer *content, uint64_t kind, const skopa_buffer *section)
{
    skopa_buffer_add_varint(content, kind);
    skopa_buffer_add_varint(content, section->size);
    skopa_buffer_append(content, section->data, section->size);
}
