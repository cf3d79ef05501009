/* What the unwind thread sends to the store thread: a stack, as a list of sites.
 *
 * A site is a place in a module's code, made once and shared by all processes. Sites and modules
 * live as long as the resolver, so a trace holds plain pointers, and each thread keeps in the site
 * what it has worked out about it. */
#ifndef SYMBOLS_TRACE_H
#define SYMBOLS_TRACE_H

#include <skopa/error.h>

#include <stdint.h>

#define TRACE_MAX_DEPTH 16384

enum site_kind {
    SITE_FUNCTION, /* in the function that begins at `start`, as its unwind entry says */
    SITE_GAP,      /* in code with no unwind entry, which begins at `start` */
    SITE_JIT,      /* in code that a perf map names; `start` only tells names apart */
    SITE_UNKNOWN   /* anywhere in a module that has no file, or whose file cannot be read */
};

struct site {
    /* Fixed before the site is in any trace. Addresses are as the module's symbols count. */
    struct module *module;
    uint64_t address; /* of the instruction that was interrupted, or inside the call */
    uint64_t start;
    uint64_t label; /* what to name it by if it has no symbol: an address in the same function */
    const struct rule *rule;
    const char *name; /* from the perf map, or NULL */
    enum site_kind kind;

    /* [store thread] Where the namer keeps the site's frames. The count is 0 until then. */
    uint32_t first_frame;
    uint32_t frame_count;
};

struct trace {
    uint32_t status;           /* a skopa_stack_status */
    uint32_t count;            /* at least 1 */
    const skopa_error *notice; /* for the user, or NULL */
    struct site *sites[];      /* the leaf first */
};

#endif
