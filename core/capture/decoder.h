/* Decodes the content of chunks: definitions into a catalog, records one at a time.
 *
 * Nothing in a chunk is trusted. Whatever its bytes, every id that comes out is in the catalog. */
#ifndef CAPTURE_DECODER_H
#define CAPTURE_DECODER_H

#include "capture/catalog.h"

struct cursor {
    const unsigned char *at;
    const unsigned char *end;
};

enum decoder_fault { DECODER_SOUND, DECODER_MALFORMED, DECODER_OUT_OF_MEMORY };

struct decoder_column {
    struct cursor rest;
    uint64_t value; /* the latest */
};

/* What the current chunk has of a schema. */
struct decoder_schema {
    const skopa_schema *schema; /* NULL if only a later skopa can read its records */
    uint64_t strings;           /* a bit for each field of that type */
    uint64_t stacks;
    bool is_defined;
    bool has_columns;
    uint32_t first_column;
    uint32_t stored_fields; /* with those of a later skopa, which `schema` lacks */
};

struct decoder {
    struct catalog *catalog;
    /* How many undefined ids may yet be padded as "[lost]". The reader raises it after damage. The
     * bound keeps one wild id from taking all memory. */
    uint64_t lost_id_allowance;
    enum decoder_fault fault; /* ends the current chunk */
    struct cursor records;
    SKOPA_ARRAY(struct decoder_schema) schemas;
    SKOPA_ARRAY(struct decoder_column) columns;
    SKOPA_ARRAY(bool) is_announced; /* by schema id: a notice says that a later skopa wrote it */
};

/* Takes in a chunk's definitions, and gets ready for its records. Borrows `content` until then. */
void decoder_begin(struct decoder *decoder, const void *content, size_t size);

/* Decodes the next record into room for SKOPA_MAX_FIELDS values. Returns its schema, or NULL at the
 * end of the chunk or at a fault. */
const skopa_schema *decoder_next(struct decoder *decoder, skopa_record *record);

/* Splits the first section off some content. False at its end, or if it is malformed. */
bool decoder_split(struct cursor *content, uint64_t *kind, struct cursor *section);

void decoder_free(struct decoder *decoder);

#endif
