/* A formula's events are divided into companies, each of which is taken from the groups that hold
 * all of it. A set of events is a mask with a bit for each of the formula's names. */
#include "counters/metrics.h"

#include "counters/counters.h"
#include "counters/job_counts.h"

#include <math.h>

struct reckoning {
    const struct profile *profile;
    struct core_slices core;
    skopa_formula formula;
    const struct counted_event *events[SKOPA_FORMULA_MAX_NAMES]; /* NULL if the run has none */
    uint32_t ungrouped;                                          /* not yet in a company */
    uint32_t companies[SKOPA_FORMULA_MAX_NAMES];                 /* each event's own */
    size_t company_count;
};

static struct company company_of(const struct reckoning *reckoning, uint32_t set)
{
    struct company company = {0};
    for (size_t i = 0; i < reckoning->formula.name_count; i++) {
        if (set >> i & 1)
            company.names[company.count++] = reckoning->formula.names[i];
    }
    return company;
}

static bool is_held(const struct reckoning *reckoning, uint32_t set)
{
    const struct company company = company_of(reckoning, set);
    return slices_hold(&reckoning->core, &company);
}

static void join(struct reckoning *reckoning, uint32_t set)
{
    for (size_t i = 0; i < reckoning->formula.name_count; i++) {
        if (set >> i & 1)
            reckoning->companies[i] = set;
    }
    reckoning->ungrouped &= ~set;
    reckoning->company_count++;
}

/* The two sides of a division gain most from being counted together. Outer ones go first. */
static void join_ratios(struct reckoning *reckoning)
{
    const skopa_formula *formula = &reckoning->formula;
    uint32_t stack[SKOPA_FORMULA_MAX_STEPS];
    uint32_t ratios[SKOPA_FORMULA_MAX_STEPS];
    size_t depth = 0;
    size_t count = 0;
    for (size_t i = 0; i < formula->step_count; i++) {
        const skopa_formula_step *step = &formula->steps[i];
        if (step->operation == 'n' || step->operation == 'v') {
            stack[depth++] = (uint32_t)(step->operation == 'v') << step->name;
        } else if (depth >= 2) {
            depth--;
            stack[depth - 1] |= stack[depth];
            if (step->operation == '/')
                ratios[count++] = stack[depth - 1];
        }
    }
    while (count-- > 0) {
        uint32_t set = ratios[count] & reckoning->ungrouped;
        if (set & (set - 1) && is_held(reckoning, set))
            join(reckoning, set);
    }
}

static void join_the_rest(struct reckoning *reckoning)
{
    while (reckoning->ungrouped) {
        uint32_t set = 0;
        for (size_t i = 0; i < reckoning->formula.name_count; i++) {
            uint32_t next = reckoning->ungrouped & UINT32_C(1) << i;
            if (next && (!set || is_held(reckoning, set | next)))
                set |= next;
        }
        join(reckoning, set);
    }
}

/* The cycles need no company: every other event is taken as so many for each of them. */
static void form_companies(struct reckoning *reckoning)
{
    const char *cycles = slices_cycles(&reckoning->core);
    for (size_t i = 0; i < reckoning->formula.name_count; i++) {
        const struct counted_event *event = counted_events_find(
            &reckoning->profile->events, reckoning->formula.names[i], reckoning->core.core);
        reckoning->events[i] = event;
        reckoning->companies[i] = UINT32_C(1) << i;
        if (event && !is_same_text(event->name, cycles) &&
            counter_is_in_groups(reckoning->profile, event))
            reckoning->ungrouped |= UINT32_C(1) << i;
    }
    if (reckoning->ungrouped && is_held(reckoning, reckoning->ungrouped))
        join(reckoning, reckoning->ungrouped);
    join_ratios(reckoning);
    join_the_rest(reckoning);
}

static void measure_events(const struct reckoning *reckoning, struct measure *measures)
{
    for (size_t i = 0; i < reckoning->formula.name_count; i++) {
        const struct company company = company_of(reckoning, reckoning->companies[i]);
        skopa_formula_name name = reckoning->formula.names[i];
        if (reckoning->events[i])
            counter_measure(reckoning->profile, reckoning->events[i], &company, &measures[i]);
        else
            measure_refuse(&measures[i],
                           estimate_missing("%.*s was not counted", (int)name.length, name.text));
    }
}

size_t metric_measure(const struct profile *profile, const struct metric_definition *definition,
                      const skopa_formula *formula, struct measure *measures)
{
    struct reckoning reckoning = {
        .profile = profile, .core = profile_slices(profile, definition->core), .formula = *formula};
    form_companies(&reckoning);
    measure_events(&reckoning, measures);
    /* An event that cannot be counted comes before one that a longer run would give. */
    for (size_t i = 0; i < formula->name_count; i++) {
        const struct counted_event *event = reckoning.events[i];
        if (event && !event->refusal)
            continue;
        measure_refuse(&measures[0], measures[i].estimate);
        measures[0].estimate.refused = event ? event->name : NULL;
        break;
    }
    return reckoning.company_count;
}

