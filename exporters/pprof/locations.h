/* The tables that a pprof profile's samples refer to: strings, mappings, functions and locations.
 * Each entry is appended to the Profile message when it is first asked for, which protobuf allows
 * between any other fields. Running out of memory shows in `out.failed`. */
#ifndef PPROF_LOCATIONS_H
#define PPROF_LOCATIONS_H

#include <skopa/catalog.h>
#include <skopa/util/buffer.h>
#include <skopa/util/map.h>

struct locations {
    const skopa_catalog *catalog;
    skopa_buffer out; /* the part of the Profile that is not yet in the file */
    skopa_map strings;
    skopa_map mappings;
    skopa_map functions;
    skopa_map places;
    skopa_buffer frames; /* scratch: the ids of one location's frames */
    skopa_buffer fields; /* scratch: its message */
};

struct locations locations_make(const skopa_catalog *catalog);
void locations_free(struct locations *locations);

/* The index in the string table; NULL is the empty string. */
uint32_t locations_string(struct locations *locations, const char *text);

/* The id of a location that is only a name, such as "[kernel]". */
uint32_t locations_named(struct locations *locations, const char *name);

/* The id of the location of a stack's leaf, which takes in the frames that it was inlined into.
 * Moves `stack` on to the caller of those. */
uint32_t locations_next(struct locations *locations, skopa_stack_id *stack);

#endif
