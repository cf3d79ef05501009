/* Taking from one run's profile what a diff compares, each figure with the noise that it has. */
#include "diff/diff.h"

#include "calls/calls.h"
#include "counters/counters.h"
#include "findings.h"
#include "gpu/gpu_doubts.h"
#include "ranks/job_extent.h"
#include "ranks/jobs.h"

#include <math.h>

/* What one preemption adds to a region, and one late signal to GPU work. */
#define REGION_JITTER_NS 2e6
#define GPU_JITTER_NS 2e4

static struct diff_run *last_run(const struct diff *diff)
{
    return &diff->runs.items[diff->runs.count - 1];
}

static void add_entry(struct diff *diff, struct diff_entry entry)
{
    entry.run = (uint32_t)diff->runs.count - 1;
    entry.name = diff_keep(diff, entry.name ? entry.name : DIFF_UNNAMED);
    entry.scope = diff_keep(diff, entry.scope && *entry.scope ? entry.scope : NULL);
    entry.unit = diff_keep(diff, entry.unit);
    struct diff_entry *added = SKOPA_ARRAY_PUSH(&diff->entries);
    if (added)
        *added = entry;
    diff->failed |= !added;
}

static void add_time(struct diff *diff, enum diff_kind kind, const char *name, const char *scope,
                     struct amount amount, double calls)
{
    add_entry(diff, (struct diff_entry){kind, 0, name, scope, "ns", amount, calls, NULL, NULL});
}

static void meet_modules(struct diff *diff, const skopa_catalog *catalog)
{
    int side = diff_side_of(diff, diff->runs.count - 1);
    for (uint32_t id = 1; id <= catalog->count(catalog, SKOPA_CATALOG_FRAMES); id++) {
        const skopa_frame *frame = catalog->frame(catalog, id);
        struct diff_module *module = diff_module(diff, catalog->string(catalog, frame->module));
        if (!module)
            continue;
        const char *build_id = diff_keep(diff, catalog->string(catalog, frame->build_id));
        bool is_known = module->is_on[DIFF_BASE] || module->is_on[DIFF_NEW];
        module->is_rebuilt |= !build_id || (is_known && build_id != module->build_id);
        module->build_id = build_id;
        module->is_on[side] = true;
    }
}

static void add_functions(struct diff *diff, const struct profile *profile,
                          const struct calls *calls)
{
    struct diff_run *run = last_run(diff);
    if (profile->samples.weight == 0)
        return;
    run->has[DIFF_FUNCTION] = true;
    run->wholes[DIFF_FUNCTION] = (double)calls->time.total;
    double quantum = (double)profile->samples.weight / (double)profile->samples.count;
    meet_modules(diff, profile->catalog);
    for (size_t i = 0; i < calls->functions.count; i++) {
        const struct function *function = &calls->functions.items[i];
        double time = function->is_known ? (double)function->self_ns : NAN;
        double grain = function->is_sampled ? quantum : fmax(quantum, DIFF_TICK_NS);
        add_time(diff, DIFF_FUNCTION, function->name, function->module,
                 (struct amount){time, time * grain}, NAN);
        struct diff_module *module = diff_module(diff, function->module);
        if (module)
            module->time[diff_side_of(diff, diff->runs.count - 1)] += (double)function->total_ns;
    }
}

/* The sum of `count` durations. Their variance is at most this, by the Bhatia-Davis inequality. */
static struct amount sum_of(uint64_t total, uint64_t count, uint64_t least, uint64_t most,
                            double jitter)
{
    double mean = count ? (double)total / (double)count : 0;
    double variance = fmax(0, (double)most - mean) * fmax(0, mean - (double)least);
    return (struct amount){(double)total, (double)count * variance + jitter * jitter};
}

