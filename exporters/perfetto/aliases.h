/* Perfetto knows a task by its number alone, which ranks on different hosts or in different
 * containers may share. The first rank to show a number keeps it. Each further one gets another ten
 * million on top, which leaves the real number to be read in the last seven digits. */
#ifndef PERFETTO_ALIASES_H
#define PERFETTO_ALIASES_H

#include <skopa/util/map.h>

struct aliases {
    skopa_map given; /* by rank and number */
    skopa_map users; /* by number: how many ranks have it */
    int32_t spares;  /* how many did not fit that rule */
};

struct aliases aliases_make(void);
void aliases_free(struct aliases *aliases);

/* Replaces a pid or tid of the rank with that id. False when out of memory. */
bool aliases_apply(struct aliases *aliases, uint32_t rank, int32_t *number);

#endif
