/* The call graph: each function's own and total time, who calls it, and its lines.
 *
 * A function is a name in a module, and an inlined one counts like any other. A sample counts once
 * for a function, and once for a call, however often recursion repeats them in its stack. */
#ifndef ANALYSIS_CALLS_H
#define ANALYSIS_CALLS_H

#include "profile.h"

/* Text belongs to the catalog, or is constant. */
struct caller {
    const char *name;   /* "[root]" or "[cut]" where the stack ends */
    const char *module; /* or NULL */
    uint64_t total_ns;
    uint64_t whole_ns; /* the total of the caller itself; 0 where the stack ends */
    uint32_t callee;
};

struct function_line {
    const char *file; /* or NULL; the same pointer for the same file */
    uint32_t line;    /* or 0 */
    uint32_t function;
    uint64_t self_ns;
    uint64_t total_ns;
    uint64_t samples;
};

struct function {
    const char *name;
    const char *symbol; /* or NULL */
    const char *module; /* or NULL */
    bool is_sampled;    /* false for [kernel] and [unsampled] */
    bool is_known;      /* false when the capture does not tell the time of one of those */
    uint64_t self_ns;
    uint64_t total_ns;
    uint64_t samples;             /* with it as the leaf */
    const struct caller *callers; /* the largest first */
    size_t caller_count;
    const struct function_line *lines; /* by file and line */
    size_t line_count;
};

struct calls {
    struct cpu_time time;
    SKOPA_ARRAY(struct function) functions; /* by self time, which adds up to time.total */
    SKOPA_ARRAY(struct caller) callers;
    SKOPA_ARRAY(struct function_line) lines;
};

/* Free `calls` even when this fails. */
bool calls_build(struct calls *calls, const struct profile *profile, skopa_error *error);
/* The same with no callers and no lines, which take most of the memory. */
bool calls_build_functions(struct calls *calls, const struct profile *profile, skopa_error *error);
void calls_free(struct calls *calls);

#endif
