/* The counted dispatches are taken as a sample, drawn without replacement from the kernel's. */
#include "gpu/kernel_counters.h"

#include "compare.h"
#include "counters/counters.h"
#include "ranks/jobs.h"
#include "table/number.h"

#include <math.h>

/* The most by which the counted dispatches' mean duration may differ from all's, as a factor. */
#define TYPICAL_FACTOR 1.25

static int compare_kernels(const void *first, const void *second)
{
    const struct counted_kernel *one = first;
    const struct counted_kernel *other = second;
    if (one->has_readings != other->has_readings)
        return one->has_readings ? -1 : 1;
    if (one->whole_ns != other->whole_ns)
        return one->whole_ns > other->whole_ns ? -1 : 1;
    return compare_rising(one->id, other->id);
}

static int compare_events(const void *first, const void *second)
{
    const struct gpu_event *one = first;
    const struct gpu_event *other = second;
    if (!one->definition.formula != !other->definition.formula)
        return one->definition.formula ? -1 : 1;
    return compare_rising(one->id, other->id);
}

static bool has_events(const struct kernel_counters *counters, uint64_t device)
{
    for (size_t i = 0; i < counters->events.count; i++) {
        if (counters->events.items[i].device == device)
            return true;
    }
    return false;
}

bool kernel_counters_build(struct kernel_counters *counters, const struct profile *profile,
                           skopa_error *error)
{
    const struct gpu_counts *counts = &profile->gpu_counts;
    *counters = (struct kernel_counters){0};
    for (uint32_t id = 1; id <= skopa_map_count(&counts->readings.events); id++) {
        const struct gpu_event *event = skopa_map_value(&counts->readings.events, id);
        if (!event->definition.name)
            continue;
        struct gpu_event *added = SKOPA_ARRAY_PUSH(&counters->events);
        if (!added)
            return skopa_fail_memory(error);
        *added = *event;
    }
    for (uint32_t id = 1; id <= skopa_map_count(&counts->kernels); id++) {
        const struct counted_kernel *kernel = skopa_map_value(&counts->kernels, id);
        if (!has_events(counters, kernel->device))
            continue;
        struct counted_kernel *added = SKOPA_ARRAY_PUSH(&counters->kernels);
        if (!added)
            return skopa_fail_memory(error);
        *added = *kernel;
    }
    SKOPA_ARRAY_SORT(&counters->events, compare_events);
    SKOPA_ARRAY_SORT(&counters->kernels, compare_kernels);
    return true;
}

void kernel_counters_free(struct kernel_counters *counters)
{
    SKOPA_ARRAY_FREE(&counters->kernels);
    SKOPA_ARRAY_FREE(&counters->events);
}

static struct estimate explain_absence(const struct profile *profile,
                                       const struct counted_kernel *kernel,
                                       const struct gpu_event *event)
{
    struct estimate missing;
    skopa_formula formula;
    if ((event->definition.reason || event->definition.formula) &&
        !estimate_parse(&event->definition, &formula, &missing))
        return missing;
    for (size_t i = 0; event->formula && i < event->formula->name_count; i++) {
        const struct metric_definition *operand = &event->operands[i]->definition;
        skopa_formula_name name = event->formula->names[i];
        if (!operand->name || operand->reason)
            return estimate_missing("it needs %.*s: %s", (int)name.length, name.text,
                                    operand->name ? operand->reason : "that was not asked for");
    }
    if (!kernel->has_readings)
        missing = estimate_missing("no dispatch of this kernel was counted");
    else if (profile->widening)
        missing = estimate_missing(
            "no dispatch in this part of the run had its pass; widen --from and --to");
    else
        missing = estimate_missing("the counters take more passes than this kernel had counted "
                                   "dispatches; ask for fewer counters, or launch it more often");
    if (profile_may_have_lost(profile, SKOPA_SUBJECT_GPU_COUNTERS) > 0)
        estimate_explain(&missing, "its readings may be among the records that were lost");
    else if (facts_tell_of_damage(profile->catalog))
        estimate_explain(&missing, "its readings may be in the damaged part of the capture");
    return missing;
}

static struct estimate estimate_mean(const struct gpu_event *event, const struct gpu_count *count,
                                     uint64_t dispatches)
{
    static const skopa_formula itself = {1, 1, {{'v', 0, 0}}, {{"", 0}}};
    double counted = (double)count->dispatches;
    double coverage = counted / (double)dispatches;
    double scale = counted > 1 ? (1 - coverage) / counted / (counted - 1) : 0;
    struct operands operands = {.degrees = counted - 1};
    for (size_t i = 0; i < count->width; i++) {
        struct estimate *operand = &operands.events[i];
        operand->value = event->formula ? count->means[i] : (double)count->total / counted;
        operand->coverage = coverage;
        if (count->dispatches < dispatches) {
            operand->status = ESTIMATE_ESTIMATED;
            estimate_explain(operand, "it was counted in only some of the dispatches");
        }
        for (size_t j = 0; j < count->width; j++)
            operands.covariance[i][j] = scale * count->products[i * count->width + j];
    }
    return estimate_formula(&event->definition, event->formula ? event->formula : &itself,
                            &operands);
}

