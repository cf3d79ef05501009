/* Deciding what is worth saying about a profile. Each check words its finding in `what`, and
 * returns the remedy, or NULL when it has nothing to say. */
#include "findings.h"

#include "ranks/jobs.h"
#include "table/number.h"

#define SAMPLER "pcsample"
#define SAMPLE_FASTER "--set collectors." SAMPLER ".frequency=10000"
#define KERNEL_REMEDY "Only user code is sampled. To see the system calls: strace -c -f PROGRAM"
#define TIMER_MISSES                                                                               \
    "The timer misses tasks that are shorter than a tick, and processes that the agent cannot "    \
    "enter."
#define OTHERS_REMEDY                                                                              \
    "If other threads do the regions' work, as with OpenMP, keep theirs too:\n"                    \
    "--set region_scope=process, or for other processes --set region_scope=run"
#define USUAL_FREQUENCY 999

#define FEW_SAMPLES 100
#define FEW_PERIODS 10
#define LARGE_UNSAMPLED_DIVISOR 10
#define LONG_WAIT_NS UINT64_C(100000000)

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

static bool lost_samples(const struct profile *profile)
{
    for (uint32_t id = 1; id <= skopa_map_count(&profile->losses); id++) {
        if (loss_is_about(skopa_map_value(&profile->losses, id), SKOPA_SUBJECT_SAMPLES))
            return true;
    }
    return false;
}

static bool had_sampler(const struct profile *profile)
{
    const char *method = profile->catalog->find_fact(profile->catalog, SAMPLER ".method");
    return profile->has_cpu_time || (method && strcmp(method, "off") != 0);
}

/* A timer fires no faster than the kernel's tick. */
static const char *unless_timed(const struct profile *profile, const char *faster,
                                const char *other)
{
    const char *method = profile->catalog->find_fact(profile->catalog, SAMPLER ".method");
    return method && strcmp(method, "timer") == 0 ? other : faster;
}

static uint64_t sampling_period(const struct profile *profile)
{
    uint64_t frequency = 0;
    (void)facts_number(profile->catalog, SAMPLER ".frequency", &frequency);
    return UINT64_C(1000000000) / (frequency ? frequency : USUAL_FREQUENCY);
}

static bool is_mostly_kernel(const struct profile *profile)
{
    struct cpu_time time = profile_cpu_time(profile);
    return time.kernel > time.total / 2 && time.kernel >= FEW_PERIODS * sampling_period(profile);
}

static bool is_much_unsampled(const struct profile *profile)
{
    struct cpu_time time = profile_cpu_time(profile);
    return time.unsampled > time.total / LARGE_UNSAMPLED_DIVISOR &&
           time.unsampled >= FEW_PERIODS * sampling_period(profile);
}

static const char *explain_by_cpu_time(const struct profile *profile, skopa_buffer *what)
{
    struct cpu_time time = profile_cpu_time(profile);
    uint64_t wall = 0;
    (void)facts_number(profile->catalog, "duration_ns", &wall);
    skopa_buffer_add_text(what, "the program used ");
    number_add_duration(what, (double)time.total);
    skopa_buffer_add_text(what, " of CPU time");
    bool is_little = time.total < FEW_PERIODS * sampling_period(profile);
    if (is_little && wall > LONG_WAIT_NS && wall / 10 > time.total) {
        skopa_buffer_add_text(what, " and waited for the rest of the run");
        if (profile->threads.has_states)
            return "Samples show only time on a CPU. For the waits: skopa report --view threads";
        return "Samples show only time on a CPU. To see where it waits: "
               "skopa run -c threading -- PROGRAM";
    }
    if (is_little) {
        skopa_buffer_add_text(what, ", too little to sample");
        return unless_timed(profile, "Give it more work, or sample faster: " SAMPLE_FASTER,
                            "Give it more work.");
    }
    if (is_mostly_kernel(profile) && !is_much_unsampled(profile)) {
        skopa_buffer_add_text(what, ", mostly in the kernel");
        return KERNEL_REMEDY;
    }
    skopa_buffer_add_text(
        what, unless_timed(profile, ", but no thread ran user code for a whole sampling period",
                           ", but no timer fired"));
    return unless_timed(profile,
                        "To see short-lived threads or processes, sample faster: " SAMPLE_FASTER,
                        TIMER_MISSES);
}

