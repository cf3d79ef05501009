/* How the agent interns a call stack for <skopa/ext/callers.h>.
 *
 * A frame is a place in a file and not an address, so it needs no record of the process's mappings.
 * A stack is a chain of pieces, filled from the root, so stacks share their outer parts. */
#ifndef AGENT_CALLER_LAYOUT_H
#define AGENT_CALLER_LAYOUT_H

#include "layout.h"

#include <skopa/ext/stacks.h>

#define MAX_CALLERS 16384
#define CALLERS_PER_PIECE 8

/* In place of an id, once half of the table of names is used. The rest is left for names. */
#define CALLERS_NOT_KEPT (ARENA_NAME_SLOTS + 1)

/* The path of code outside any file, whose offset is its address and whose inode is its pid. */
#define CALLER_MEMORY "//anon"

/* An executable segment of a file. The path follows, with no zero byte. */
struct interned_code {
    uint64_t file_offset;
    /* Only for a file with no build id. */
    uint64_t inode;
    uint64_t changed;
    uint32_t build_id_size;
    uint8_t build_id[SKOPA_MAX_BUILD_ID];
};

struct interned_caller {
    uint32_t code;   /* an interned_code, or 0 */
    uint32_t offset; /* of the byte before the return address, within the segment */
};

/* A stack's id is that of its innermost piece. */
struct interned_piece {
    uint32_t outer; /* a full piece, or 0 */
    uint32_t count;
    struct interned_caller callers[CALLERS_PER_PIECE]; /* the outermost first; the rest zero */
};

#endif
