/* What an MPI launcher or a batch scheduler says about this process. */
#ifndef CONFIG_LAUNCHER_H
#define CONFIG_LAUNCHER_H

#include <stdbool.h>
#include <stdint.h>

struct launch {
    bool has_rank;
    bool has_peers; /* other ranks may have been launched with this one */
    uint32_t rank;
    uint32_t size;       /* 0 where the launcher does not tell */
    uint32_t local_size; /* of those, the ones on this host; or 0 */
    /* The scheduler's id, the id of this launch within it, or both with a dot between; or "". */
    char job[128];
};

struct launch launcher_ask(void);

/* The socket on which the program talks to the launcher, or -1. */
int launcher_descriptor(void);

#endif
