/* A walk up a stack, by the rule of each frame's site. */
#ifndef UNWIND_WALK_H
#define UNWIND_WALK_H

#include "unwind/frame.h"
#include "unwind/sites.h"

/* Both have room for TRACE_MAX_DEPTH frames. */
struct walk {
    struct trace *trace;
    uint64_t *floors; /* of each frame in the trace: see struct frame */
};

/* Adds `frame` and its callers to the trace. Gives whether it reached a root. If not, `frame` is
 * the last that it added, or has no known register. */
bool walk_from(const struct scene *scene, struct frame *frame, const struct walk *walk);

#endif
