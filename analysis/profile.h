/* What a capture's records add up to. It takes batches as they come, in memory that grows with the
 * catalog and never with the records, and may be asked at any time. */
#ifndef ANALYSIS_PROFILE_H
#define ANALYSIS_PROFILE_H

#include "counters/counted_events.h"
#include "counters/definitions.h"
#include "counters/function_counts.h"
#include "counters/slices.h"
#include "gpu/gpu_counts.h"
#include "gpu/gpu_samples.h"
#include "gpu/gpu_totals.h"
#include "published.h"
#include "ranks/rank_times.h"
#include "regions/regions.h"
#include "table/number.h"
#include "threads/thread_times.h"

#include <skopa/collector.h>

struct tally {
    uint64_t weight;
    uint64_t count;
};

static inline void tally_add(struct tally *tally, uint64_t weight)
{
    tally->weight = number_sum(tally->weight, weight);
    tally->count++;
}

struct loss {
    const char *source;  /* or NULL */
    const char *reason;  /* or NULL */
    const char *subject; /* or NULL */
    uint64_t count;
    uint32_t ranks; /* in a job: how many have it, and the id of the last */
    uint32_t rank;
};

struct omission {
    const char *subject; /* or NULL */
    const char *cause;
};

struct job_counts;

/* Others read the members; only the functions below change them. */
struct profile {
    const skopa_catalog *catalog;
    struct window window;
    const char *widening; /* facts_widening: not NULL when only a part of the run is read */
    struct tally samples;
    SKOPA_ARRAY(struct tally) stacks; /* the samples by stack id; 0 is those with no stack */
    struct counted_events events;
    struct slices slices; /* empty in a job */
    bool is_job;
    struct job_counts *job_counts; /* in a job, from its first record about counters */
    struct definitions definitions;
    struct function_counts function_counts;
    bool ignores_regions; /* the one member that its maker may set, before the first record */
    struct regions regions;
    struct thread_times threads;
    struct rank_times ranks;
    struct gpu_samples gpu_samples;
    struct gpu_totals gpu;
    struct gpu_counts gpu_counts;
    skopa_map losses;    /* a struct loss for each source, reason and subject */
    skopa_map omissions; /* each struct omission once */
    bool has_cpu_time;
    uint64_t cpu_time;       /* the sum of those records */
    uint64_t cpu_time_doubt; /* all that those which straddle an edge of the selection hold */
    uint64_t selected;       /* the length of the selected intervals; in a job, the most */
    published_kinds kinds;
};

/* The catalog must outlive it. */
struct profile profile_make(const skopa_catalog *catalog);
/* For the records of only one rank of a job. */
struct profile profile_make_of_rank(const skopa_catalog *catalog);
void profile_free(struct profile *profile);

bool profile_consume(struct profile *profile, const skopa_batch *batch, skopa_error *error);
/* False when out of memory. */
bool profile_add(struct profile *profile, const skopa_record *record);

/* PUBLISHED_NONE too for a schema of which no record was consumed. */
enum published profile_kind(const struct profile *profile, skopa_schema_id schema);

bool loss_is_about(const struct loss *loss, const char *subject);

/* How many records of that subject were lost. The second adds those of no known subject. */
uint64_t profile_lost(const struct profile *profile, const char *subject);
uint64_t profile_may_have_lost(const struct profile *profile, const char *subject);

struct core_slices profile_slices(const struct profile *profile, const char *core);

/* Whether that rank, or with 0 the plain run, has any CPU sample. */
bool profile_has_samples_of(const struct profile *profile, uint32_t rank_id);
/* How many samples have a stack of that status. One with no stack counts as cut. */
uint64_t profile_count_stacks(const struct profile *profile, enum skopa_stack_status status);

/* Where the CPU time went: sampled + kernel + unsampled = total. What is not known is 0. */
struct cpu_time {
    bool is_known; /* else the samples are all there is to go by */
    bool is_kernel_known;
    bool is_from_rusage; /* the facts user_ns and kernel_ns describe all of it */
    /* Why, under a selection, the records do not give the CPU time that the samples stand for. */
    bool is_blurred;
    bool has_others; /* it includes threads that were not selected */
    uint64_t others; /* what was sampled on those */
    uint64_t total;
    uint64_t sampled;
    uint64_t kernel;
    uint64_t unsampled;
};

struct cpu_time profile_cpu_time(const struct profile *profile);
/* The CPU time used by a whole run or rank. rusage leaves out children that nobody waited for, so
 * the sum of the records takes its place where that is clearly more. */
uint64_t cpu_time_choose(uint64_t rusage, uint64_t recorded);

#endif
