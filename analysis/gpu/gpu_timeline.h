/* How busy each GPU was, and its longest idle gaps. Work is recorded when it has ended, so this
 * takes another reading of the capture, in the order of time. Its memory grows with the number of
 * GPUs alone.
 *
 * A GPU is busy while any kernel runs on it, or any copy reads or writes its memory. It is idle for
 * the rest of the observed time: the program's run, or else its selected intervals, within the
 * window. Work that runs past the end of those counts as busy, so no share is over 1.
 *
 * In a job, the devices of one host that have the same address and agent are one GPU. It is
 * observed from the first start to the last end of the ranks that gave it work, or while any has
 * selected. */
#ifndef ANALYSIS_GPU_TIMELINE_H
#define ANALYSIS_GPU_TIMELINE_H

#include "profile.h"
#include "rereader.h"

#define GPU_GAPS_KEPT 10

struct interval {
    uint64_t from;
    uint64_t to;
};

/* The union of intervals that come in the order of their starts. */
struct coverage {
    uint64_t ns;
    uint64_t until;
};

struct gpu_gap {
    struct interval time;
    /* The kernel or copy on each side; NULL at an end of the observed time. */
    const char *before;
    const char *after;
};

struct gpu_usage {
    uint32_t id;                     /* from 1 */
    const struct gpu_device *device; /* as the lowest of its users sees it */
    uint32_t users;                  /* how many ranks gave it work */
    struct interval observed;        /* the latest interval of the observed time */
    struct coverage kernels;
    struct coverage copies;
    struct coverage busy; /* with either */
    uint64_t idle_ns;
    uint64_t inner_idle_ns; /* the part of that between its first work and its last */
    uint64_t outer_idle_ns; /* the part before its first */
    bool has_work;
    const char *last; /* the work that ends at busy.until */
    size_t gap_count;
    struct gpu_gap gaps[GPU_GAPS_KEPT]; /* the longest first; none without work */
};

/* All zero is one with no GPUs. */
struct gpu_timeline {
    const struct profile *profile;
    SKOPA_ARRAY(struct gpu_usage) devices; /* by rising number; in a job, the idlest first */
    struct interval bounds;                /* the window */
    /* By the id of a gpu_device: that of its usage; or 0, if only other ranks use that GPU. */
    SKOPA_ARRAY(uint32_t) places;
};

/* After the first reading. Free `timeline` even when this fails. */
bool gpu_timeline_build(struct gpu_timeline *timeline, const struct profile *profile,
                        const struct rereader *rereader, skopa_error *error);
void gpu_timeline_free(struct gpu_timeline *timeline);

static inline uint64_t gpu_usage_observed(const struct gpu_usage *usage)
{
    return usage->busy.ns + usage->idle_ns;
}

static inline uint64_t gpu_usage_span(const struct gpu_usage *usage)
{
    return usage->busy.ns + usage->inner_idle_ns;
}

static inline uint64_t interval_length(struct interval interval)
{
    return interval.to > interval.from ? interval.to - interval.from : 0;
}

static inline struct interval interval_overlap(struct interval one, struct interval other)
{
    return (struct interval){one.from > other.from ? one.from : other.from,
                             one.to < other.to ? one.to : other.to};
}

#endif
