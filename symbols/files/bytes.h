/* Reads untrusted little-endian bytes. Reading past the end gives zeros and sets `failed`, so a
 * parser reads on and checks once. */
#ifndef FILES_BYTES_H
#define FILES_BYTES_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "numbers are copied, not converted");

struct bytes {
    const unsigned char *data;
    size_t size;
    size_t at;
    bool failed;
};

static inline struct bytes bytes_of(const void *data, size_t size)
{
    return (struct bytes){data, size, 0, false};
}

static inline bool bytes_remain(const struct bytes *bytes)
{
    return !bytes->failed && bytes->at < bytes->size;
}

static inline bool bytes_seek(struct bytes *bytes, uint64_t at)
{
    bytes->failed |= at > bytes->size;
    if (!bytes->failed)
        bytes->at = at;
    return !bytes->failed;
}

/* The next `size` bytes, or NULL. */
static inline const unsigned char *bytes_take(struct bytes *bytes, uint64_t size)
{
    bytes->failed |= size > bytes->size - bytes->at || !bytes->data;
    if (bytes->failed)
        return NULL;
    bytes->at += size;
    return bytes->data + bytes->at - size;
}

/* `size` is from 1 to 8. */
static inline uint64_t bytes_unsigned(struct bytes *bytes, size_t size)
{
    uint64_t value = 0;
    const unsigned char *taken = bytes_take(bytes, size);
    if (taken)
        memcpy(&value, taken, size);
    return value;
}

/* Signed values are given modulo 2^64, so that sums of them cannot overflow. */
static inline uint64_t sign_extend(uint64_t value, unsigned bits)
{
    uint64_t sign = UINT64_C(1) << (bits - 1);
    return ((value & (sign | (sign - 1))) ^ sign) - sign;
}

static inline uint64_t bytes_signed(struct bytes *bytes, size_t size)
{
    return sign_extend(bytes_unsigned(bytes, size), (unsigned)size * 8);
}

static inline uint8_t bytes_byte(struct bytes *bytes)
{
    return (uint8_t)bytes_unsigned(bytes, 1);
}

static inline uint64_t bytes_leb(struct bytes *bytes, bool is_signed)
{
    uint64_t value = 0;
    for (unsigned bits = 7; bits <= 70; bits += 7) {
        uint8_t byte = bytes_byte(bytes);
        value |= (uint64_t)(byte & 0x7f) << (bits - 7);
        if (byte < 0x80)
            return is_signed && bits < 64 ? sign_extend(value, bits) : value;
    }
    bytes->failed = true;
    return 0;
}

static inline uint64_t bytes_uleb(struct bytes *bytes)
{
    return bytes_leb(bytes, false);
}

static inline uint64_t bytes_sleb(struct bytes *bytes)
{
    return bytes_leb(bytes, true);
}

/* A C string, or "". */
static inline const char *bytes_text(struct bytes *bytes)
{
    const char *text = bytes_remain(bytes) ? (const char *)bytes->data + bytes->at : "";
    return bytes_take(bytes, strnlen(text, bytes->size - bytes->at) + 1) ? text : "";
}

#endif
