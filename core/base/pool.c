/* A pool is a list of blocks from malloc, so that sanitizers see each one's bounds. */
#include "base/pool.h"

void *pool_keep(struct pool *pool, void *memory, skopa_error *error)
{
    void **slot = memory ? SKOPA_ARRAY_PUSH(&pool->blocks) : NULL;
    if (slot)
        return *slot = memory;
    free(memory);
    skopa_fail_memory(error);
    return NULL;
}

void *pool_allocate(struct pool *pool, size_t count, size_t size, skopa_error *error)
{
    return pool_keep(pool, calloc(count ? count : 1, size), error);
}

char *pool_printf(struct pool *pool, skopa_error *error, const char *format, ...)
{
    skopa_buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    skopa_buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    return pool_keep(pool, skopa_buffer_take(&text), error);
}

void pool_free(struct pool *pool)
{
    for (size_t i = 0; i < pool->blocks.count; i++)
        free(pool->blocks.items[i]);
    SKOPA_ARRAY_FREE(&pool->blocks);
}
