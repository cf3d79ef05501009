/* Telling from a stack whether a thread was working, or spinning in an OpenMP or MPI runtime.
 *
 * A thread spins when the innermost frame that is not the system's belongs to a runtime. So the
 * program's own parallel region or callback is work, and so are the few parts of a runtime that are
 * known to be. The rest of a runtime's time cannot be told from spinning: this is an estimate. */
#ifndef ANALYSIS_RUNTIMES_H
#define ANALYSIS_RUNTIMES_H

#include <skopa/catalog.h>
#include <skopa/util/array.h>

enum runtime { RUNTIME_NONE, RUNTIME_OPENMP, RUNTIME_MPI };

/* "OpenMP", "MPI", or NULL. */
const char *runtime_name(enum runtime runtime);

/* What a stack shows. Its ids are of the stack itself or of its callers, and 0 for none. */
struct stack_role {
    uint8_t traits;       /* runtimes.c's own, of the frames inside `place` */
    bool is_in_openmp;    /* some frame is the OpenMP runtime's */
    bool yields;          /* the runtime has called the system to give the CPU away */
    bool wants_lock;      /* it is taking a lock, as opposed to awaiting a condition or a thread */
    enum runtime runtime; /* that it spins or sleeps in */
    skopa_stack_id entry; /* the outermost frame of that visit to the runtime: MPI_Allreduce */
    skopa_stack_id place; /* the innermost frame that is neither the system's nor a runtime's */
    skopa_stack_id call;  /* the frame that `place` called */
    skopa_stack_id start; /* the outermost that is not the system's, unless the stack is cut */
};

/* Set `catalog`, and leave the rest zero. */
struct runtimes {
    const skopa_catalog *catalog;
    SKOPA_ARRAY(struct stack_role) stacks; /* by id */
    SKOPA_ARRAY(uint8_t) frames;           /* by id: its traits, or 0 */
};

/* Valid until the next call. NULL when out of memory. Stack 0 has no role. */
const struct stack_role *runtimes_judge(struct runtimes *runtimes, skopa_stack_id stack);

/* The same, for a stack that has been judged. */
static inline const struct stack_role *runtimes_role(const struct runtimes *runtimes,
                                                     skopa_stack_id stack)
{
    return &runtimes->stacks.items[stack];
}

/* The function of a stack's leaf, or NULL. */
const char *runtimes_function(const struct runtimes *runtimes, skopa_stack_id stack);

/* The runtime that a stack's leaf belongs to. The stack has been judged. */
enum runtime runtimes_owner(const struct runtimes *runtimes, skopa_stack_id stack);

/* The MPI call that a judged stack is inside, spinning or not; or 0. */
static inline skopa_stack_id runtimes_mpi_call(const struct runtimes *runtimes,
                                               skopa_stack_id stack)
{
    skopa_stack_id entry = runtimes_role(runtimes, stack)->entry;
    return entry && runtimes_owner(runtimes, entry) == RUNTIME_MPI ? entry : 0;
}

void runtimes_free(struct runtimes *runtimes);

#endif
