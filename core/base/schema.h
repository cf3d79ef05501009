/* Checking and copying schemas, for the recorder and the reader alike. */
#ifndef BASE_SCHEMA_H
#define BASE_SCHEMA_H

#include <skopa/error.h>
#include <skopa/record.h>

/* Whether `schema` keeps every rule in <skopa/record.h>. */
bool schema_check(const skopa_schema *schema, skopa_error *error);

/* A copy of a checked schema in today's layout, with "" for no unit, in one block to free(). */
skopa_schema *schema_copy(const skopa_schema *schema);

/* Whether the two have one shape, and the fields of the longer begin with those of the shorter. */
bool schema_is_compatible(const skopa_schema *first, const skopa_schema *second);

/* The value that stands for "missing" in `field`; zero where it has none. */
skopa_value schema_missing_value(const skopa_field *field);

/* Of a record whose schema is a copy. A slice with no duration never ended, so it outlasts every
 * other. */
uint64_t schema_duration(const skopa_schema *schema, const skopa_record *record);

#endif
