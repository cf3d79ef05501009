/* The list of findings, and those that any run may have: its filter, losses and notices. */
#include "findings.h"

#include "ranks/jobs.h"
#include "table/number.h"

static bool is_our_own(enum finding_kind kind)
{
    return kind >= FINDING_NO_SAMPLES && kind < FINDING_FILTER;
}

void findings_add(struct findings *findings, enum finding_kind kind, const char *source,
                  skopa_buffer *what, const char *remedy)
{
    struct finding finding = {
        kind, source && *source ? source : NULL, skopa_buffer_take(what), remedy, NULL, false};
    struct finding *added = finding.what ? SKOPA_ARRAY_PUSH(&findings->list) : NULL;
    if (!added) {
        free(finding.what);
        findings->failed = true;
        return;
    }
    for (; is_our_own(kind) && added > findings->list.items && !is_our_own(added[-1].kind); added--)
        *added = added[-1];
    *added = finding;
}

static const char *check_filter(const struct profile *profile, skopa_buffer *what)
{
    uint64_t others = 0;
    if (!facts_filter(profile->catalog))
        return NULL;
    skopa_buffer_printf(what, "filtered by %s", facts_filter(profile->catalog));
    if (profile->samples.count > 0)
        skopa_buffer_add_text(what, "; shares are of the sampled time, without the kernel's");
    if (!facts_filter_has_tasks(profile->catalog) && counted_events_count(&profile->events) > 0)
        skopa_buffer_add_text(what, "; counters are those of all threads in that time");
    if (skopa_map_count(&profile->losses) > 0)
        skopa_buffer_add_text(what, "; losses are those of the whole program");
    if (!facts_number(profile->catalog, "filter_others_ns", &others))
        return "";
    skopa_buffer_add_text(what, "; ");
    number_add_duration(what, (double)others);
    skopa_buffer_add_text(what, " sampled meanwhile on other threads is left out");
    return "If they do the region's work, as with OpenMP, keep theirs too: --region-scope process, "
           "or for other processes --region-scope run";
}

static const char *advise_on_loss(const struct loss *loss)
{
    if (loss_is_about(loss, SKOPA_SUBJECT_SAMPLES))
        return "Lower collectors.pcsample.frequency, or leave skopa a CPU of its own.";
    if (loss_is_about(loss, SKOPA_SUBJECT_GPU_COUNTERS))
        return "A kernel's counters are estimated from its other dispatches.";
    /* These have many causes. Where a setting helps, the reason names it. */
    if (loss_is_about(loss, SKOPA_SUBJECT_GPU_SAMPLES))
        return "The shares are of the other samples.";
    if (loss_is_about(loss, SKOPA_SUBJECT_GPU_WORK))
        return "The totals are of the other work.";
    return "Record less with that collector, or leave skopa a CPU of its own.";
}

static void add_losses(struct findings *findings, const struct profile *profile)
{
    for (uint32_t id = 1; id <= skopa_map_count(&profile->losses); id++) {
        const struct loss *loss = skopa_map_value(&profile->losses, id);
        skopa_buffer what = {0};
        number_add_count(&what, loss->count);
        skopa_buffer_printf(&what, " %s%s",
                            loss_is_about(loss, SKOPA_SUBJECT_GPU_SAMPLES) ? "GPU sample"
                                                                           : "record",
                            loss->count == 1 ? "" : "s");
        if (loss->ranks > 1)
            skopa_buffer_printf(&what, " of %u ranks", (unsigned)loss->ranks);
        else
            jobs_add_owner(&what, profile->catalog, loss->rank);
        skopa_buffer_printf(&what, " %s lost%s%s", loss->count == 1 ? "was" : "were",
                            loss->reason ? ": " : "", loss->reason ? loss->reason : "");
        findings_add(findings, FINDING_LOSS, loss->source, &what, advise_on_loss(loss));
    }
}

static void check_counter_limits(struct findings *findings, const struct profile *profile)
{
    if (!profile->events.is_cut && !profile->definitions.is_cut)
        return;
    skopa_buffer what = {0};
    skopa_buffer_printf(&what,
                        "the counters pass the limit of %d events, %d groups or %d metrics, and "
                        "the rest have no totals",
                        MOST_COUNTER_EVENTS, MOST_COUNTER_GROUPS, MOST_COUNTER_METRICS);
    findings_add(findings, FINDING_NOTICE, NULL, &what,
                 "Record fewer at a time. For their raw counts: skopa export RUN -e csv");
}

static enum finding_kind classify_notice(const struct profile *profile, const skopa_notice *notice)
{
    for (size_t i = 0; i < counted_events_count(&profile->events); i++) {
        const char *refusal = counted_events_get(&profile->events, i)->refusal;
        if (refusal && strstr(notice->what, refusal))
            return FINDING_MISSING_COUNTERS;
    }
    return FINDING_NOTICE;
}