static const char *explain_by_selection(const struct profile *profile, skopa_buffer *what)
{
    if (profile->selected == 0) {
        skopa_buffer_add_text(what, "no part of the run was selected");
        return "Only what `regions`, pauses, `delay` and `duration` all allow is kept.";
    }
    skopa_buffer_add_text(what, "none falls in the ");
    number_add_duration(what, (double)profile->selected);
    skopa_buffer_add_text(what, " that were selected");
    return profile_cpu_time(profile).others > 0 ? OTHERS_REMEDY
                                                : "Select more, or sample faster: " SAMPLE_FASTER;
}

static const char *check_no_samples(const struct profile *profile, skopa_buffer *what)
{
    if (profile->samples.count > 0)
        return NULL;
    skopa_buffer_add_text(what, "no samples: ");
    if (lost_samples(profile)) {
        skopa_buffer_add_text(what, "all were lost");
        return "";
    }
    if (facts_tell_of_damage(profile->catalog)) {
        skopa_buffer_add_text(what, "none is in what can be read of the capture");
        return "";
    }
    if (profile->widening) {
        skopa_buffer_add_text(what, "none falls in this part of the run");
        return profile->widening;
    }
    if (facts_selection(profile->catalog) && (profile->selected == 0 || had_sampler(profile)))
        return explain_by_selection(profile, what);
    if (!had_sampler(profile)) {
        skopa_buffer_add_text(what, "no collector sampled the program's stacks");
        return "To sample them: skopa run -c hotspots -- PROGRAM\n"
               "To see whether this machine allows it: skopa doctor";
    }
    if (!profile_cpu_time(profile).is_known) {
        skopa_buffer_add_text(what, "the capture stops before the first one");
        return "Run the program again, and let skopa finish.";
    }
    return explain_by_cpu_time(profile, what);
}

static const char *check_kernel(const struct profile *profile, skopa_buffer *what)
{
    if (profile->samples.count == 0 || !is_mostly_kernel(profile))
        return NULL;
    skopa_buffer_add_text(what, "most of the CPU time is in the operating system's kernel");
    return thread_times_yield_much(&profile->threads, profile_cpu_time(profile).kernel)
               ? "Much of it may be waiting: the MPI or OpenMP runtime spins on sched_yield."
               : KERNEL_REMEDY;
}

static const char *check_few_samples(const struct profile *profile, skopa_buffer *what)
{
    uint64_t count = profile->samples.count;
    if (count == 0 || count >= FEW_SAMPLES || is_mostly_kernel(profile))
        return NULL;
    skopa_buffer_printf(what, "only %u %ssample%s, so the shares are rough", (unsigned)count,
                        profile->gpu_samples.count > 0 ? "CPU " : "", count == 1 ? "" : "s");
    return unless_timed(profile, "Profile for longer, or sample faster: " SAMPLE_FASTER,
                        "Profile for longer.");
}

