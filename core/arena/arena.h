/* skopa's side of the arena (agent/layout.h): the memory that it shares with the program's
 * processes, and the channels in it. All functions are for the collector thread. */
#ifndef ARENA_ARENA_H
#define ARENA_ARENA_H

#include "agent/layout.h"

#include <skopa/ext/channels.h>
#include <skopa/util/buffer.h>

#define AGENT_FILE_NAME "libskopa-agent.so"

struct host;
struct pipeline;

struct arena {
    struct channel *channels[ARENA_MAX_CHANNELS];
    size_t channel_count;
    /* The rest is set by arena_open, if there is a channel. */
    unsigned char *memory;
    size_t size;
    struct commons *commons;
    int descriptor;
    int socket; /* or -1 */
    char *agent_path;
    uint64_t census_due;
    unsigned census_count;
    skopa_buffer copy; /* of the messages being read */
};

/* The table of SKOPA_EXT_CHANNELS. */
extern const skopa_channels channels_extension;

/* Once the collectors are prepared: lays out their channels, and tells the program where to find
 * them. Does nothing if there is none. `epoll` wakes when arena_answer has work. */
bool arena_open(struct arena *arena, struct pipeline *pipeline, int epoll,
                const skopa_launch *launch, skopa_error *error);

/* Gives the arena to the processes that are asking for it at the socket. */
void arena_answer(struct arena *arena);

bool arena_serves(const struct arena *arena, const struct host *owner);

/* Drains the channels of one collector. `last` also closes their sources, and says which
 * processes the modules could not enter. */
void arena_drain(struct arena *arena, const struct host *owner, bool last);

/* Drops the channels of a collector that is being destroyed. */
void arena_forget(struct arena *arena, const struct host *owner);

/* For an arena that is all zero, too. */
void arena_free(struct arena *arena);

#endif