static void add_work(struct diff *diff, enum diff_kind kind, const skopa_map *totals)
{
    for (uint32_t id = 1; id <= skopa_map_count(totals); id++) {
        const struct work_total *total = skopa_map_value(totals, id);
        struct amount time =
            sum_of(total->total_ns, total->count, total->least, total->most, GPU_JITTER_NS);
        /* A kernel's durations differ by its arguments, which come again in the next run. What does
         * not is a stall, and that is no longer than the longest. */
        double stall = (double)total->most;
        if (kind == DIFF_KERNEL)
            time.variance = fmin(time.variance, stall * stall + pow(GPU_JITTER_NS, 2));
        add_time(diff, kind, total->name, NULL, time, (double)total->count);
        last_run(diff)->wholes[kind] += (double)total->total_ns;
    }
}

static void add_gpu(struct diff *diff, const struct profile *profile)
{
    struct diff_run *run = last_run(diff);
    run->has[DIFF_KERNEL] = gpu_totals_are_present(&profile->gpu);
    run->has[DIFF_COPY] = run->has[DIFF_KERNEL] && !gpu_doubts_lack_copies(profile);
    add_work(diff, DIFF_KERNEL, &profile->gpu.kernels);
    add_work(diff, DIFF_COPY, &profile->gpu.copies);
    if (run->wholes[DIFF_KERNEL] > 0)
        add_time(diff, DIFF_TOTAL, "GPU kernel time", NULL,
                 (struct amount){run->wholes[DIFF_KERNEL], 0}, NAN);
    run->wholes[DIFF_KERNEL] += run->wholes[DIFF_COPY];
    run->wholes[DIFF_COPY] = run->wholes[DIFF_KERNEL];
}

static void add_regions(struct diff *diff, const struct regions *regions)
{
    last_run(diff)->has[DIFF_REGION] = regions_count(regions) > 0;
    for (uint32_t id = 1; id <= regions_count(regions); id++) {
        const struct region_total *total = skopa_map_value(&regions->totals, id);
        const struct durations *ended = &total->durations;
        struct amount time =
            sum_of(total->total_ns, ended->count, ended->least, ended->most, REGION_JITTER_NS);
        time.value = total->open ? NAN : time.value;
        add_time(diff, DIFF_REGION, total->name, total->category, time,
                 (double)(ended->count + total->open));
    }
}

static void add_estimate(struct diff *diff, enum diff_kind kind, const char *name, const char *core,
                         const char *unit, const struct estimate *estimate)
{
    double error = (estimate->high - estimate->low) / (2 * estimate_quantile(INFINITY));
    struct amount amount = {estimate->value,
                            estimate->status == ESTIMATE_EXACT ? 0 : error * error};
    if (estimate->status != ESTIMATE_MISSING)
        add_entry(diff, (struct diff_entry){kind, 0, name, core, unit, amount, NAN, NULL, NULL});
}

static bool add_estimates(struct diff *diff, const struct profile *profile, skopa_error *error)
{
    struct metrics metrics = {0};
    struct counters counters = {0};
    bool good =
        metrics_build(&metrics, profile, error) && counters_build(&counters, profile, error);
    for (size_t i = 0; good && i < metrics.list.count; i++) {
        const struct metric *metric = &metrics.list.items[i];
        add_estimate(diff, DIFF_METRIC, metric->definition->name, metric->definition->core,
                     metric->definition->unit, &metric->estimate);
    }
    for (size_t i = 0; good && i < counters.list.count; i++) {
        const struct counter *counter = &counters.list.items[i];
        add_estimate(diff, DIFF_COUNTER, counter->event->name, counter->event->core,
                     counter->event->unit, &counter->estimate);
    }
    metrics_free(&metrics);
    counters_free(&counters);
    return good;
}

static void add_totals(struct diff *diff, const struct profile *profile, struct cpu_time time)
{
    uint64_t start = 0;
    uint64_t end = 0;
    (void)facts_number(profile->catalog, "program_start_ns", &start);
    bool has_end = facts_number(profile->catalog, "duration_ns", &end) && end > start;
    double wall =
        has_end ? (double)window_part(&profile->window, start, end - start, end - start) : NAN;
    if (facts_selection(profile->catalog))
        wall = (double)profile->selected;
    last_run(diff)->wholes[DIFF_REGION] = wall * last_run(diff)->ranks;
    if (!isnan(wall) && !facts_filter(profile->catalog))
        add_time(diff, DIFF_TOTAL, "wall time", NULL,
                 (struct amount){wall, REGION_JITTER_NS * REGION_JITTER_NS}, NAN);
    double total = (double)time.total;
    if (time.is_known)
        add_time(diff, DIFF_TOTAL, "CPU time", NULL, (struct amount){total, 0}, NAN);
    else if (profile->samples.count > 0)
        add_time(diff, DIFF_TOTAL, "sampled CPU time", NULL,
                 (struct amount){total, total * total / (double)profile->samples.count}, NAN);
}

