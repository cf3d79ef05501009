/* A tape is a file of the kernel's records about one run of a program, in the order of their times.
 * Each is as a ring holds it, except that a sample has no more room for its stack than it fills. */
#ifndef NODE_TAPE_H
#define NODE_TAPE_H

#include "common/records.h"

#define WORD sizeof(uint64_t)

/* Where in a sample the word lies that gives the room for its stack. The stack follows, and then a
 * word that says how much of it is filled. */
static inline size_t tape_room_at(void)
{
    return records_sample_size(0) - 2 * WORD;
}

#endif
