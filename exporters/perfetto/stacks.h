/* Interns the stacks of samples, with their frames and modules, as each is first used. */
#ifndef STACKS_H
#define STACKS_H

#include "trace.h"

#include <skopa/util/map.h>

struct stacks {
    struct trace *trace;
    skopa_map callstacks;           /* a root frame and a stack id, to the interned id */
    skopa_map mappings;             /* the ids of a path and a build id, likewise */
    SKOPA_ARRAY(uint32_t) frames;   /* by the catalog's id, likewise */
    SKOPA_ARRAY(uint32_t) outwards; /* the frames of the stack being interned */
    uint32_t cut_frame;
    uint32_t unknown_frame;
};

void stacks_init(struct stacks *stacks, struct trace *trace);
void stacks_free(struct stacks *stacks);

/* Makes a frame that is only a name. */
uint32_t stacks_add_label(struct stacks *stacks, const char *name);

/* The interned id of `stack`, which may be 0, beneath the label `root`, which may be 0 too. */
uint32_t stacks_intern(struct stacks *stacks, uint32_t root, skopa_stack_id stack);

#endif
