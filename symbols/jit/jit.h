/* Code that processes make at run time, as their perf maps name it. [unwind thread]
 *
 * A map is read when a snapshot is newer than the last reading, so about once for each batch of a
 * process's samples. What was read is only a cache, and is let go when idle or too large. */
#ifndef JIT_JIT_H
#define JIT_JIT_H

#include "jit/advice.h"

struct jit {
    const struct spaces *spaces;
    skopa_map processes; /* by pid */
    size_t memory;       /* of all maps */
    uint64_t swept;
    skopa_map removed; /* its keys: how the names begin in the maps that are to be removed */

    /* Each is given once. It is written before a trace points to it, and never again. */
    skopa_error notices[ADVICE_COUNT];
    uint32_t written; /* bits, by advice */
    uint32_t given;
};

/* Valid until the next call. */
struct jit_code {
    const char *name; /* NULL if there is none */
    uint64_t start;
    uint64_t size;
};

/* `jit` is all zero before. */
void jit_init(struct jit *jit, const struct spaces *spaces);
void jit_free(struct jit *jit);

/* As skopa_stacks.remove_perf_maps. False when out of memory. */
bool jit_remove_maps(struct jit *jit, const char *prefix);

/* A process has begun, by fork or exec. */
void jit_begin(struct jit *jit, const struct space *space);

/* It has mapped memory for code. What is needed to find its map is noted while it lives. */
void jit_expect(struct jit *jit, const struct space *space);

/* From its own map, or from that of a process that it was forked from. */
struct jit_code jit_find(struct jit *jit, const struct space *space, uint64_t address,
                         uint64_t time);

/* Sees each finished trace, and gives a notice that is due, or NULL. `space` may be NULL. */
const skopa_error *jit_review(struct jit *jit, const struct space *space, const struct trace *trace,
                              uint64_t time);

#endif
