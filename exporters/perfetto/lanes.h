/* Shares a track's slices among lanes, so that within each they nest or lie apart. On one track,
 * Perfetto would pair the ends of overlapping slices wrongly, and say nothing. */
#ifndef LANES_H
#define LANES_H

#include <skopa/util/array.h>

struct lane {
    uint64_t uuid;              /* the caller's; 0 in a new lane */
    SKOPA_ARRAY(uint64_t) ends; /* of the slices that may still be open, outermost first */
};

/* All zero is a track with no slices. */
struct lanes {
    SKOPA_ARRAY(struct lane) all;
    size_t turn;
};

/* The lane for a slice, valid until the next call; NULL when out of memory. Slices come ordered by
 * their beginning, then longest first. Unless it `nests`, it gets a lane that is free. */
struct lane *lanes_place(struct lanes *lanes, uint64_t begin, uint64_t end, bool nests);

void lanes_free(struct lanes *lanes);

#endif
