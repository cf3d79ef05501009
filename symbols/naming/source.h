/* A module's DWARF: the source line of an address, and the calls that were inlined there. A unit is
 * parsed when an address first falls in it. */
#ifndef NAMING_SOURCE_H
#define NAMING_SOURCE_H

#include "files/elf_file.h"

#include <skopa/util/buffer.h>

struct place {
    size_t function; /* offsets in the text; an empty string is unknown */
    size_t file;
    uint32_t line;
};

/* All zero is empty. It can be used again and again. */
struct places {
    SKOPA_ARRAY(struct place) all; /* the innermost first; all but the last are inlined */
    skopa_buffer text;             /* `failed` when memory ran out */
};

/* `shared` is dwz's file, or NULL. Gives NULL and an errno value on failure. */
struct source *source_load(const struct elf_file *file, const struct elf_file *shared,
                           int *problem);
void source_free(struct source *source);

/* Gives at least one place unless memory runs out. `source` may be NULL. */
void source_locate(struct source *source, uint64_t address, struct places *places);

void places_free(struct places *places);

#endif
