/* What the machine code says about a stack that was pieced together: whether each caller can have
 * called its callee, and how large a frame is. Each answer is worked out once. */
#ifndef UNWIND_CLUES_H
#define UNWIND_CLUES_H

#include "unwind/sites.h"

struct clues {
    skopa_map calls;  /* by site */
    skopa_map frames; /* by site */
};

enum link {
    LINK_NONE, /* no call comes before the return address, or one that cannot lead to the callee */
    LINK_OPEN, /* through a pointer or the PLT, or where there is no code to look at */
    LINK_TAIL, /* to another function, which may jump on to the callee */
    LINK_DIRECT
};

struct frame_size {
    uint64_t height; /* of the frame's base register above the stack pointer, at least */
    bool is_exact;
};

void clues_init(struct clues *clues);
void clues_free(struct clues *clues);

enum link clues_link(struct clues *clues, const struct scene *scene, const struct site *callee,
                     const struct site *caller);

/* Whether every frame of the trace from `first` on can have called the one before it. */
bool clues_confirm(struct clues *clues, const struct scene *scene, const struct trace *trace,
                   uint32_t first);

/* The function that the call at `caller` names, as an address in its module, or 0. */
uint64_t clues_target(struct clues *clues, const struct scene *scene, const struct site *caller);

/* A site's rule has one `base`. */
struct frame_size clues_frame_size(struct clues *clues, const struct scene *scene,
                                   const struct site *site, bool in_call, unsigned base);

#endif
