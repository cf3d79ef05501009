/* The function inside which most of some samples were taken. Where the time is spread thinly over
 * many leaves, as in a loader or a compiler, it says what they were for. */
#ifndef ANALYSIS_ENCLOSURE_H
#define ANALYSIS_ENCLOSURE_H

#include <skopa/catalog.h>
#include <skopa/util/map.h>

/* `weights` has a uint64_t for each skopa_stack_id. Sets `name` to the innermost function with a
 * symbol that is in the stacks of over half the weight, or to NULL. False when out of memory. */
bool enclosure_find(const skopa_catalog *catalog, const skopa_map *weights, const char **name);

#endif
