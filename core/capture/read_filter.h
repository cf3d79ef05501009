/* Which processes, threads and regions of a capture to read. */
#ifndef CAPTURE_READ_FILTER_H
#define CAPTURE_READ_FILTER_H

#include "agent/switchboard.h"

#define READ_FILTER_MAX_PATTERNS 32

/* Each is a name, a shell's pattern for names or, but for a region, ids with commas between. They
 * are borrowed. What fits any of them is chosen, and with none everything is. */
struct patterns {
    const char *items[READ_FILTER_MAX_PATTERNS];
    size_t count;
};

/* All zero keeps everything. */
struct read_filter {
    struct patterns processes;
    struct patterns threads;
    struct patterns regions;
    enum region_scope scope; /* whose records a thread's stay in a region keeps */
    /* One fitting pattern of each kind is enough, since the others may fit in another rank. */
    bool is_lenient;
};

/* A bit for each of a filter's patterns. */
struct pattern_marks {
    uint32_t processes;
    uint32_t threads;
    uint32_t regions;
};

static inline bool read_filter_chooses_tasks(const struct read_filter *filter)
{
    return filter->processes.count > 0 || filter->threads.count > 0;
}

static inline bool read_filter_is_set(const struct read_filter *filter)
{
    return read_filter_chooses_tasks(filter) || filter->regions.count > 0;
}

#endif
