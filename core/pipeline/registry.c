/* The schemas of a recording. */
#include "pipeline/registry.h"

#include "base/schema.h"

#include <stdlib.h>

static bool may_share(const struct registry *registry, const skopa_schema *longest,
                      const skopa_schema *schema, skopa_error *error)
{
    if (!schema_is_compatible(longest, schema)) {
        skopa_fail(error, SKOPA_ERROR_PLUGIN, "schema %s already exists with other fields",
                   schema->name);
        return skopa_advise(error, "Start the names of a plugin's own schemas with its name.");
    }
    if (schema->field_count > longest->field_count && registry->in_use) {
        skopa_fail(error, SKOPA_ERROR_PLUGIN, "schema %s is already in use with fewer fields",
                   schema->name);
        return skopa_advise(error, "Define it in `create`.");
    }
    return true;
}

static struct registry_entry make_entry(const skopa_schema *schema, skopa_schema_id stored_as)
{
    struct registry_entry entry = {.schema = schema_copy(schema), .stored_as = stored_as};
    for (uint32_t i = 0; i < schema->field_count; i++) {
        const skopa_field *field = skopa_schema_field(schema, i);
        entry.strings |= (uint64_t)(field->type == SKOPA_TYPE_STRING) << i;
        entry.stacks |= (uint64_t)(field->type == SKOPA_TYPE_STACK) << i;
        entry.duration |= (uint64_t)(field->role == SKOPA_ROLE_DURATION) << i;
        entry.unselected |= (uint64_t)(field->role == SKOPA_ROLE_UNSELECTED) << i;
    }
    return entry;
}

skopa_schema_id registry_define(struct registry *registry, const skopa_schema *schema,
                                skopa_error *error)
{
    if (!schema_check(schema, error))
        return 0;
    unsigned count = atomic_load_explicit(&registry->count, memory_order_relaxed);
    skopa_schema_id id = (skopa_schema_id)(count + 1);
    skopa_schema_id stored_as = id;
    for (unsigned i = 0; i < count; i++) {
        const struct registry_entry *entry = &registry->entries[i];
        if (strcmp(entry->schema->name, schema->name) != 0)
            continue;
        const skopa_schema *longest = registry->entries[entry->stored_as - 1].schema;
        if (!may_share(registry, longest, schema, error))
            return 0;
        if (entry->schema->field_count == schema->field_count)
            return (skopa_schema_id)(i + 1);
        if (longest->field_count > schema->field_count)
            stored_as = entry->stored_as;
    }
    if (count == SKOPA_MAX_SCHEMAS)
        return skopa_fail(error, SKOPA_ERROR_LIMIT, "a run can have at most %d schemas",
                          SKOPA_MAX_SCHEMAS);
    registry->entries[count] = make_entry(schema, stored_as);
    if (!registry->entries[count].schema)
        return skopa_fail_memory(error);
    for (unsigned i = 0; stored_as == id && i < count; i++) {
        if (strcmp(registry->entries[i].schema->name, schema->name) == 0)
            registry->entries[i].stored_as = id;
    }
    /* Release: pairs with the acquire in registry_find, and publishes the entry. */
    atomic_store_explicit(&registry->count, id, memory_order_release);
    return id;
}

void registry_free(struct registry *registry)
{
    for (unsigned i = 0; i < registry->count; i++)
        free(registry->entries[i].schema);
}
