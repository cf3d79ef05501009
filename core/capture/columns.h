/* The records of the chunk being built, kept by column: zstd is quicker on a field's values side by
 * side, and makes less of them. Zero it to begin. Running out of memory is sticky. */
#ifndef CAPTURE_COLUMNS_H
#define CAPTURE_COLUMNS_H

#include <skopa/record.h>
#include <skopa/util/buffer.h>

struct columns {
    SKOPA_ARRAY(struct column_table) tables; /* by schema id */
    size_t size;                             /* in bytes; a record that waits counts in full */
    bool failed;
};

/* Whether the chunk has a record of that schema. */
bool columns_have(const struct columns *columns, skopa_schema_id schema);

/* Adds `count` records of one schema that lie `stride` bytes apart. A schema's `field_count` never
 * changes. */
void columns_add(struct columns *columns, uint32_t field_count, const skopa_record *first,
                 size_t stride, size_t count);

/* Appends the entries of the section of columns, and begins a new chunk. */
void columns_take(struct columns *columns, skopa_buffer *section);

void columns_free(struct columns *columns);

#endif
