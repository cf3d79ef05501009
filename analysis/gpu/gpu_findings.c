/* What is worth saying about a run's GPUs. Each check is like those of sample_findings.c. */
#include "findings.h"

#include "gpu/gpu_doubts.h"
#include "ranks/jobs.h"
#include "table/number.h"

/* Below this, starting the runtime is most of any run. */
#define LONG_IDLE_NS UINT64_C(100000000)

bool findings_explain_no_kernels(const struct findings *findings, const struct profile *profile)
{
    bool may_lie_outside = profile->widening && gpu_totals_are_present(&profile->gpu);
    return skopa_map_count(&profile->gpu.kernels) == 0 && !may_lie_outside &&
           findings_have_about(findings, SKOPA_SUBJECT_GPU_WORK);
}

static const char *check_no_kernels(const struct findings *findings, const struct profile *profile,
                                    skopa_buffer *what)
{
    bool has_notices = findings_have_notices(findings);
    skopa_buffer_add_text(what, "no kernels: ");
    if (findings_explain_no_kernels(findings, profile)) {
        skopa_buffer_add_text(what, "see what the GPU collector says below");
        return "";
    }
    if (!gpu_totals_are_present(&profile->gpu)) {
        skopa_buffer_add_text(what, has_notices ? "no collector recorded a GPU; see the notes below"
                                                : "no collector recorded a GPU");
        return "To trace GPUs: skopa run -c gpu -- PROGRAM\n"
               "To see whether this machine allows it: skopa doctor -c gpu";
    }
    if (profile->widening) {
        skopa_buffer_add_text(what, "none falls in this part of the run");
        return profile->widening;
    }
    skopa_buffer_add_text(what, "none was recorded");
    if (gpu_doubts_exist(profile)) {
        skopa_buffer_add_text(what, "; ");
        gpu_doubts_describe(profile, what);
    } else if (!has_notices) {
        skopa_buffer_add_text(what, ", so the program launched none");
    }
    skopa_buffer_add_text(what, has_notices ? "; see the notes below" : "");
    return "";
}

/* A GPU with no work at all is one that the program was not given, or did not want. */
static bool is_idle(const struct gpu_usage *usage)
{
    return usage->has_work && usage->idle_ns > usage->busy.ns && usage->idle_ns >= LONG_IDLE_NS;
}

static const char *explain_idle(const skopa_catalog *catalog, const struct gpu_usage *usage,
                                bool shows_gaps, skopa_buffer *what)
{
    skopa_buffer_printf(what, "GPU %llu", (unsigned long long)usage->device->number);
    jobs_add_owner(what, catalog, usage->device->rank);
    skopa_buffer_add_text(what, " was idle ");
    number_add_share(what, (double)usage->idle_ns / (double)gpu_usage_observed(usage));
    skopa_buffer_add_text(what, " of the time");
    if (usage->inner_idle_ns < usage->idle_ns / 2) {
        skopa_buffer_add_text(what, ", mostly before its first work or after its last");
        return "To leave start-up and shutdown out, report with --from and --to.";
    }
    uint64_t in_long_gaps = 0;
    for (size_t i = 0; i < usage->gap_count; i++) {
        const struct gpu_gap *gap = &usage->gaps[i];
        in_long_gaps += gap->before && gap->after ? interval_length(gap->time) : 0;
    }
    if (in_long_gaps < usage->inner_idle_ns / 2) {
        skopa_buffer_add_text(what, ", mostly in many short gaps");
        return "Launch fewer and larger kernels, or a graph, and synchronize less often.";
    }
    skopa_buffer_add_text(what, ", mostly in a few long gaps");
    return shows_gaps ? "Shorten what the CPU does in them, or overlap it with the GPU's work."
                      : "To see what the CPU does in them: skopa report RUN --view kernels";
}

