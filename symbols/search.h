/* Binary search in arrays of structs that begin with a uint64_t and are sorted by it. */
#ifndef SYMBOLS_SEARCH_H
#define SYMBOLS_SEARCH_H

#include <skopa/util/array.h>

static inline uint64_t search_key(const void *item)
{
    return *(const uint64_t *)item;
}

/* For SKOPA_ARRAY_SORT. */
static inline int search_compare(const void *left, const void *right)
{
    return (search_key(left) > search_key(right)) - (search_key(left) < search_key(right));
}

static inline size_t search_count_up_to(const void *items, size_t count, size_t size, uint64_t key)
{
    size_t low = 0;
    while (low < count) {
        size_t middle = low + (count - low) / 2;
        if (search_key((const char *)items + middle * size) <= key)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

/* How many items of a SKOPA_ARRAY have a key of at most `key`. */
#define COUNT_UP_TO(array, key)                                                                    \
    search_count_up_to((array)->items, (array)->count, SKOPA_ARRAY_ITEM_SIZE(array), key)

#endif
