/* What is worth saying about the CPU samples: why there are none, and what they miss. Each check
 * words its finding in `what`, and returns the remedy, or NULL when it has nothing to say. */
#include "findings.h"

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
#define HOT_FUNCTION_DIVISOR 20
#define LONG_WAIT_NS UINT64_C(100000000)

static bool had_sampler(const struct profile *profile)
{
    const char *method = profile->catalog->find_fact(profile->catalog, SAMPLER ".method");
    return profile->has_cpu_time || (method && strcmp(method, "off") != 0);
}

/* A timer fires no faster than the kernel's tick, and copies whole stacks already. */
static const char *unless_timed(const struct profile *profile, const char *usual, const char *other)
{
    const char *method = profile->catalog->find_fact(profile->catalog, SAMPLER ".method");
    return method && strcmp(method, "timer") == 0 ? other : usual;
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
            return "Samples show only time on a CPU. For the waits: skopa report RUN --view "
                   "threads";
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
    if (profile_lost(profile, SKOPA_SUBJECT_SAMPLES) > 0) {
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
    if (!facts_tell_of_completion(profile->catalog))
        return "The recording is incomplete, so that includes any time after it stopped.";
    return profile_lost(profile, SKOPA_SUBJECT_SAMPLES) > 0
               ? "That includes the samples that were lost."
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
    return unless_timed(
        profile,
        "They are deeper than a sample can copy, or pass through code with no unwind tables.\n"
        "Copy whole stacks with --set collectors.pcsample.method=timer, or build with "
        "-fasynchronous-unwind-tables.",
        "They are deeper than skopa follows, or pass through code with no unwind tables.\n"
        "Raise collectors.pcsample.stack_size, or build with -fasynchronous-unwind-tables.");
}

/* The leaf of the function with the most time of its own among those that are called
 * MODULE+0xSTART, or NULL. A module such as [vdso] is no file, and has no debug file either. */
static const skopa_frame *find_hottest_unnamed(const struct profile *profile, uint64_t *most)
{
    const skopa_catalog *catalog = profile->catalog;
    const skopa_frame *hottest = NULL;
    skopa_map weights = {.value_size = sizeof *most};
    for (skopa_stack_id id = 1; id < profile->stacks.count; id++) {
        const skopa_stack *stack = catalog->stack(catalog, id);
        if (!stack || profile->stacks.items[id].count == 0)
            continue;
        const skopa_frame *leaf = catalog->frame(catalog, stack->frame);
        const char *name = catalog->string(catalog, leaf->function);
        if (!leaf->module || name[0] == '[' || !strstr(name, "+0x"))
            continue;
        uint64_t *weight = skopa_map_put(&weights, &leaf->function, sizeof leaf->function, NULL);
        if (!weight)
            break;
        *weight = number_sum(*weight, profile->stacks.items[id].weight);
        if (*weight > *most) {
            *most = *weight;
            hottest = leaf;
        }
    }
    skopa_map_free(&weights);
    return hottest;
}

static const char *check_no_symbols(const struct profile *profile, skopa_buffer *what)
{
    uint64_t weight = 0;
    const skopa_frame *leaf = find_hottest_unnamed(profile, &weight);
    if (!leaf || profile->samples.count < FEW_SAMPLES ||
        weight < profile_cpu_time(profile).total / HOT_FUNCTION_DIVISOR)
        return NULL;
    skopa_buffer_printf(what, "a hot function of %s has no symbol, so its address stands for it",
                        profile->catalog->string(profile->catalog, leaf->module));
    return "For its name, record again with a build that is not stripped, or with the debug "
           "package (Debian: libc6-dbg, NAME-dbgsym).\n"
           "With no root, unpack that package and set SKOPA_DEBUG_PATH to its usr/lib/debug.";
}

void findings_add_samples(struct findings *findings, const struct profile *profile)
{
    static const struct {
        enum finding_kind kind;
        const char *(*check)(const struct profile *profile, skopa_buffer *what);
    } checks[] = {{FINDING_NO_SAMPLES, check_no_samples}, {FINDING_FEW_SAMPLES, check_few_samples},
                  {FINDING_KERNEL, check_kernel},         {FINDING_UNSAMPLED, check_unsampled},
                  {FINDING_PYTHON_FAILED, check_python},  {FINDING_CUT_STACKS, check_cut_stacks},
                  {FINDING_NO_SYMBOLS, check_no_symbols}};
    skopa_buffer what = {0};
    for (size_t i = 0; i < SKOPA_COUNT_OF(checks); i++) {
        const char *remedy = checks[i].check(profile, &what);
        if (remedy)
            findings_add(findings, checks[i].kind, NULL, &what, remedy);
    }
}
