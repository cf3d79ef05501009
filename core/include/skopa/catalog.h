/* The catalog: what the ids in a capture's records stand for, and the facts of the run.
 *
 * It grows as the capture is read, and holds every id that a delivered record uses. Ids count from
 * 1 up to `count`. Equal strings, frames and stacks have equal ids. Strings and schemas stay valid
 * as long as the catalog; the other pointers only until the current callback returns. Strings are
 * bytes from the profiled program: they may not be UTF-8, and may hold any character but zero. */
#ifndef SKOPA_CATALOG_H
#define SKOPA_CATALOG_H

#include <skopa/record.h>

#include <stdbool.h>

/* The structs below are reached one at a time, by pointer, so they may grow at the end. They hold
 * no size: a new member comes with a new one in skopa_catalog, which SKOPA_HAS can ask for. */

typedef struct skopa_track {
    uint32_t kind;         /* a skopa_track_kind */
    skopa_track_id parent; /* less than the track's own id */
    uint64_t number;
    int32_t pid; /* of the track itself or its nearest such ancestor, or 0 */
    int32_t tid;
    int32_t parent_pid; /* or 0 */
    skopa_string_id name;
    skopa_string_id command;
    uint32_t revision; /* rises when a later part of the capture renames the track */
} skopa_track;

typedef struct skopa_frame {
    skopa_string_id function; /* never 0 */
    skopa_string_id symbol;   /* the mangled name, where it differs */
    skopa_string_id module;   /* the last part of `module_path` */
    skopa_string_id module_path;
    skopa_string_id build_id;
    skopa_string_id file;
    uint64_t address;
    uint32_t line;  /* or 0 */
    uint32_t flags; /* skopa_frame_flags */
} skopa_frame;

/* Stacks form a tree: each is its leaf frame on top of its caller's stack. */
typedef struct skopa_stack {
    skopa_stack_id caller; /* 0 at the root; less than the stack's own id */
    uint32_t frame;
    uint16_t depth;  /* its number of frames */
    uint16_t status; /* a skopa_stack_status, the same from root to leaf */
} skopa_stack;

/* A row of the `run` table. docs/outputs.md lists the keys. */
typedef struct skopa_fact {
    const char *key;
    const char *value;
} skopa_fact;

/* Something that the user should know: a collector skipped or crashed, a capture damaged. */
typedef struct skopa_notice {
    const char *source; /* a plugin's name, or "" for skopa itself */
    const char *what;
    const char *remedy;  /* may be "" */
    const char *subject; /* as in <skopa/collector.h>, or "" */
} skopa_notice;

enum skopa_catalog_part {
    SKOPA_CATALOG_STRINGS = 0,
    SKOPA_CATALOG_SCHEMAS = 1,
    SKOPA_CATALOG_TRACKS = 2,
    SKOPA_CATALOG_FRAMES = 3,
    SKOPA_CATALOG_STACKS = 4,
    SKOPA_CATALOG_FACTS = 5,
    SKOPA_CATALOG_NOTICES = 6
};

/* Every function: [the exporter's thread; any state]. An id of 0 or past the count gives NULL. */
typedef struct skopa_catalog skopa_catalog;
struct skopa_catalog {
    uint32_t size;
    /* The highest id so far in a skopa_catalog_part. */
    uint32_t (*count)(const skopa_catalog *catalog, uint32_t part);
    const char *(*string)(const skopa_catalog *catalog, skopa_string_id id);
    /* Also NULL for an id that no record has used yet. */
    const skopa_schema *(*schema)(const skopa_catalog *catalog, uint32_t id);
    const skopa_track *(*track)(const skopa_catalog *catalog, skopa_track_id id);
    const skopa_frame *(*frame)(const skopa_catalog *catalog, uint32_t id);
    const skopa_stack *(*stack)(const skopa_catalog *catalog, skopa_stack_id id);
    const skopa_fact *(*fact)(const skopa_catalog *catalog, uint32_t id);
    const skopa_notice *(*notice)(const skopa_catalog *catalog, uint32_t id);
    /* A fact's value, or NULL. Those about the run's end are final once all records were read. */
    const char *(*find_fact)(const skopa_catalog *catalog, const char *key);
    /* Whether it is a process or thread that a filter did not choose. A loss may still name it. */
    bool (*is_left_out)(const skopa_catalog *catalog, skopa_track_id id);
};

/* Records borrowed for one call. Each has exactly the values of its schema. */
typedef struct skopa_batch {
    uint32_t size;
    uint32_t count;
    const skopa_record *const *records;
} skopa_batch;

#endif
