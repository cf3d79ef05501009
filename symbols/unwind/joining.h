/* Stacks that are deeper than their copy. The outer part comes from the thread's memory as it is a
 * little later, or from its latest whole stack, where that has the same frames in the same places
 * as the end of the copy. The outer frames may have changed in between, so the result is an
 * inference.
 */
#ifndef UNWIND_JOINING_H
#define UNWIND_JOINING_H

#include "unwind/clues.h"
#include "unwind/walk.h"

#include <skopa/util/buffer.h>

#define JOINER_THREADS 1024

/* All zero is empty. */
struct joiner {
    struct deep_thread *threads[JOINER_THREADS]; /* by tid; a thread may drive another out */
    skopa_buffer memory;
    struct walk trial;
};

struct cut_stack {
    const struct scene *scene;
    struct clues *clues;
    int32_t tid;
    const struct frame *leaf;
    const struct walk *walk; /* as far as the copy goes */
};

/* Keeps a complete stack, if it is deep enough to be of use. */
void joiner_remember(struct joiner *joiner, const struct scene *scene, int32_t tid,
                     const struct walk *walk);

/* Adds the callers up to a root, or none. */
bool joiner_join(struct joiner *joiner, const struct cut_stack *cut);

/* Another CPU made the copy, and each step of a walk would wait for a line of it. This asks at once
 * for the lines where the thread last had its frames. */
void joiner_prefetch(const struct joiner *joiner, int32_t tid, const struct frame *leaf);

void joiner_free(struct joiner *joiner);

#endif