static const char *check_unsampled(const struct profile *profile, skopa_buffer *what)
{
    struct cpu_time time = profile_cpu_time(profile);
    if (profile->samples.count == 0 || facts_filter(profile->catalog))
        return NULL;
    if (time.has_others) {
        number_add_duration(what, (double)time.others);
        skopa_buffer_add_text(what, " sampled on threads outside the regions is left out, so the "
                                    "shares are of the sampled time alone");
        return OTHERS_REMEDY;
    }
    if (time.is_blurred) {
        skopa_buffer_add_text(what, "the CPU time was not read at every edge of the selection, so "
                                    "the shares are of the sampled time alone");
        return "For exact counts, select a region that is entered less often, such as the one "
               "around the loop.";
    }
    if (!time.is_known) {
        skopa_buffer_add_text(what, "the CPU time used is not known, so the shares are of the "
                                    "sampled time alone");
        return "";
    }
    if (!time.is_kernel_known) {
        skopa_buffer_printf(what, "the kernel's share is %s, so [unsampled] includes it",
                            profile->widening || facts_selection(profile->catalog)
                                ? "known only for a whole run"
                                : "not known");
        return "";
    }
    if (!is_much_unsampled(profile))
        return NULL;
    number_add_share(what, (double)time.unsampled / (double)time.total);
    skopa_buffer_add_text(what, " of the CPU time is in no sample");
    if (facts_tell_of_damage(profile->catalog))
        return "That includes any samples in the damaged part of the capture.";
    return lost_samples(profile) ? "That includes the samples that were lost."
                                 : unless_timed(profile,
                                                "If the program has short-lived threads or "
                                                "processes, sample faster: " SAMPLE_FASTER,
                                                TIMER_MISSES);
}

static bool ran_python(const skopa_catalog *catalog)
{
    for (uint32_t id = 1; id <= catalog->count(catalog, SKOPA_CATALOG_FRAMES); id++) {
        if (strcmp(catalog->string(catalog, catalog->frame(catalog, id)->function), "<module>") ==
            0)
            return true;
    }
    return false;
}

/* Python's trampolines are the one thing of skopa's that can make a sound program fail. */
static const char *check_python(const struct profile *profile, skopa_buffer *what)
{
    const skopa_catalog *catalog = profile->catalog;
    uint64_t status;
    if (!facts_number(catalog, "exit_status", &status) || status != 1 ||
        !catalog->find_fact(catalog, "pcsample.python") || !ran_python(catalog))
        return NULL;
    skopa_buffer_add_text(what, "to name Python's functions, skopa limits their recursion to a "
                                "depth of about 5,000");
    return "If the program failed with a RecursionError: --set collectors.pcsample.python=false";
}

static const char *check_cut_stacks(const struct profile *profile, skopa_buffer *what)
{
    uint64_t cut = profile_count_stacks(profile, SKOPA_STACK_CUT);
    if (cut == 0)
        return NULL;
    number_add_share(what, (double)cut / (double)profile->samples.count);
    skopa_buffer_add_text(what, " of the stacks are cut (");
    number_add_count(what, cut);
    skopa_buffer_add_text(what, "), so the totals of outer functions are too low");
    if (facts_tell_of_damage(profile->catalog))
        return "That includes any whose outer frames were in the damaged part of the capture.";
    return "They are deeper than a sample can copy, or pass through code with no unwind tables.\n"
           "Copy whole stacks with --set collectors.pcsample.method=timer, or build with "
           "-fasynchronous-unwind-tables.";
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
        return "Lower collectors." SAMPLER ".frequency, or leave skopa a CPU of its own.";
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
    static const char *(*const checks[])(const struct profile *, skopa_buffer *) = {
        [FINDING_NO_SAMPLES] = check_no_samples, [FINDING_FEW_SAMPLES] = check_few_samples,
        [FINDING_KERNEL] = check_kernel,         [FINDING_UNSAMPLED] = check_unsampled,
        [FINDING_PYTHON_FAILED] = check_python,  [FINDING_CUT_STACKS] = check_cut_stacks};
    const skopa_catalog *catalog = profile->catalog;
    skopa_buffer what = {0};
    *findings = (struct findings){0};
    for (enum finding_kind kind = FINDING_NO_SAMPLES; kind <= FINDING_CUT_STACKS; kind++) {
        const char *advice = checks[kind](profile, &what);
        if (advice)
            findings_add(findings, kind, NULL, &what, advice);
    }
    const char *remedy = check_filter(profile, &what);
    if (remedy)
        findings_add(findings, FINDING_FILTER, NULL, &what, remedy);
    add_losses(findings, profile);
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
