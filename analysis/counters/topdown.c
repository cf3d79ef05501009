/* Comparing the metrics of level 1 by their intervals. */
#include "counters/topdown.h"

#include <math.h>

#define RETIRING "retiring"
/* In percent: a stall below the first is no bottleneck, and the vendors' formulas may miss their
 * sum by the second. */
#define NEGLIGIBLE 10
#define SUM_SLACK 5
/* Stalls that only a run so many times as long could tell apart are as good as equal. */
#define LONGEST_RERUN 100

#define RUN_LONGER "Give the program more work, or ask for fewer metrics."

bool topdown_is_root(const struct metric *metric, const char *core)
{
    const struct metric_definition *definition = metric->definition;
    return is_same_text(definition->section, SKOPA_SECTION_TOPDOWN) && !definition->parent &&
           is_same_text(definition->core, core);
}

/* One that this kind of core never has takes no part. */
static bool is_stall(const struct metric *metric, const char *core)
{
    return topdown_is_root(metric, core) && !metric->definition->reason &&
           strcmp(metric->definition->name, RETIRING) != 0;
}

/* The first kind of stall that the run does not have, as when a user asks for some; or NULL. */
static const char *find_unasked(const struct metrics *metrics, const char *core)
{
    static const char *const names[] = {"frontend_bound", "backend_bound", "bad_speculation"};
    for (size_t name = 0; name < SKOPA_COUNT_OF(names); name++) {
        bool is_there = false;
        for (size_t i = 0; i < metrics->list.count; i++)
            is_there |= is_stall(&metrics->list.items[i], core) &&
                        strcmp(metrics->list.items[i].definition->name, names[name]) == 0;
        if (!is_there)
            return names[name];
    }
    return NULL;
}

struct field {
    const struct metric *largest;
    const struct metric *rival;  /* of the others, the one whose interval reaches highest */
    const struct metric *unsure; /* one without an interval; a missing one if there is any */
    double rest;                 /* in percent, what those with an interval may leave over */
};

static struct field survey_stalls(const struct metrics *metrics, const char *core)
{
    struct field field = {.rest = 100};
    for (size_t i = 0; i < metrics->list.count; i++) {
        const struct metric *metric = &metrics->list.items[i];
        if (topdown_is_root(metric, core))
            field.rest -= fmax(0, metric->estimate.low);
        if (!is_stall(metric, core))
            continue;
        if (isnan(metric->estimate.high) && (!field.unsure || !isnan(field.unsure->estimate.value)))
            field.unsure = metric;
        if (!field.largest || metric->estimate.value > field.largest->estimate.value)
            field.largest = metric;
    }
    for (size_t i = 0; i < metrics->list.count; i++) {
        const struct metric *metric = &metrics->list.items[i];
        if (is_stall(metric, core) && metric != field.largest &&
            (!field.rival || metric->estimate.high > field.rival->estimate.high))
            field.rival = metric;
    }
    return field;
}

/* An interval narrows with the root of the run's length. */
static const char *explain_overlap(const struct field *field, skopa_buffer *verdict)
{
    const struct estimate *first = &field->largest->estimate;
    const struct estimate *second = &field->rival->estimate;
    double widths = first->value - first->low + second->high - second->value;
    double times = floor(2 * pow(widths / (first->value - second->value), 2));
    skopa_buffer_printf(verdict, "no single bottleneck is sure: the intervals of %s and %s overlap",
                        field->largest->definition->name, field->rival->definition->name);
    if (!(times <= LONGEST_RERUN)) {
        skopa_buffer_add_text(verdict, ", and the two are about equal");
        return "Look at both. If they belong to different phases, part those with --from and --to.";
    }
    skopa_buffer_printf(verdict, "; a run about %.0f times as long would settle it", times);
    return RUN_LONGER;
}

static const char *explain_unsure(const struct metric *metric, skopa_buffer *verdict)
{
    bool is_missing = metric->estimate.status == ESTIMATE_MISSING;
    skopa_buffer_printf(verdict, "no bottleneck can be named: %s %s%s", metric->definition->name,
                        is_missing ? "is missing: " : "was counted too few times for an interval",
                        is_missing ? metric->estimate.reason : "");
    return is_missing ? "" : RUN_LONGER;
}

const struct metric *topdown_judge(const struct metrics *metrics, const char *core,
                                   skopa_buffer *verdict, const char **remedy)
{
    const struct field field = survey_stalls(metrics, core);
    *remedy = "";
    if (!field.largest || !field.rival)
        return NULL;
    const struct estimate *largest = &field.largest->estimate;
    const struct metric_definition *definition = field.largest->definition;
    const char *unasked = find_unasked(metrics, core);
    if (field.unsure) {
        *remedy = explain_unsure(field.unsure, verdict);
    } else if (unasked && field.rest >= largest->low) {
        skopa_buffer_printf(verdict, "no bottleneck can be named: %s was not measured", unasked);
        *remedy = "To get all of level 1, use the preset or the set topdown.";
    } else if (largest->flags & ESTIMATE_OUT_OF_RANGE) {
        skopa_buffer_printf(verdict, "no bottleneck can be named: %s is out of its range",
                            definition->name);
    } else if (fmax(largest->high, field.rival->estimate.high) < NEGLIGIBLE) {
        skopa_buffer_printf(verdict, "the core has no bottleneck: no kind of stall reaches %d%%",
                            NEGLIGIBLE);
        *remedy = "To go faster, run fewer instructions, or wider ones.";
    } else if (largest->low <= field.rival->estimate.high) {
        *remedy = explain_overlap(&field, verdict);
    } else {
        skopa_buffer_printf(verdict, "the bottleneck is %s, at %.1f%%", definition->name,
                            largest->value);
        *remedy = definition->description ? definition->description : "";
        return field.largest;
    }
    return NULL;
}

bool topdown_is_inconsistent(const struct metrics *metrics, const char *core, double *sum)
{
    double slack = SUM_SLACK;
    bool has_retiring = false;
    *sum = 0;
    for (size_t i = 0; i < metrics->list.count; i++) {
        const struct metric *metric = &metrics->list.items[i];
        if (!topdown_is_root(metric, core))
            continue;
        has_retiring |= strcmp(metric->definition->name, RETIRING) == 0;
        *sum += metric->estimate.value;
        slack += (metric->estimate.high - metric->estimate.low) / 2;
    }
    return has_retiring && !find_unasked(metrics, core) && fabs(*sum - 100) > slack;
}
