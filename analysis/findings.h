/* What a reader must know before trusting a profile, in plain words and with a remedy: why it has
 * no samples, what was lost or cut, and the capture's own notices. */
#ifndef ANALYSIS_FINDINGS_H
#define ANALYSIS_FINDINGS_H

#include "counters/metrics.h"
#include "gpu/gpu_timeline.h"
#include "ranks/rank_report.h"
#include "threads/thread_report.h"

enum finding_kind {
    FINDING_MISSING_COUNTERS, /* a notice that gives the remedy for a missing counter's reason */
    FINDING_NO_SAMPLES,
    FINDING_FEW_SAMPLES,
    FINDING_KERNEL,
    FINDING_UNSAMPLED,
    FINDING_PYTHON_FAILED,
    FINDING_CUT_STACKS,
    FINDING_NO_SYMBOLS,
    FINDING_NO_KERNELS,
    FINDING_NO_GPU_SAMPLES,
    FINDING_FEW_GPU_SAMPLES,
    FINDING_NO_GPU_LINES,
    FINDING_NO_GPU_COUNTERS,
    FINDING_SERIALISED,
    FINDING_GPU_UNSURE,
    FINDING_IDLE_GPU,
    FINDING_BOTTLENECK,
    FINDING_INCONSISTENT_METRICS,
    FINDING_BURSTY_METRICS,
    FINDING_FEW_SLICES,
    FINDING_NO_THREADS,
    FINDING_SAMPLED_THREADS,
    FINDING_IMBALANCE,
    FINDING_LOCK_WAITS,
    FINDING_FEW_CPUS,
    FINDING_RANK_IMBALANCE,
    FINDING_MUCH_MPI,
    FINDING_RANKS_CUT_SHORT,
    FINDING_FILTER,
    FINDING_LOSS,
    FINDING_NOTICE
};

/* Worded as a skopa_error is. The text may hold any bytes. */
struct finding {
    enum finding_kind kind;
    const char *source; /* a plugin's name, a kind of core, or NULL */
    char *what;
    const char *remedy;  /* may be "" */
    const char *subject; /* of a notice; or NULL */
    bool is_shown;       /* a view has given it a place of its own */
};

struct findings {
    SKOPA_ARRAY(struct finding) list;
    bool failed;
};

/* Free `findings` even when this fails. */
bool findings_gather(struct findings *findings, const struct profile *profile, skopa_error *error);
void findings_free(struct findings *findings);

/* The part of findings_gather that is about the CPU samples. */
void findings_add_samples(struct findings *findings, const struct profile *profile);

/* Adds those about GPUs. A reader who expects kernels has the view of them, and is told why there
 * are none. */
bool findings_add_gpu(struct findings *findings, const struct gpu_timeline *timeline,
                      bool expects_kernels, skopa_error *error);

/* For the view of GPU counters: adds why there are none, or that kernels were serialised. */
bool findings_add_gpu_counters(struct findings *findings, const struct profile *profile,
                               skopa_error *error);

/* Adds each core's bottleneck, and the doubts about the metrics. */
bool findings_add_metrics(struct findings *findings, const struct metrics *metrics,
                          skopa_error *error);

/* Adds those about threads. A reader who expects their states is told why there are none. */
bool findings_add_threads(struct findings *findings, const struct thread_report *report,
                          bool expects_states, skopa_error *error);

/* Adds which rank of a job holds up the others, and where. */
bool findings_add_ranks(struct findings *findings, const struct rank_report *report,
                        skopa_error *error);

bool findings_have_notices(const struct findings *findings);
/* Whether it is, or any is, a notice with that subject. */
bool finding_is_about(const struct finding *finding, const char *subject);
bool findings_have_about(const struct findings *findings, const char *subject);

/* Whether the whole run has no kernels, and there is a notice about GPU work. */
bool findings_explain_no_kernels(const struct findings *findings, const struct profile *profile);

/* Takes the content of `what`. A finding goes before the losses and notices, unless it is one. */
void findings_add(struct findings *findings, enum finding_kind kind, const char *source,
                  skopa_buffer *what, const char *remedy);

bool findings_write(const struct findings *findings, struct table_sink *sink, skopa_error *error);

#endif
