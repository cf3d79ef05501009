/* The arena: one sealed memfd that skopa owns and the program's processes map.
 *
 *   directory | setups | commons: counters, names, each channel's slots | each channel's buffers
 *
 * The agent reads the directory and the setups once and never maps them. skopa never reads them
 * back, and trusts nothing in the rest. A process maps a buffer only when it claims its
 * slot. This layout is private: the agent and skopa are built and installed together. */
#ifndef AGENT_LAYOUT_H
#define AGENT_LAYOUT_H

#include "switchboard.h"

#include <skopa/message.h>
#include <skopa/record.h>

#include <limits.h>
#include <stdatomic.h>
#include <stdbool.h>

/* "PID DESCRIPTOR NONCE". The memfd and the socket are both named ARENA_NAME and the nonce. */
#define ARENA_VARIABLE "SKOPA_ARENA"
#define ARENA_NAME "skopa-arena-"
#define ARENA_NONCE_LENGTH 32
#define ARENA_BUILD "skopa " SKOPA_VERSION

#define ARENA_ALIGNMENT 65536 /* the largest page size */
#define ARENA_MAX_CHANNELS 16
#define ARENA_MAX_SLOTS 4096
#define ARENA_MAX_SETUP (1 << 20)
#define ARENA_NAME_SLOTS (1 << 19)
#define ARENA_NAME_BYTES (32 << 20)

struct channel_entry {
    char name[64];
    char module_path[PATH_MAX];
    char preload_path[PATH_MAX]; /* its name in LD_PRELOAD, or empty */
    uint32_t kind;
    uint32_t blocks;
    uint32_t uses_counter;
    uint32_t slot_count;
    uint64_t buffer_size; /* a ring, or a half */
    uint64_t stride;      /* from one slot's memory to the next */
    uint64_t setup_offset;
    uint64_t setup_size;
    uint64_t control_offset; /* within the commons */
    uint64_t buffers_offset;
};

struct directory {
    char build[32];
    char nonce[ARENA_NONCE_LENGTH + 8];
    uint64_t pid_namespace; /* skopa's, by its inode */
    uint64_t commons_offset;
    uint64_t commons_size;
    uint32_t channel_count;
    uint8_t field_counts[SKOPA_MAX_SCHEMAS + 1]; /* by schema id, plus 1; 0 for no schema */
    struct channel_entry channels[ARENA_MAX_CHANNELS];
};

/* An insert-only hash table. A name's id is its slot's index plus 1. */
struct names {
    _Atomic uint64_t used; /* bytes */
    /* 0, or the name's hash above 1 + its offset in `bytes`, where a uint32_t size comes first. */
    _Atomic uint64_t slots[ARENA_NAME_SLOTS];
    unsigned char bytes[ARENA_NAME_BYTES];
};

struct commons {
    struct switchboard switchboard;
    struct names names;
    atomic_uint images; /* the last number given to a process image */
};

/* A writer makes every step but the last, which is skopa's: FREE, CLAIMED, OPEN, CLOSED, FREE.
 * skopa also frees an open slot whose process is gone. */
enum slot_state { SLOT_FREE, SLOT_CLAIMED, SLOT_OPEN, SLOT_CLOSED };

/* Who writes to a slot. It is set before the slot opens. */
struct writer_identity {
    int32_t pid; /* as skopa sees it */
    int32_t tid; /* as the program sees it */
    uint32_t image;
    uint32_t in_other_namespace;
    char name[16];
};

/* The writer's and skopa's busy words have cache lines of their own. */
struct slot {
    _Alignas(64) atomic_uint state;
    struct writer_identity writer;
    /* Set before the slot closes. */
    char last_name[16];
    uint64_t closed_at;

    _Alignas(64) uint64_t head; /* bytes committed; plain, since the SDK's inline code stores it */
    _Atomic uint64_t dropped;
    _Atomic int32_t promised; /* messages yet to be written */

    _Alignas(64) _Atomic uint64_t tail; /* bytes read; for a double buffer, halves freed */
};

struct channel_control {
    atomic_uint slots_used;    /* none from this index on was ever claimed */
    _Atomic uint64_t unplaced; /* messages dropped by writers that found no free slot */
    struct slot slots[];
};

/* The messages that skopa itself reads. Ids in them are those of `names`. */
enum reserved_tag {
    TAG_PADDING = 1, /* to the ring's end */
    TAG_PROCESS,     /* process_message: the first from each process image */
    TAG_RECORD,      /* a skopa_record */
    TAG_LOSS,        /* loss_message */
    TAG_FACT,        /* two ids: key and value */
    TAG_SYNC         /* two uint64_t: ticks and time */
};

#define RESERVED_TAG(tag) (SKOPA_FIRST_RESERVED_TAG + (tag))

#define INTRODUCTION_SIZE 2040 /* at most; it fits in half of the smallest ring */

struct process_message {
    int32_t parent_pid; /* 0 when not known as skopa sees it */
    uint32_t size;
    char arguments[]; /* as in /proc/PID/cmdline, perhaps cut */
};

struct loss_message {
    uint64_t count;
    uint64_t from;
    uint64_t to;
    uint32_t reason;
};

/* An agent's stream interns its tracks and stacks as these. They have no padding. */
struct interned_track {
    uint64_t number;
    uint32_t kind;
    uint32_t parent;
    uint32_t name;
    uint32_t command;
};

struct interned_stack {
    uint64_t address;
    uint32_t caller;
    uint32_t function;
    uint32_t symbol;
    uint32_t module;
    uint32_t build_id;
    uint32_t file;
    uint32_t line;
    uint32_t flags;
};

#endif
