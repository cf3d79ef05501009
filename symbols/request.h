/* What the extensions send to the unwind thread. Each request opens with a struct request. */
#ifndef SYMBOLS_REQUEST_H
#define SYMBOLS_REQUEST_H

#include <skopa/ext/stacks.h>

enum request_kind {
    REQUEST_MAP,
    REQUEST_FORK,
    REQUEST_EXEC,
    REQUEST_EXIT,
    REQUEST_ENTER,
    REQUEST_LEAVE,
    REQUEST_SNAPSHOT,
    REQUEST_CALLERS,
    REQUEST_REMOVE_MAPS
};

struct request {
    uint32_t kind;
    int32_t pid;
    uint64_t time;
};

struct map_request {
    struct request header;
    skopa_mapping mapping; /* its path is the one below */
    char path[];
};

struct removal_request {
    struct request header;
    char prefix[SKOPA_MAX_NAME + 1];
};

/* Also for REQUEST_ENTER. */
struct fork_request {
    struct request header; /* of the child */
    int32_t parent;
};

struct snapshot_request {
    struct request header;
    int32_t tid;
    uint32_t flags;
    uint32_t stack_size;
    uint64_t pc;
    uint64_t known_registers;
    uint64_t registers[SKOPA_REGISTER_COUNT];
    unsigned char stack[];
};

/* A return address, as a place in a file. */
struct caller {
    uint32_t size;   /* up to the next one */
    uint32_t code;   /* callers with the same are in the same file */
    uint64_t offset; /* of the byte before the address */
    uint64_t inode;
    uint32_t build_id_size;
    uint8_t build_id[SKOPA_MAX_BUILD_ID];
    char path[]; /* outside any file, "//anon" with the address as the offset; or empty */
};

/* The callers follow, the innermost first. There may be none. */
struct callers_request {
    struct request header;
    uint64_t count;
};

#endif
