/* Checking and copying schemas. Names become tables, columns and file names, so they are held to
 * characters that need no quoting anywhere. */
#include "base/schema.h"

#include <math.h>
#include <stdlib.h>

static bool is_identifier(const char *name)
{
    return name && name[0] >= 'a' && name[0] <= 'z' && strlen(name) <= SKOPA_MAX_NAME &&
           name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_")] == '\0';
}

static bool role_fits_type(unsigned role, unsigned type)
{
    switch (role) {
    case SKOPA_ROLE_NONE:
        return true;
    case SKOPA_ROLE_NAME:
    case SKOPA_ROLE_UNIT:
        return type == SKOPA_TYPE_STRING;
    case SKOPA_ROLE_STACK:
        return type == SKOPA_TYPE_STACK;
    case SKOPA_ROLE_VALUE:
        return type != SKOPA_TYPE_STRING && type != SKOPA_TYPE_STACK;
    case SKOPA_ROLE_DURATION:
    case SKOPA_ROLE_WEIGHT:
    case SKOPA_ROLE_FLOW_OUT:
    case SKOPA_ROLE_FLOW_IN:
    case SKOPA_ROLE_UNSELECTED:
        return type == SKOPA_TYPE_UNSIGNED;
    default:
        return false;
    }
}

/* What is wrong with the field at `index`, or NULL. */
static const char *field_fault(const skopa_schema *schema, uint32_t index)
{
    const skopa_field *field = skopa_schema_field(schema, index);
    if (!is_identifier(field->name))
        return "has a name that is not a lower-case letter and up to 62 more, digits or '_'";
    if (field->unit && strlen(field->unit) > SKOPA_MAX_NAME)
        return "has a unit of more than 63 bytes";
    if (field->type < SKOPA_TYPE_UNSIGNED || field->type > SKOPA_TYPE_STACK)
        return "has an unknown type";
    if (!role_fits_type(field->role, field->type))
        return "has a role that does not fit its type";
    bool may_repeat = field->role == SKOPA_ROLE_NONE || field->role == SKOPA_ROLE_VALUE;
    for (uint32_t i = 0; i < index; i++) {
        const skopa_field *earlier = skopa_schema_field(schema, i);
        if (strcmp(earlier->name, field->name) == 0)
            return "has the name of an earlier field";
        if (earlier->role == field->role && !may_repeat)
            return "has the role of an earlier field";
    }
    return NULL;
}

static const char *shape_fault(const skopa_schema *schema)
{
    switch (schema->shape) {
    case SKOPA_SHAPE_SLICE:
        return skopa_schema_find_role(schema, SKOPA_ROLE_DURATION) < 0
                   ? "is a slice with no field in the DURATION role"
                   : NULL;
    case SKOPA_SHAPE_COUNTER:
        return skopa_schema_find_role(schema, SKOPA_ROLE_VALUE) < 0
                   ? "is a counter with no field in the VALUE role"
                   : NULL;
    case SKOPA_SHAPE_SAMPLE:
        return skopa_schema_find_role(schema, SKOPA_ROLE_STACK) < 0
                   ? "is a sample with no field in the STACK role"
                   : NULL;
    case SKOPA_SHAPE_INSTANT:
    case SKOPA_SHAPE_METADATA:
        return NULL;
    default:
        return "has an unknown shape";
    }
}

bool schema_check(const skopa_schema *schema, skopa_error *error)
{
    if (!schema || schema->size < offsetof(skopa_schema, field_size) + sizeof schema->field_size ||
        schema->field_size < offsetof(skopa_field, flags) + sizeof schema->fields->flags ||
        (schema->field_count > 0 && !schema->fields)) {
        skopa_fail(error, SKOPA_ERROR_PLUGIN, "a schema lacks its sizes or its fields");
        return skopa_advise(error, "Initialise it with SKOPA_SCHEMA.");
    }
    if (!is_identifier(schema->name)) {
        skopa_fail(error, SKOPA_ERROR_PLUGIN, "'%.80s' cannot name a schema",
                   schema->name ? schema->name : "");
        return skopa_advise(error, "Use a lower-case letter and up to 62 more, digits or '_'.");
    }
    if (schema->field_count > SKOPA_MAX_FIELDS)
        return skopa_fail(error, SKOPA_ERROR_LIMIT, "schema %s has %u fields; the limit is %d",
                          schema->name, schema->field_count, SKOPA_MAX_FIELDS);
    for (uint32_t i = 0; i < schema->field_count; i++) {
        const char *fault = field_fault(schema, i);
        if (fault)
            return skopa_fail(error, SKOPA_ERROR_PLUGIN, "field %u of schema %s %s", i + 1,
                              schema->name, fault);
    }
    const char *fault = shape_fault(schema);
    return !fault || skopa_fail(error, SKOPA_ERROR_PLUGIN, "schema %s %s", schema->name, fault);
}

static const char *keep_name(char **spare, const char *name)
{
    char *copy = *spare;
    *spare = stpcpy(copy, name ? name : "") + 1;
    return copy;
}

skopa_schema *schema_copy(const skopa_schema *schema)
{
    size_t count = schema->field_count;
    size_t names = (2 * count + 1) * (SKOPA_MAX_NAME + 1);
    skopa_schema *copy = malloc(sizeof *copy + count * sizeof(skopa_field) + names);
    if (!copy)
        return NULL;
    skopa_field *fields = (skopa_field *)(copy + 1);
    char *spare = (char *)(fields + count);
    *copy = (skopa_schema){.size = sizeof *copy,
                           .shape = schema->shape,
                           .name = keep_name(&spare, schema->name),
                           .fields = fields,
                           .field_count = schema->field_count,
                           .field_size = sizeof *fields};
    for (uint32_t i = 0; i < count; i++) {
        const skopa_field *field = skopa_schema_field(schema, i);
        fields[i] = (skopa_field){.type = field->type, .role = field->role, .flags = field->flags};
        fields[i].name = keep_name(&spare, field->name);
        fields[i].unit = keep_name(&spare, field->unit);
    }
    return copy;
}

bool schema_is_compatible(const skopa_schema *first, const skopa_schema *second)
{
    for (uint32_t i = 0; i < first->field_count && i < second->field_count; i++) {
        const skopa_field *one = skopa_schema_field(first, i);
        const skopa_field *other = skopa_schema_field(second, i);
        if (strcmp(one->name, other->name) != 0 || one->type != other->type ||
            one->role != other->role || one->flags != other->flags ||
            strcmp(one->unit ? one->unit : "", other->unit ? other->unit : "") != 0)
            return false;
    }
    return first->shape == second->shape;
}

skopa_value schema_missing_value(const skopa_field *field)
{
    bool optional = field->flags & SKOPA_FIELD_OPTIONAL;
    if (field->type == SKOPA_TYPE_REAL)
        return (skopa_value){.real = NAN};
    if (field->type == SKOPA_TYPE_UNSIGNED && optional)
        return (skopa_value){.u = SKOPA_MISSING_UNSIGNED};
    if (field->type == SKOPA_TYPE_SIGNED && optional)
        return (skopa_value){.i = SKOPA_MISSING_SIGNED};
    return (skopa_value){.u = 0};
}

uint64_t schema_duration(const skopa_schema *schema, const skopa_record *record)
{
    int index = skopa_schema_find_role(schema, SKOPA_ROLE_DURATION);
    if (index < 0)
        return 0;
    skopa_value duration = skopa_record_values(record)[index];
    if (skopa_value_is_missing(&schema->fields[index], duration))
        return schema->shape == SKOPA_SHAPE_SLICE ? UINT64_MAX : 0;
    return duration.u;
}
