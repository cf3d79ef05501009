/* A name that LD_PRELOAD can hold, for a file whose path has a space or a colon. */
#ifndef ARENA_ALIAS_H
#define ARENA_ALIAS_H

#include <skopa/error.h>

#include <limits.h>

/* Gives `path` itself where it will do, or else a link to it in the temporary folder. */
bool alias_for_preload(const char *path, char alias[PATH_MAX], skopa_error *error);

#endif
