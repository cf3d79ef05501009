/* What the extension sends to the unwind thread. Each request opens with a struct request. */
#ifndef SYMBOLS_REQUEST_H
#define SYMBOLS_REQUEST_H

#include <skopa/ext/stacks.h>

enum request_kind { REQUEST_MAP, REQUEST_FORK, REQUEST_EXEC, REQUEST_EXIT, REQUEST_SNAPSHOT };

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

struct fork_request {
    struct request header; /* of the child */
    int32_t parent;
};

struct snapshot_request {
    struct request header;
    uint32_t flags;
    uint32_t stack_size;
    uint64_t pc;
    uint64_t known_registers;
    uint64_t registers[SKOPA_REGISTER_COUNT];
    unsigned char stack[];
};

#endif