/* Passes that keep step with a rhythm of the program's give a narrow interval around a wrong mean.
 * Durations show it, since every dispatch has one. */
static void check_durations(struct kernel_counter *counter, const struct counted_kernel *kernel,
                            const struct gpu_count *count)
{
    if (counter->mean.status != ESTIMATE_ESTIMATED || kernel->whole_ns == 0)
        return;
    double factor = (double)count->whole_ns / (double)kernel->whole_ns / counter->mean.coverage;
    counter->is_atypical = factor > TYPICAL_FACTOR || factor < 1 / TYPICAL_FACTOR;
    if (counter->is_atypical)
        estimate_explain(&counter->mean, "those are not typical: they lasted %.2g times the mean",
                         factor);
}

struct kernel_counter kernel_counter_estimate(const struct profile *profile,
                                              const struct counted_kernel *kernel,
                                              const struct gpu_event *event)
{
    const struct gpu_count *count = gpu_counts_find(&profile->gpu_counts, kernel, event);
    struct kernel_counter counter = {.dispatches = kernel->dispatches};
    if (!count) {
        counter.mean = explain_absence(profile, kernel, event);
        counter.mean.coverage = 0;
        return counter;
    }
    counter.counted = count->dispatches;
    /* Records of `kernels` may have been lost. */
    if (counter.dispatches < counter.counted)
        counter.dispatches = counter.counted;
    counter.mean = estimate_mean(event, count, counter.dispatches);
    counter.total =
        cell_if(!event->formula,
                cell_unsigned(number_scale(count->total, counter.dispatches, counter.counted)));
    check_durations(&counter, kernel, count);
    counter_allow_for_damage(profile, &counter.mean);
    return counter;
}

const char *kernel_counters_architecture(const struct profile *profile,
                                         const struct counted_kernel *kernel)
{
    return profile->is_job ? definitions_text(profile->catalog, (skopa_value){kernel->device})
                           : NULL;
}

static bool write_row(const struct profile *profile, const struct counted_kernel *kernel,
                      const struct gpu_event *event, struct table_sink *sink, skopa_error *error)
{
    const struct kernel_counter counter = kernel_counter_estimate(profile, kernel, event);
    const struct cell cells[] = {cell_text(kernel->name),
                                 cell_if(!profile->is_job, cell_optional(kernel->device)),
                                 cell_text(event->definition.name),
                                 cell_real(counter.mean.value),
                                 cell_text(event->definition.unit),
                                 cell_real(counter.mean.low),
                                 cell_real(counter.mean.high),
                                 counter.total,
                                 cell_unsigned(counter.counted),
                                 cell_unsigned(counter.dispatches),
                                 cell_real(counter.mean.coverage),
                                 cell_text(estimate_status_name(counter.mean.status)),
                                 cell_unless_empty(counter.mean.reason),
                                 cell_text(event->definition.formula),
                                 cell_text(kernel_counters_architecture(profile, kernel))};
    return sink->row(sink, cells, error);
}

bool kernel_counters_write(const struct profile *profile, size_t limit, struct table_sink *sink,
                           skopa_error *error)
{
    static const struct column columns[] = {
        {"kernel", CELL_TEXT, NULL},         {"device", CELL_UNSIGNED, NULL},
        {"name", CELL_TEXT, NULL},           {"mean", CELL_REAL, NULL},
        {"unit", CELL_TEXT, NULL},           {"low", CELL_REAL, NULL},
        {"high", CELL_REAL, NULL},           {"total", CELL_UNSIGNED, NULL},
        {"counted", CELL_UNSIGNED, "count"}, {"dispatches", CELL_UNSIGNED, "count"},
        {"coverage", CELL_REAL, "share"},    {"status", CELL_TEXT, NULL},
        {"reason", CELL_TEXT, NULL},         {"formula", CELL_TEXT, NULL},
        {"architecture", CELL_TEXT, NULL}};
    const struct table table = JOBS_TABLE(profile->catalog, "kernel_counters", columns, 1);
    struct kernel_counters counters;
    bool good =
        kernel_counters_build(&counters, profile, error) && sink->begin(sink, &table, error);
    for (size_t i = 0; good && i < counters.kernels.count && i < limit; i++) {
        const struct counted_kernel *kernel = &counters.kernels.items[i];
        for (size_t j = 0; good && j < counters.events.count; j++) {
            const struct gpu_event *event = &counters.events.items[j];
            good =
                event->device != kernel->device || write_row(profile, kernel, event, sink, error);
        }
    }
    kernel_counters_free(&counters);
    return good && sink->end(sink, error);
}