/* A job may have thousands, so its idlest stands for all. */
static void add_idle(struct findings *findings, const struct gpu_timeline *timeline,
                     bool shows_gaps)
{
    const struct profile *profile = timeline->profile;
    size_t left = 0;
    for (size_t i = 0; i < timeline->devices.count; i++)
        left += is_idle(&timeline->devices.items[i]);
    for (const struct gpu_usage *usage = timeline->devices.items; left > 0; usage++) {
        if (!is_idle(usage))
            continue;
        skopa_buffer what = {0};
        const char *remedy = explain_idle(profile->catalog, usage, shows_gaps, &what);
        if (profile->is_job && left > 1)
            skopa_buffer_printf(&what, "; %zu GPUs in all were mostly idle", left);
        findings_add(findings, FINDING_IDLE_GPU, NULL, &what, remedy);
        left = profile->is_job ? 0 : left - 1;
    }
}

static bool add_serialised(struct findings *findings, const struct profile *profile)
{
    if (!gpu_counts_exist(&profile->gpu_counts))
        return false;
    skopa_buffer what = {0};
    skopa_buffer_add_text(&what, GPU_SERIALISED);
    findings_add(findings, FINDING_SERIALISED, NULL, &what, GPU_SERIALISED_REMEDY);
    return true;
}

static const char *check_no_counters(const struct findings *findings, const struct profile *profile,
                                     skopa_buffer *what)
{
    const char *remedy = "";
    const char *cause = "no recorded dispatch was counted";
    if (findings_have_about(findings, SKOPA_SUBJECT_GPU_COUNTERS)) {
        cause = "the collector says why";
    } else if (profile_may_have_lost(profile, SKOPA_SUBJECT_GPU_COUNTERS) > 0) {
        cause = "their readings may have been lost";
    } else if (gpu_readings_are_expected(&profile->gpu_counts.readings) && profile->widening) {
        cause = "no counted dispatch falls in this part of the run";
        remedy = profile->widening;
    } else if (skopa_map_count(&profile->gpu.kernels) == 0 && !profile->widening) {
        cause = "no kernel was recorded";
        remedy = "For the reason: skopa report RUN --view kernels";
    } else if (!gpu_readings_are_expected(&profile->gpu_counts.readings)) {
        cause = "none was asked for";
        remedy = "Name some in the GPU collector's option `counters`. To see which there are: "
                 "skopa list events";
    }
    skopa_buffer_printf(what, "no GPU counters: %s", cause);
    return remedy;
}

bool findings_add_gpu_counters(struct findings *findings, const struct profile *profile,
                               skopa_error *error)
{
    if (!add_serialised(findings, profile)) {
        skopa_buffer what = {0};
        const char *remedy = check_no_counters(findings, profile, &what);
        findings_add(findings, FINDING_NO_GPU_COUNTERS, NULL, &what, remedy);
    }
    return !findings->failed || skopa_fail_memory(error);
}

bool findings_add_gpu(struct findings *findings, const struct gpu_timeline *timeline,
                      bool expects_kernels, skopa_error *error)
{
    const struct profile *profile = timeline->profile;
    bool has_kernels = skopa_map_count(&profile->gpu.kernels) > 0;
    bool is_doubtful = gpu_doubts_exist(profile);
    skopa_buffer what = {0};
    if ((expects_kernels && !has_kernels) || findings_explain_no_kernels(findings, profile)) {
        const char *remedy = check_no_kernels(findings, profile, &what);
        findings_add(findings, FINDING_NO_KERNELS, NULL, &what, remedy);
    }
    if (is_doubtful && gpu_totals_have_work(&profile->gpu)) {
        skopa_buffer_add_text(&what, "GPU busy times are lower bounds, and gaps may hold work: ");
        gpu_doubts_describe(profile, &what);
        findings_add(findings, FINDING_GPU_UNSURE, NULL, &what, "");
    }
    /* The gaps are then of skopa's own making. */
    bool is_serialised = add_serialised(findings, profile);
    if (!is_doubtful && !is_serialised)
        add_idle(findings, timeline, expects_kernels);
    return !findings->failed || skopa_fail_memory(error);
}
