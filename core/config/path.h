/* Paths as people write them. The results live in the pool. */
#ifndef CONFIG_PATH_H
#define CONFIG_PATH_H

#include "base/pool.h"

/* Replaces a leading `~` or `~user` as a shell does. */
const char *path_expand_home(struct pool *pool, const char *path, skopa_error *error);

/* Also makes it absolute, from `folder` or, if that is NULL, from the working directory. */
const char *path_resolve(struct pool *pool, const char *folder, const char *path,
                         skopa_error *error);

/* The names, without `suffix`, of the files in `folder` that end with it: sorted, ending with NULL.
 * A folder that cannot be read has none. */
const char **path_list_names(struct pool *pool, const char *folder, const char *suffix,
                             skopa_error *error);

#endif
