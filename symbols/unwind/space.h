/* The executable mappings of each process, over time.
 *
 * A space is one process from its fork or exec to its next exec or exit. Streams do not keep step
 * with each other, so what has ended is remembered for SPACE_MEMORY, and two streams may report the
 * same change. One that is only entered gives way to one that is followed, whichever comes first.
 */
#ifndef UNWIND_SPACE_H
#define UNWIND_SPACE_H

#include "base/clock.h"
#include "files/module.h"

#define SPACE_MEMORY (5 * SKOPA_SECOND)
#define FOREVER UINT64_MAX

struct mapping {
    uint64_t start;
    uint64_t end;
    uint64_t file_offset;
    uint64_t from; /* in place from this time until just before the next */
    uint64_t until;
    struct module *module;
};

/* Shared after a fork, until either process changes it. */
struct layout {
    SKOPA_ARRAY(struct mapping) current; /* by address; none overlap */
    SKOPA_ARRAY(struct mapping) replaced;
    uint64_t changed; /* from this time on, `current` is the whole truth */
    size_t users;
};

struct space {
    uint64_t pid;
    uint64_t from;
    uint64_t until;
    int32_t parent;
    struct layout *layout; /* NULL while nothing is mapped */
    bool is_followed;      /* its fork or exec was reported, so its end will be */
};

/* All zero is empty. */
struct spaces {
    SKOPA_ARRAY(struct space) all; /* by pid, then by time */
};

void spaces_free(struct spaces *spaces);

/* These give false when out of memory. */
bool spaces_fork(struct spaces *spaces, uint64_t time, int32_t parent, int32_t child);
bool spaces_exec(struct spaces *spaces, uint64_t time, int32_t pid);
bool spaces_enter(struct spaces *spaces, uint64_t time, int32_t parent, int32_t pid);
bool spaces_map(struct spaces *spaces, int32_t pid, const struct mapping *mapping);

void spaces_exit(struct spaces *spaces, uint64_t time, int32_t pid);
void spaces_leave(struct spaces *spaces, uint64_t time, int32_t pid);

/* These give NULL when there is none. Both results are valid until the next change. */
struct space *spaces_find(const struct spaces *spaces, int32_t pid, uint64_t time);
const struct mapping *layout_find(const struct layout *layout, uint64_t address, uint64_t time);

#endif
