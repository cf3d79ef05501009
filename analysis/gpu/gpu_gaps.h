/* What the CPU was doing in the GPUs' longest gaps. Which gaps those are is known only at the end
 * of the time line, so this takes one more reading, in any order. Its memory grows with the catalog
 * and the number of GPUs. */
#ifndef ANALYSIS_GPU_GAPS_H
#define ANALYSIS_GPU_GAPS_H

#include "gpu/gpu_timeline.h"

/* Of a job, only so many GPUs have their gaps told: the idlest. */
#define GPU_GAPS_OF_JOB 32

enum activity_kind { ACTIVITY_FUNCTION, ACTIVITY_CALL, ACTIVITY_KINDS };

/* A sampled function, or the calls of one name into a GPU runtime, on any thread of the run; in
 * a job, of the ranks that use the GPU. */
struct gap_activity {
    size_t gap; /* its index in the list */
    enum activity_kind kind;
    const char *name;
    const char *module; /* or for a call its kind; or NULL */
    struct tally tally; /* the samples' weight, or the part of the calls that lies in the gap */
};

struct gap_story {
    const struct gpu_usage *usage;
    const struct gpu_gap *gap;
    /* The shortest region that spans half of the gap, or else the one that spans most; or NULL. */
    const char *region;
    uint64_t region_overlap;
    uint64_t region_duration;
    const char *enclosure; /* of its samples; or NULL */
    skopa_map stacks;      /* their weight by stack id */
    struct {
        const struct gap_activity *items; /* the largest first */
        size_t count;
        uint64_t ns;
    } activities[ACTIVITY_KINDS];
};

/* All zero is one with no gaps. */
struct gpu_gaps {
    const struct profile *profile;
    const struct gpu_timeline *timeline;
    uint32_t rank;                      /* of the latest record, plus 1 */
    SKOPA_ARRAY(uint32_t) own;          /* the indices of that rank's gaps */
    SKOPA_ARRAY(struct gap_story) list; /* by GPU, and then the longest first */
    SKOPA_ARRAY(struct gap_activity) activities;
    skopa_map tallies; /* a struct gap_activity by gap, kind, name and module */
};

/* The timeline must outlive it. Free `gaps` even when this fails. */
bool gpu_gaps_build(struct gpu_gaps *gaps, const struct gpu_timeline *timeline,
                    const struct rereader *rereader, skopa_error *error);
void gpu_gaps_free(struct gpu_gaps *gaps);

/* From 1, among its GPU's. */
static inline uint64_t gap_story_rank(const struct gap_story *story)
{
    return (uint64_t)(story->gap - story->usage->gaps) + 1;
}

#endif
