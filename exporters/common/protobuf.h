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

#include <endian.h>

/* A call would cost more than the few bytes that these write. */
#define PROTOBUF_INLINE __attribute__((always_inline)) static inline

enum { PROTOBUF_VARINT = 0, PROTOBUF_FIXED64 = 1, PROTOBUF_LENGTH = 2 };

/* A tag, and a number after it. */
#define PROTOBUF_MAX_FIELD_SIZE 15

/* The protobuf_put functions write into room that was reserved, and return where they ended. */
static inline char *protobuf_put_number(char *at, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        *at++ = (char)(value | 0x80);
    *at++ = (char)value;
    return at;
}

static inline char *protobuf_put_tag(char *at, uint32_t field, uint32_t wire_type)
{
    uint32_t tag = field << 3 | wire_type;
    if (tag >= 0x4000)
        return protobuf_put_number(at, tag);
    /* With no loop, a constant's bytes are worked out by the compiler. */
    if (tag >= 0x80)
        *at++ = (char)(tag | 0x80);
    *at++ = (char)(tag >= 0x80 ? tag >> 7 : tag);
    return at;
}

static inline char *protobuf_put_varint(char *at, uint32_t field, uint64_t value)
{
    return protobuf_put_number(protobuf_put_tag(at, field, PROTOBUF_VARINT), value);
}

/* As protobuf_open. */
static inline char *protobuf_put_start(char *at, uint32_t field)
{
    at = protobuf_put_tag(at, field, PROTOBUF_LENGTH);
    *at = 0;
    return at + 1;
}

/* Makes what was put part of the buffer. */
static inline void protobuf_commit(skopa_buffer *buffer, const char *end)
{
    buffer->size = (size_t)(end - buffer->data);
}

/* For bool, enum, uint and int fields; a negative int is given as its 64-bit two's complement. */
PROTOBUF_INLINE void protobuf_add_varint(skopa_buffer *buffer, uint32_t field, uint64_t value)
{
    char *at = skopa_buffer_reserve(buffer, PROTOBUF_MAX_FIELD_SIZE);
    if (at)
        protobuf_commit(buffer, protobuf_put_varint(at, field, value));
}

static inline void protobuf_add_fixed64(skopa_buffer *buffer, uint32_t field, uint64_t value)
{
    char *at = skopa_buffer_reserve(buffer, PROTOBUF_MAX_FIELD_SIZE);
    if (!at)
        return;
    uint64_t bytes = htole64(value);
    protobuf_commit(buffer,
                    mempcpy(protobuf_put_tag(at, field, PROTOBUF_FIXED64), &bytes, sizeof bytes));
}

static inline void protobuf_add_double(skopa_buffer *buffer, uint32_t field, double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    protobuf_add_fixed64(buffer, field, bits);
}

/* Starts a message, bytes or a packed list. Returns where its content begins, for protobuf_close.
 */
PROTOBUF_INLINE size_t protobuf_open(skopa_buffer *buffer, uint32_t field)
{
    char *at = skopa_buffer_reserve(buffer, PROTOBUF_MAX_FIELD_SIZE);
    if (at)
        protobuf_commit(buffer, protobuf_put_start(at, field));
    return buffer->size;
}

/* Moves the content up, to make room for its length. */
static inline void protobuf_close_long(skopa_buffer *buffer, size_t start)
{
    size_t length = buffer->size - start;
    size_t more = 0;
    for (size_t rest = length >> 7; rest > 0; rest >>= 7)
        more++;
    if (!skopa_buffer_reserve(buffer, more))
        return;
    memmove(buffer->data + start + more, buffer->data + start, length);
    buffer->size += more;
    (void)protobuf_put_number(buffer->data + start - 1, length);
}

/* Nearly every length fits the one byte that protobuf_open left. */
PROTOBUF_INLINE void protobuf_close(skopa_buffer *buffer, size_t start)
{
    size_t length = buffer->size - start;
    if (length >= 0x80)
        protobuf_close_long(buffer, start);
    else if (buffer->data && !buffer->failed)
        buffer->data[start - 1] = (char)length;
}

/* A string field must be UTF-8, so other bytes of `text` are spelt \xNN. */
static inline void protobuf_add_text(skopa_buffer *buffer, uint32_t field, const char *text)
{
    size_t start = protobuf_open(buffer, field);
    skopa_buffer_add_utf8(buffer, text);
    protobuf_close(buffer, start);
}

#endif
