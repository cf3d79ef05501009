/* One channel and its sources, for the files of this folder. What is here is skopa's own and can be
 * trusted; what `control` and `buffers` point to cannot. */
#ifndef ARENA_CHANNEL_H
#define ARENA_CHANNEL_H

#include "arena/arena.h"
#include "arena/census.h"
#include "collect/host.h"

#include <skopa/double_buffer.h>

struct source {
    skopa_source api;
    struct slot *slot;
    unsigned char *memory;
    char name[17];
    bool in_other_namespace;
    uint64_t checked; /* when its process was last found alive */
    bool replaced;    /* its process has ended or called exec */
    bool outdated;    /* by an exec, so its names are no longer the task's */
    bool overwritten; /* and reported as such, and not sound since */
    uint64_t tail;
    skopa_double_reader reader;
    uint64_t sealed; /* when its half was last sealed for being idle */
};

/* What an id of the arena's names has been turned into. */
enum translation { AS_STRING, AS_TRACK, AS_STACK, TRANSLATIONS };

struct channel {
    skopa_channel api;
    struct arena *arena;
    const struct host *owner;
    skopa_channel_info info;
    struct channel_entry entry;
    void *setup;
    bool has_device_clock;
    const char *why_full; /* the reason given for dropped messages */
    bool is_preloaded;
    struct census census;

    struct channel_control *control;
    unsigned char *buffers;
    SKOPA_ARRAY(struct source *) sources; /* by slot; NULL where there is none */
    size_t first_to_drain;
    bool is_ending;
    uint64_t unplaced; /* as last read */
    /* On the stream's clock: the two latest drains, between which a new loss lies. */
    uint64_t drained_before;
    uint64_t drained;

    uint32_t *translations[TRANSLATIONS]; /* by id; 0 until made */
    skopa_buffer text;
};

/* channel.c */
void channel_free(struct channel *channel);
/* Now, as skopa_outlet_time gives it in the program. */
uint64_t channel_time(const struct channel *channel);
void channel_synchronize(struct channel *channel);
void channel_lose(struct channel *channel, uint64_t count, const char *reason);

/* names.c */
const char *names_text(skopa_channel *api, uint32_t id, size_t *size);
skopa_string_id names_string(skopa_channel *api, uint32_t id);
skopa_track_id names_track(struct channel *channel, uint32_t id);
skopa_stack_id names_stack(struct channel *channel, uint32_t id);

/* sources.c */
void sources_drain(struct channel *channel, bool last);
int32_t sources_thread_id(const skopa_source *api, int32_t tid);

/* In rising order of how soon to look again. */
enum intake {
    INTAKE_NONE, /* there is no source */
    INTAKE_DONE,
    INTAKE_BUSY,      /* the buffer had filled a good part */
    INTAKE_UNFINISHED /* the pipeline is congested, and the rest waits in the buffer */
};

/* intake.c: reads what a source has committed. */
enum intake intake_read(struct channel *channel, struct source *source, bool writer_gone);
#define OVERWRITTEN "the program overwrote skopa's memory; more may be lost than is counted"

/* replay.c: acts on a message with a reserved tag. False if it is malformed. */
bool replay_message(struct channel *channel, struct source *source, uint32_t tag, const void *body,
                    size_t size);

#endif
