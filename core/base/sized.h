/* The SDK's structs, which begin with their size. */
#ifndef BASE_SIZED_H
#define BASE_SIZED_H

#include <stdint.h>
#include <string.h>

/* Copies one from a plugin that may know it shorter or longer than we do. */
static inline void sized_copy(void *copy, size_t our_size, const void *original)
{
    uint32_t size;
    memcpy(&size, original, sizeof size);
    memset(copy, 0, our_size);
    memcpy(copy, original, size < our_size ? size : our_size);
}

/* The original if it has all our members, or else `copy`, made of it. */
static inline const void *sized_view(void *copy, size_t our_size, const void *original)
{
    uint32_t size;
    memcpy(&size, original, sizeof size);
    if (size >= our_size)
        return original;
    sized_copy(copy, our_size, original);
    return copy;
}

#endif