static void fill_operands(const skopa_formula *formula, const struct measure *measures,
                          struct operands *operands)
{
    size_t count = formula->name_count;
    double values[SKOPA_FORMULA_MAX_NAMES] = {0};
    double gradient[SKOPA_FORMULA_MAX_NAMES];
    double errors[SERIES_BUCKETS] = {0};
    double degrees = INFINITY;
    for (size_t i = 0; i < count; i++) {
        operands->events[i] = measures[i].estimate;
        values[i] = measures[i].estimate.value;
        degrees = fmin(degrees, measures[i].degrees);
        for (size_t j = 0; j < count; j++)
            operands->covariance[i][j] = measure_covariance(&measures[i], &measures[j]);
    }
    estimate_gradient(formula, values, gradient);
    for (size_t i = 0; i < count; i++) {
        for (size_t bucket = 0; bucket < SERIES_BUCKETS; bucket++)
            errors[bucket] += gradient[i] * measures[i].errors[bucket];
    }
    operands->degrees = measure_degrees(errors, degrees);
}

static void explain_bursts(const struct profile *profile, const char *core,
                           const skopa_formula *formula, const struct measure *measures,
                           struct estimate *estimate)
{
    for (size_t i = 0; i < formula->name_count; i++) {
        const struct counted_event *event =
            counted_events_find(&profile->events, formula->names[i], core);
        if (event && measures[i].estimate.flags & ESTIMATE_BURSTY) {
            estimate_explain(estimate, ESTIMATE_BURSTY_REASON, event->name);
            return;
        }
    }
}

struct estimate metric_estimate(const struct profile *profile,
                                const struct metric_definition *definition)
{
    skopa_formula formula;
    struct estimate estimate;
    if (!estimate_parse(definition, &formula, &estimate))
        return estimate;
    struct measure measures[SKOPA_FORMULA_MAX_NAMES];
    struct operands operands = {0};
    size_t companies =
        profile->job_counts
            ? job_counts_measure_metric(profile->job_counts, definition, &formula, measures)
            : metric_measure(profile, definition, &formula, measures);
    fill_operands(&formula, measures, &operands);
    estimate = estimate_formula(definition, &formula, &operands);
    if (estimate.status == ESTIMATE_MISSING)
        return estimate;
    if (companies > 1) {
        estimate.flags |= ESTIMATE_COMBINED;
        estimate_explain(&estimate, "it is put together from %zu groups that count in turns",
                         companies);
    }
    explain_bursts(profile, definition->core, &formula, measures, &estimate);
    counter_allow_for_damage(profile, &estimate);
    return estimate;
}

bool metrics_build(struct metrics *metrics, const struct profile *profile, skopa_error *error)
{
    *metrics = (struct metrics){0};
    for (size_t i = 0; i < definitions_metric_count(&profile->definitions); i++) {
        struct metric *metric = SKOPA_ARRAY_PUSH(&metrics->list);
        if (!metric)
            return skopa_fail_memory(error);
        metric->definition = definitions_metric(&profile->definitions, i);
        metric->estimate = metric_estimate(profile, metric->definition);
    }
    return true;
}

void metrics_free(struct metrics *metrics)
{
    SKOPA_ARRAY_FREE(&metrics->list);
}

bool metrics_begin_core(const struct metrics *metrics, size_t index)
{
    const struct metric *list = metrics->list.items;
    size_t first = 0;
    while (!is_same_text(list[first].definition->core, list[index].definition->core))
        first++;
    return first == index;
}

bool metrics_write(const struct metrics *metrics, size_t limit, struct table_sink *sink,
                   skopa_error *error)
{
    static const struct column columns[] = {ESTIMATE_COLUMNS(CELL_REAL),
                                            {"section", CELL_TEXT, NULL},
                                            {"parent", CELL_TEXT, NULL},
                                            {"description", CELL_TEXT, NULL},
                                            {"formula", CELL_TEXT, NULL}};
    static const struct table table = TABLE("metrics", columns);
    bool good = sink->begin(sink, &table, error);
    for (size_t i = 0; good && i < metrics->list.count && i < limit; i++) {
        const struct metric *metric = &metrics->list.items[i];
        const struct metric_definition *definition = metric->definition;
        struct cell cells[] = {[ESTIMATE_COLUMN_COUNT] = cell_text(definition->section),
                               cell_text(definition->parent),
                               cell_text(definition->description),
                               cell_text(definition->formula)};
        struct estimate estimate = metric->estimate;
        if (estimate.refused) {
            estimate.reason[0] = '\0';
            estimate_explain(&estimate, "%s: %s", estimate.refused, metric->estimate.reason);
        }
        estimate_fill_cells(definition, &estimate, cells);
        good = sink->row(sink, cells, error);
    }
    return good && sink->end(sink, error);
}