bool findings_gather(struct findings *findings, const struct profile *profile, skopa_error *error)
{
    const skopa_catalog *catalog = profile->catalog;
    skopa_buffer what = {0};
    *findings = (struct findings){0};
    findings_add_samples(findings, profile);
    const char *remedy = check_filter(profile, &what);
    if (remedy)
        findings_add(findings, FINDING_FILTER, NULL, &what, remedy);
    add_losses(findings, profile);
    check_counter_limits(findings, profile);
    for (uint32_t id = 1; id <= catalog->count(catalog, SKOPA_CATALOG_NOTICES); id++) {
        const skopa_notice *notice = catalog->notice(catalog, id);
        skopa_buffer_add_text(&what, notice->what);
        findings_add(findings, classify_notice(profile, notice), notice->source, &what,
                     notice->remedy);
        if (!findings->failed)
            findings->list.items[findings->list.count - 1].subject = notice->subject;
    }
    return !findings->failed || skopa_fail_memory(error);
}

bool finding_is_about(const struct finding *finding, const char *subject)
{
    return is_same_text(finding->subject, subject);
}

bool findings_have_about(const struct findings *findings, const char *subject)
{
    for (size_t i = 0; i < findings->list.count; i++) {
        if (finding_is_about(&findings->list.items[i], subject))
            return true;
    }
    return false;
}

bool findings_have_notices(const struct findings *findings)
{
    for (size_t i = 0; i < findings->list.count; i++) {
        if (findings->list.items[i].kind == FINDING_NOTICE)
            return true;
    }
    return false;
}

void findings_free(struct findings *findings)
{
    for (size_t i = 0; i < findings->list.count; i++)
        free(findings->list.items[i].what);
    SKOPA_ARRAY_FREE(&findings->list);
}

bool findings_write(const struct findings *findings, struct table_sink *sink, skopa_error *error)
{
    static const struct column columns[] = {{"kind", CELL_TEXT, NULL},
                                            {"source", CELL_TEXT, NULL},
                                            {"what", CELL_TEXT, NULL},
                                            {"remedy", CELL_TEXT, NULL}};
    static const struct table table = TABLE("findings", columns);
    static const char *const kinds[] = {[FINDING_NO_SAMPLES] = "no_samples",
                                        [FINDING_KERNEL] = "kernel",
                                        [FINDING_FEW_SAMPLES] = "few_samples",
                                        [FINDING_UNSAMPLED] = "unsampled",
                                        [FINDING_PYTHON_FAILED] = "python_failed",
                                        [FINDING_CUT_STACKS] = "cut_stacks",
                                        [FINDING_NO_SYMBOLS] = "no_symbols",
                                        [FINDING_NO_KERNELS] = "no_kernels",
                                        [FINDING_NO_GPU_SAMPLES] = "no_gpu_samples",
                                        [FINDING_FEW_GPU_SAMPLES] = "few_gpu_samples",
                                        [FINDING_NO_GPU_LINES] = "no_gpu_lines",
                                        [FINDING_NO_GPU_COUNTERS] = "no_gpu_counters",
                                        [FINDING_SERIALISED] = "serialised",
                                        [FINDING_GPU_UNSURE] = "gpu_unsure",
                                        [FINDING_IDLE_GPU] = "idle_gpu",
                                        [FINDING_BOTTLENECK] = "bottleneck",
                                        [FINDING_INCONSISTENT_METRICS] = "inconsistent_metrics",
                                        [FINDING_BURSTY_METRICS] = "bursty_metrics",
                                        [FINDING_FEW_SLICES] = "few_slices",
                                        [FINDING_NO_THREADS] = "no_threads",
                                        [FINDING_SAMPLED_THREADS] = "sampled_threads",
                                        [FINDING_IMBALANCE] = "imbalance",
                                        [FINDING_LOCK_WAITS] = "lock_waits",
                                        [FINDING_FEW_CPUS] = "few_cpus",
                                        [FINDING_RANK_IMBALANCE] = "rank_imbalance",
                                        [FINDING_MUCH_MPI] = "much_mpi",
                                        [FINDING_RANKS_CUT_SHORT] = "ranks_cut_short",
                                        [FINDING_FILTER] = "filter",
                                        [FINDING_LOSS] = "loss",
                                        [FINDING_MISSING_COUNTERS] = "missing_counters",
                                        [FINDING_NOTICE] = "notice"};
    bool good = sink->begin(sink, &table, error);
    for (size_t i = 0; good && i < findings->list.count; i++) {
        const struct finding *finding = &findings->list.items[i];
        const struct cell cells[] = {cell_text(kinds[finding->kind]), cell_text(finding->source),
                                     cell_text(finding->what), cell_unless_empty(finding->remedy)};
        good = sink->row(sink, cells, error);
    }
    return good && sink->end(sink, error);
}
