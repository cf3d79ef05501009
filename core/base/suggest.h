/* "Did you mean" for a name that matched nothing.
 *
 *   struct suggestion suggestion = {.typed = name};
 *   for (each known name) suggest_consider(&suggestion, known);
 *   skopa_fail(error, ...);
 *   return suggest_advise(&suggestion, "keys", error); */
#ifndef BASE_SUGGEST_H
#define BASE_SUGGEST_H

#include <skopa/error.h>
#include <skopa/util/suggest.h>

#define SUGGEST_MAX_NAME SKOPA_SUGGEST_MAX_NAME

struct suggestion {
    const char *typed;
    char nearest[SUGGEST_MAX_NAME + 1]; /* "" while nothing is near */
    size_t distance;
    char all[600]; /* "a, b, c", ending in "..." when there are too many */
};

/* Copies what it needs of `known`. */
void suggest_consider(struct suggestion *suggestion, const char *known);

/* Adds "Did you mean 'NEAREST'?" to the remedy, or else "The PLURAL are: ALL.". Returns false. */
bool suggest_advise(const struct suggestion *suggestion, const char *plural, skopa_error *error);

/* All of the above, for a list that ends with NULL. Returns false. */
bool suggest_among(const char *typed, const char *const *known, const char *plural,
                   skopa_error *error);

#endif
