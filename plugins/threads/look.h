/* A look at a sleeping thread from outside, with no signal and no stop. Whoever takes one checks
 * afterwards that the thread did not run before it was done. */
#ifndef THREADS_LOOK_H
#define THREADS_LOOK_H

#include "calls.h"

#include <skopa/error.h>
#include <skopa/ext/stacks.h>

#define LOOK_YAMA_SCOPE "/proc/sys/kernel/yama/ptrace_scope"

struct look {
    struct call call;
    uint64_t time;      /* the wait must last until then for the look to count */
    uint64_t mapped_at; /* a time at which the mappings for its stack are known */
    uint64_t written;   /* how much of the wait is in the stream */
    int denial;         /* an errno, and then nothing was seen; or 0 */
    size_t stack_size;
    char stack[];
};

/* All zero may be freed. */
struct looker {
    char *room; /* NULL where memory may not be read */
    size_t room_size;
};

enum look_outcome { LOOK_TAKEN, LOOK_AWAKE, LOOK_GONE };

/* False when out of memory. */
bool looker_init(struct looker *looker, size_t stack_size);
void looker_free(struct looker *looker);

/* With LOOK_TAKEN, `*look` is the caller's to free, or NULL when out of memory. */
enum look_outcome look_take(const struct looker *looker, int32_t pid, int32_t tid,
                            struct look **look);

/* Fills the registers and the stack, which stays in the look. */
void look_fill(const struct look *look, skopa_snapshot *snapshot);

/* What will keep looks at our own children from working. Returns false, with the cause, if any. */
bool look_foresee(skopa_error *why);

/* The cause and the remedy for a look's denial. */
void look_explain(int32_t pid, int denial, skopa_error *why);

#endif
