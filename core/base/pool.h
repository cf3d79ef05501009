/* Many small allocations that end together. All zero is an empty pool. Each function that gives a
 * pointer fills `error` and gives NULL when memory has run out. */
#ifndef BASE_POOL_H
#define BASE_POOL_H

#include <skopa/util/buffer.h>

struct pool {
    SKOPA_ARRAY(void *) blocks;
};

/* Takes over `memory` from malloc, which may be NULL. */
void *pool_keep(struct pool *pool, void *memory, skopa_error *error);

/* Zeroed. */
void *pool_allocate(struct pool *pool, size_t count, size_t size, skopa_error *error);

SKOPA_PRINTF(3, 4)
char *pool_printf(struct pool *pool, skopa_error *error, const char *format, ...);

void pool_free(struct pool *pool);

#endif
