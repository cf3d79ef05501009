/* What the parts of the agent share. The agent runs inside the program, and needs libc alone. */
#ifndef AGENT_AGENT_H
#define AGENT_AGENT_H

#include "layout.h"

#include <skopa/agent.h>

/* This process image's own state, in a page that a fork zeroes. */
struct image {
    uint32_t number; /* 0 until image_know; plain, since the SDK's inline code loads it */
    _Atomic int32_t pid;
    atomic_bool in_other_namespace;
    atomic_int threads_inside;                     /* a selected region */
    atomic_uint buffer_counts[ARENA_MAX_CHANNELS]; /* of the slots that it holds */
    atomic_bool introduced[ARENA_MAX_CHANNELS];
    _Atomic(struct slot *) shared_slots[ARENA_MAX_CHANNELS]; /* the double buffers */
    _Atomic uint64_t shared_gave_up_at[ARENA_MAX_CHANNELS];
};

struct outlet {
    skopa_outlet api;
    uint32_t index;
    const struct channel_entry *entry;
    struct channel_control *control;
    unsigned char *anchor;             /* the start of the first buffer, inaccessible */
    _Atomic(unsigned char *) *buffers; /* by slot; NULL where it is not mapped here */
    uint32_t slot_count;               /* 0 if no buffer can be mapped */
    /* Whether a wait for a free slot was in vain, and none has been free since. */
    atomic_bool slots_exhausted;
};

/* Set once, before any outlet is given out. */
extern struct connection {
    int32_t skopa_pid;
    int descriptor; /* in skopa */
    char nonce[ARENA_NONCE_LENGTH + 1];
    struct directory *directory;
    struct commons *commons;
    struct image *image;
} connection;

/* buffers.c */

/* If it fails, the outlet still counts what it drops. */
void buffers_prepare(struct outlet *outlet, int descriptor);

/* [the slot's holder; signal-safe] */
bool buffer_map(struct outlet *outlet, const struct slot *slot);
void buffer_unmap(struct outlet *outlet, const struct slot *slot);
unsigned char *slot_memory(const struct outlet *outlet, const struct slot *slot);

/* callers.c */

/* Returns the table of SKOPA_EXT_CALLERS, or NULL. It takes the loader's lock. */
const void *callers_connect(void);

/* code.c */

struct interned_caller;

/* Fills the zeroed `callers` from as many return addresses, leaving out those in the agent and its
 * modules. Returns how many are left. */
size_t code_locate(void *const *addresses, size_t count, struct interned_caller *callers);

/* connection.c */

/* Reads the environment and the directory, and maps the commons. Returns the arena's descriptor,
 * for the caller to close, or -1. */
int connection_open(void);

/* [signal-safe] Gives this image its number and its pid if it has none yet. */
bool image_know(void);

/* 0 in a fork, until image_know. */
static inline uint32_t current_image(void)
{
    return __atomic_load_n(&connection.image->number, __ATOMIC_RELAXED);
}

/* names.c */

uint32_t names_intern(const skopa_outlet *api, const void *bytes, size_t size);
/* Once half of the table is used, it only finds what is there. */
uint32_t names_intern_sparingly(const void *bytes, size_t size);

/* slots.c; all signal-safe */

/* Nanoseconds, for timing a wait. */
uint64_t agent_now(void);

struct outlet *outlet_of(const skopa_outlet *api);

/* Claims and opens a slot for the calling thread, or for the process if `tid` is 0. */
struct slot *slot_open(struct outlet *outlet, int32_t tid);
void slot_close(struct outlet *outlet, struct slot *slot);

/* Counts a dropped message. `slot` may be NULL. */
void slot_count_drop(const struct outlet *outlet, struct slot *slot);

/* For a full buffer: sleeps a little and returns true while waiting is wanted. `*deadline` starts
 * as 0. `*gave_up_at` remembers skopa's position after a wait in vain, and starts as 0 too. */
bool slot_wait(const struct outlet *outlet, const struct slot *slot, uint64_t *deadline,
               uint64_t *gave_up_at);

/* Whether the caller is the one to send this image's TAG_PROCESS on the channel. */
bool introduction_is_due(const struct outlet *outlet);

/* Fills INTRODUCTION_SIZE bytes at most, and returns how many. */
size_t introduction_write(void *body);

/* ring.c */

bool rings_prepare(void);
bool ring_open(const skopa_outlet *api, skopa_ring *ring);
void ring_close(const skopa_outlet *api, skopa_ring *ring);
bool ring_make_room(const skopa_outlet *api, skopa_ring *ring, size_t size);
void ring_refuse(const skopa_outlet *api, skopa_ring *ring);
/* For a ring that is not thread-local: the end of the thread that opens it leaves it open. */
void ring_detach(skopa_ring *ring);
bool ring_is_congested(const skopa_outlet *api, skopa_ring *ring);

/* selection.c */

/* Returns the table of SKOPA_EXT_SELECTION, or NULL. */
const void *selection_connect(const skopa_outlet *channel);

/* shared.c */

void *shared_begin(const skopa_outlet *api, size_t body_size);
void shared_promise(const skopa_outlet *api, int32_t change);

/* stream.c */

skopa_stream *agent_stream_open(const skopa_outlet *api);
void agent_stream_close(skopa_stream *api);

/* trampolines.c */

/* Once the C library has loaded its unwinder. It takes the loader's lock. */
void trampolines_connect(void);

/* For the last address of a backtrace: whether it can go on. Never on AArch64. */
bool trampoline_is_at(const void *address);

/* As backtrace, after trampoline_is_at. */
size_t trampolines_backtrace(void **addresses, size_t capacity);

#endif
