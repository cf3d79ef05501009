/* The decoder's part that takes facts, notices, strings, tracks, frames and stacks. */
#ifndef CAPTURE_DEFINITIONS_H
#define CAPTURE_DEFINITIONS_H

#include "capture/decoder.h"

/* Does nothing for a section of another kind. */
void definitions_decode(struct decoder *decoder, uint64_t kind, struct cursor *section);

/* Returns `id` once it is in the catalog, if need be as "[lost]"; and 0 after a fault. */
uint32_t definitions_ensure(struct decoder *decoder, enum skopa_catalog_part part, uint64_t id);

#endif
