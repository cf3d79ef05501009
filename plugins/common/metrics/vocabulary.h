/* The names that can be used on one kind of core: those of its file, perf's aliases, the family's
 * library, and the events of the family's other cores, which are known but cannot be counted. */
#ifndef METRICS_VOCABULARY_H
#define METRICS_VOCABULARY_H

#include "common/metrics/family.h"

/* All zero but for the first five members is a new one. Files are read when first needed. */
struct vocabulary {
    const struct family *family;
    const struct kinds *kinds;
    const struct kind *kind;
    const char *file; /* the user's, in place of the kind's own; or NULL */
    char core[64];    /* as reports show it */

    char *folder;
    struct model model;
    struct model others; /* every core of the family in one */
};

/* Reads `model`, unless that has been done. */
bool vocabulary_load(struct vocabulary *vocabulary, skopa_error *error);
void vocabulary_free(struct vocabulary *vocabulary);

/* A hardware event is addressed to the kind's PMU. Fails, with a suggestion, for a name that is no
 * event on any core; `other_kinds` has a bit for each definition_kind that may be suggested too. */
bool vocabulary_encode(struct vocabulary *vocabulary, const char *name, unsigned other_kinds,
                       struct encoding *encoding, skopa_error *error);

#endif
