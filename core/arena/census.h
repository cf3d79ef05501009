/* Finds the program's processes that an agent module could not enter. Such a process says nothing,
 * so skopa looks at its own descendants from time to time. For the collector thread. */
#ifndef ARENA_CENSUS_H
#define ARENA_CENSUS_H

#include <skopa/util/map.h>

struct arena;
struct channel;

/* One for each channel. All zero at first. */
struct census {
    skopa_map images; /* a verdict for each program that a process has run */
    skopa_map hook_users;
};

/* Does nothing until the next look is due. */
void census_look(struct arena *arena);

/* Gives the channel's collector a notice for each cause. */
void census_report(struct channel *channel);

void census_free(struct census *census);

#endif
