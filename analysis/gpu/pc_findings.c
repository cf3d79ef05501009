/* What is worth saying about GPU samples. Each check is like those of sample_findings.c. */
#include "gpu/pc_findings.h"

#include "table/number.h"

#include <inttypes.h>

#define INTERVAL_KEY "collectors.pcsample.gpu_interval"
/* Faster stochastic sampling than this may drop samples, or disturb the kernels. */
#define SHORTEST_ADVISED_CYCLES 65536
#define RUN_LONGER "Run the kernels for longer"

static const char *advise_more_samples(const struct profile *profile)
{
    const struct gpu_samples *samples = &profile->gpu_samples;
    const struct gpu_method *stochastic =
        gpu_samples_find_method(samples, profile->catalog, "stochastic");
    if (stochastic)
        return stochastic->interval > SHORTEST_ADVISED_CYCLES ? RUN_LONGER
                   ", or lower " INTERVAL_KEY " towards 65536."
                                                              : RUN_LONGER ".";
    if (gpu_samples_find_method(samples, profile->catalog, "host_trap"))
        return RUN_LONGER ", or lower " INTERVAL_KEY ".";
    return RUN_LONGER ", or sample them more often.";
}

bool findings_explain_no_gpu_samples(const struct findings *findings, const struct profile *profile)
{
    bool may_lie_outside = profile->widening && gpu_samples_are_present(&profile->gpu_samples);
    return profile->gpu_samples.count == 0 && !may_lie_outside &&
           findings_have_about(findings, SKOPA_SUBJECT_GPU_SAMPLES);
}

static const char *explain_none(const struct findings *findings, const struct profile *profile,
                                skopa_buffer *what)
{
    const char *pointer = findings_have_notices(findings) ? "; see the notes below" : "";
    skopa_buffer_add_text(what, "no GPU samples: ");
    if (findings_explain_no_gpu_samples(findings, profile)) {
        skopa_buffer_add_text(what, "see what the collector says below");
        return "";
    }
    if (!gpu_samples_are_present(&profile->gpu_samples)) {
        skopa_buffer_printf(what, "no collector sampled a GPU's instructions%s", pointer);
        return "To sample them: skopa run -c gpu-pc -- PROGRAM\n"
               "To see whether this machine allows it: skopa doctor -c gpu-pc";
    }
    if (profile_lost(profile, SKOPA_SUBJECT_GPU_SAMPLES) > 0) {
        skopa_buffer_add_text(what, "all were lost or invalid");
        return "";
    }
    if (profile->widening) {
        skopa_buffer_add_text(
            what, findings_have_about(findings, SKOPA_SUBJECT_GPU_SAMPLES)
                      ? "none is known to fall in this part of the run; see the notes below"
                      : "none falls in this part of the run");
        return profile->widening;
    }
    if (skopa_map_count(&profile->gpu.kernels) == 0) {
        skopa_buffer_printf(what, "no kernel was recorded%s", pointer);
        return "For the reason: skopa report RUN --view kernels";
    }
    skopa_buffer_printf(what, "none fell in a kernel%s", pointer);
    return advise_more_samples(profile);
}

struct chosen {
    size_t kernels;
    uint64_t samples;
    size_t named;
    size_t without_lines; /* of the named ones */
};

static struct chosen count_chosen(const struct pc_report *report)
{
    struct chosen chosen = {0};
    for (size_t i = 0; i < report->kernels.count; i++) {
        const struct pc_kernel *kernel = &report->kernels.items[i];
        if (!kernel->is_chosen)
            continue;
        chosen.kernels++;
        chosen.samples = number_sum(chosen.samples, kernel->total.samples);
        chosen.named += kernel->name != NULL;
        chosen.without_lines += kernel->name && !kernel->has_lines;
    }
    return chosen;
}

static void check_samples(struct findings *findings, const struct pc_report *report,
                          const struct profile *profile, bool expects_lines)
{
    struct chosen chosen = count_chosen(report);
    skopa_buffer what = {0};
    if (chosen.samples < PC_FEW_SAMPLES) {
        skopa_buffer_printf(&what, "only %" PRIu64 " GPU sample%s%s, so the shares are rough",
                            chosen.samples, chosen.samples == 1 ? "" : "s",
                            chosen.kernels < report->kernels.count ? " in what was chosen" : "");
        findings_add(findings, FINDING_FEW_GPU_SAMPLES, NULL, &what, advise_more_samples(profile));
    }
    if (expects_lines && chosen.without_lines > 0) {
        skopa_buffer_add_text(&what, "no source lines");
        if (chosen.without_lines < chosen.named)
            skopa_buffer_printf(&what, " for %zu of %zu kernels", chosen.without_lines,
                                chosen.named);
        skopa_buffer_add_text(&what, report->has_instructions ? ", so there is only assembly"
                                                              : ", so there are only offsets");
        findings_add(findings, FINDING_NO_GPU_LINES, NULL, &what,
                     "Compile the kernels with -g, or -lineinfo where their compiler has it, as "
                     "well as your usual -O.");
    }
}

static void check_part(struct findings *findings, const struct profile *profile)
{
    const char *choice = profile->window.is_set              ? "--from and --to"
                         : facts_selection(profile->catalog) ? "the selection"
                                                             : NULL;
    if (!choice || profile->gpu_samples.without_dispatch == 0)
        return;
    skopa_buffer what = {0};
    number_add_count(&what, profile->gpu_samples.without_dispatch);
    skopa_buffer_printf(
        &what, " GPU samples have no dispatch, and may be of kernels that ran outside %s", choice);
    findings_add(findings, FINDING_FILTER, NULL, &what,
                 "Where a GPU adds samples up, their time is when they were read.");
}

bool findings_add_pc(struct findings *findings, const struct pc_report *report,
                     const struct profile *profile, bool expects_samples, skopa_error *error)
{
    if (report->samples > 0) {
        check_samples(findings, report, profile, expects_samples);
        check_part(findings, profile);
    } else if (expects_samples || gpu_samples_are_present(&profile->gpu_samples) ||
               findings_explain_no_gpu_samples(findings, profile)) {
        skopa_buffer what = {0};
        const char *remedy = explain_none(findings, profile, &what);
        findings_add(findings, FINDING_NO_GPU_SAMPLES, NULL, &what, remedy);
    }
    return !findings->failed || skopa_fail_memory(error);
}
