/* The schemas of a recording. The collector thread adds them, and any thread reads them.
 *
 * Collectors built at different times may know a schema with fewer or more fields. Each form has
 * its own id, and the capture holds the longest, with the others' records padded as missing. */
#ifndef PIPELINE_REGISTRY_H
#define PIPELINE_REGISTRY_H

#include <skopa/error.h>
#include <skopa/record.h>

#include <stdatomic.h>

struct registry_entry {
    skopa_schema *schema;
    skopa_schema_id stored_as; /* the id of the longest form */
    /* The fields that change on the way to the capture, a bit for each. */
    uint64_t strings;
    uint64_t stacks;
    uint64_t duration;
    uint64_t unselected;
};

struct registry {
    bool in_use; /* records may have been stored, so no schema can grow any more */
    atomic_uint count;
    struct registry_entry entries[SKOPA_MAX_SCHEMAS]; /* id N is at index N - 1 */
};

/* Returns 0 on failure. */
skopa_schema_id registry_define(struct registry *registry, const skopa_schema *schema,
                                skopa_error *error);
void registry_free(struct registry *registry);

/* NULL for an id that was never given. */
static inline const struct registry_entry *registry_find(struct registry *registry,
                                                         skopa_schema_id id)
{
    /* Acquire: pairs with the release in registry_define. */
    unsigned count = atomic_load_explicit(&registry->count, memory_order_acquire);
    return id >= 1 && id <= count ? &registry->entries[id - 1] : NULL;
}

#endif