static void add_extent(struct diff *diff, const skopa_catalog *catalog)
{
    if (!jobs_is_job(catalog))
        return;
    skopa_buffer extent = {0};
    job_extent_describe(catalog, &extent);
    last_run(diff)->extent = diff_keep(diff, skopa_buffer_text(&extent));
    last_run(diff)->ranks = job_extent_count(catalog);
    diff->failed |= extent.failed;
    skopa_buffer_free(&extent);
}

/* Passes on what a report of this run would say, where it bears on a comparison. */
static bool add_doubts(struct diff *diff, const struct profile *profile, skopa_error *error)
{
    static const char *const kinds[FINDING_NOTICE + 1] = {[FINDING_NO_SAMPLES] = "no_samples",
                                                          [FINDING_FEW_SAMPLES] = "few_samples",
                                                          [FINDING_LOSS] = "loss"};
    const char *label = last_run(diff)->label;
    skopa_buffer what = {0};
    struct findings findings;
    bool good = findings_gather(&findings, profile, error);
    for (size_t i = 0; good && i < findings.list.count; i++) {
        const struct finding *finding = &findings.list.items[i];
        if (finding->kind > FINDING_NOTICE || !kinds[finding->kind] ||
            (finding->kind != FINDING_LOSS && gpu_totals_have_work(&profile->gpu)))
            continue;
        skopa_buffer_add_text(&what, finding->what);
        diff_note(diff, kinds[finding->kind], label, &what, finding->remedy);
    }
    findings_free(&findings);
    if (gpu_totals_have_work(&profile->gpu) && gpu_doubts_exist(profile)) {
        skopa_buffer_add_text(&what, "its GPU times may be too low: ");
        gpu_doubts_describe(profile, &what);
        diff_note(diff, "gpu_unsure", label, &what, "");
    }
    return good;
}

bool diff_add_run(struct diff *diff, int side, const char *label, struct profile *profile,
                  skopa_error *error)
{
    const skopa_catalog *catalog = profile->catalog;
    struct diff_run *run = SKOPA_ARRAY_PUSH(&diff->runs);
    if (!run)
        return skopa_fail_memory(error);
    diff->run_counts[side]++;
    *run = (struct diff_run){
        .label = diff_keep(diff, label),
        .command = diff_keep(diff, catalog->find_fact(catalog, "command")),
        .selection = diff_keep(diff, facts_selection(catalog)),
        .host = diff_keep(diff, catalog->find_fact(catalog, "host")),
        .exit_status = diff_keep(diff, catalog->find_fact(catalog, "exit_status")),
        .ranks = 1,
        .is_complete = is_same_text(catalog->find_fact(catalog, "complete"), "1"),
        .samples = profile->samples};
    (void)facts_number(catalog, "start_unix_ns", &run->start_unix_ns);
    add_extent(diff, catalog);
    if (!diff_gather_mpi(diff, profile))
        return skopa_fail_memory(error);
    struct calls calls;
    bool good = calls_build_functions(&calls, profile, error);
    if (good) {
        add_totals(diff, profile, calls.time);
        add_functions(diff, profile, &calls);
        add_gpu(diff, profile);
        add_regions(diff, &profile->regions);
    }
    calls_free(&calls);
    good = good && (!diff->options.keeps_stacks || call_tree_add_run(&diff->tree, profile, error));
    return good && add_estimates(diff, profile, error) && add_doubts(diff, profile, error) &&
           (!diff->failed || skopa_fail_memory(error));
}
