/* Where a schema's roles lie, found once for all its records. */
#ifndef LAYOUT_H
#define LAYOUT_H

#include <published.h>
#include <skopa/record.h>

#include <stdbool.h>

struct layout {
    const skopa_schema *schema;
    enum published kind;
    int fields[SKOPA_ROLE_FLOW_IN + 1]; /* by role: the first such field, or -1 */
};

static inline struct layout layout_of(const skopa_schema *schema)
{
    struct layout layout = {.schema = schema, .kind = published_identify(schema)};
    for (uint32_t role = 0; role <= SKOPA_ROLE_FLOW_IN; role++)
        layout.fields[role] = skopa_schema_find_role(schema, role);
    return layout;
}

/* The number or id that a record has in `role`; `otherwise` if that is absent or missing. */
static inline uint64_t layout_value(const struct layout *layout, const skopa_record *record,
                                    enum skopa_role role, uint64_t otherwise)
{
    int index = layout->fields[role];
    if (index < 0)
        return otherwise;
    skopa_value value = skopa_record_values(record)[index];
    const skopa_field *field = skopa_schema_field(layout->schema, (uint32_t)index);
    return skopa_value_is_missing(field, value) ? otherwise : value.u;
}

/* When the record's DURATION ends, at most UINT64_MAX. */
static inline uint64_t layout_end(const skopa_record *record, uint64_t duration)
{
    return duration < UINT64_MAX - record->time ? record->time + duration : UINT64_MAX;
}

#endif
