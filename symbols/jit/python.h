/* CPython 3.12 and later can call each Python function through a copy of a few instructions, its
 * trampoline, and name that copy in a perf map. So its calls are on the native stack. */
#ifndef JIT_PYTHON_H
#define JIT_PYTHON_H

#include "trace.h"
#include "unwind/architecture.h"

#define PYTHON_PREFIX "py::"

static inline bool python_is_name(const char *name)
{
    return name && strncmp(name, PYTHON_PREFIX, strlen(PYTHON_PREFIX)) == 0;
}

/* Fills an empty rule for the instruction at `offset` in a trampoline of `size` bytes. False if no
 * known one has that size. */
bool python_find_rule(const struct architecture *architecture, uint64_t size, uint64_t offset,
                      bool after_call, struct rule *rule);

/* Takes out the frames that only carry out Python's calls: the evaluation loop under each Python
 * function, and the interpreter's frames between two of them where no other code is. */
void python_fold(struct trace *trace);

#endif
