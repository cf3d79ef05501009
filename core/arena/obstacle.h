/* What keeps a channel's module out of a process, as far as /proc shows it. */
#ifndef ARENA_OBSTACLE_H
#define ARENA_OBSTACLE_H

#include "arena/channel.h"

#include <skopa/util/proc.h>

enum obstacle {
    OBSTACLE_NONE, /* the module is in, or the process has no use for it */
    OBSTACLE_NOT_YET,
    OBSTACLE_PRIVILEGE,
    OBSTACLE_ARCHITECTURE,
    OBSTACLE_STATIC,
    OBSTACLE_LIBC,
    OBSTACLE_ENVIRONMENT,
    OBSTACLE_INVISIBLE,
    OBSTACLE_UNKNOWN,
    OBSTACLES
};

/* `hook_users` remembers, for one channel, which files were searched; its values are bool. */
enum obstacle obstacle_find(const struct channel *channel, int32_t pid, const skopa_proc_stat *stat,
                            skopa_map *hook_users);

/* Says that the module could not enter `whom`, with the remedy. */
void obstacle_explain(enum obstacle obstacle, const struct channel *channel, const char *whom,
                      skopa_error *notice);

#endif
