/* The event names of perf(1), which need no libpfm4: generic hardware, software and cache events,
 * and raw codes. Pure. */
#ifndef METRICS_ALIASES_H
#define METRICS_ALIASES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct alias {
    char name[32];
    char description[80];
    uint32_t type;
    uint64_t config;
};

/* Each named event in turn, from index 0; false after the last. */
bool aliases_get(size_t index, struct alias *alias);

/* The event of a name in any letter case, or of "rNNNN". `name` has no modifiers. */
bool aliases_find(const char *name, size_t length, struct alias *alias);

#endif
