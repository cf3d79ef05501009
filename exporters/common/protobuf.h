/* Writes protobuf's wire format into a buffer, from field numbers.
 *
 *   size_t message = protobuf_open(buffer, 2);
 *   protobuf_add_varint(buffer, 1, 150);
 *   protobuf_close(buffer, message);
 *
 * Running out of memory shows in the buffer's `failed`. */
#ifndef PROTOBUF_H
#define PROTOBUF_H

#include <skopa/util/utf8.h>

enum { PROTOBUF_VARINT = 0, PROTOBUF_FIXED64 = 1, PROTOBUF_LENGTH = 2 };

static inline void protobuf_add_tag(skopa_buffer *buffer, uint32_t field, uint32_t wire_type)
{
    skopa_buffer_add_varint(buffer, (uint64_t)field << 3 | wire_type);
}

/* For bool, enum, uint and int fields; a negative int is given as its 64-bit two's complement. */
static inline void protobuf_add_varint(skopa_buffer *buffer, uint32_t field, uint64_t value)
{
    protobuf_add_tag(buffer, field, PROTOBUF_VARINT);
    skopa_buffer_add_varint(buffer, value);
}

static inline void protobuf_add_fixed64(skopa_buffer *buffer, uint32_t field, uint64_t value)
{
    unsigned char bytes[8];
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = (unsigned char)(value >> (8 * i));
    protobuf_add_tag(buffer, field, PROTOBUF_FIXED64);
    skopa_buffer_append(buffer, bytes, sizeof bytes);
}

static inline void protobuf_add_double(skopa_buffer *buffer, uint32_t field, double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    protobuf_add_fixed64(buffer, field, bits);
}

/* Starts a message, bytes or a packed list. Returns where its content begins, for protobuf_close.
 */
static inline size_t protobuf_open(skopa_buffer *buffer, uint32_t field)
{
    protobuf_add_tag(buffer, field, PROTOBUF_LENGTH);
    skopa_buffer_add_char(buffer, 0);
    return buffer->size;
}

/* Nearly every length fits the one byte that protobuf_open left. Longer content moves up. */
static inline void protobuf_close(skopa_buffer *buffer, size_t start)
{
    size_t length = buffer->size - start;
    size_t more = 0;
    for (size_t rest = length >> 7; rest > 0; rest >>= 7)
        more++;
    if (!skopa_buffer_reserve(buffer, more))
        return;
    if (more > 0)
        memmove(buffer->data + start + more, buffer->data + start, length);
    buffer->size += more;
    unsigned char *byte = (unsigned char *)buffer->data + start - 1;
    for (; length >= 0x80; length >>= 7)
        *byte++ = (unsigned char)(length | 0x80);
    *byte = (unsigned char)length;
}

/* A string field must be UTF-8, so other bytes of `text` are spelt \xNN. */
static inline void protobuf_add_text(skopa_buffer *buffer, uint32_t field, const char *text)
{
    size_t start = protobuf_open(buffer, field);
    skopa_buffer_add_utf8(buffer, text);
    protobuf_close(buffer, start);
}

#endif
