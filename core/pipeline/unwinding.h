/* The middle stage of the pipeline: turns copies of stacks into lists of addresses, and passes all
 * else on as it is. */
#ifndef PIPELINE_UNWINDING_H
#define PIPELINE_UNWINDING_H

#include "pipeline/queue.h"
#include "pipeline/resolver.h"

struct unwinding {
    struct queue queue;      /* from the streams */
    struct producer unwound; /* to the store thread */
    const struct resolver *resolver;
    size_t backlog;      /* see struct bounds */
    atomic_bool *failed; /* the recording's */
    skopa_buffer trace;
};

/* The thread's function, for a struct unwinding. When its queue ends, it closes the next. */
void *unwinding_run(void *argument);

#endif
