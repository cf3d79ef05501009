/* The share and the rate are ratios of sums over buckets. Each bucket's residual, carried to the
 * count to first order, is its error; the products of two counts' errors add up to their
 * covariance. What the events of a ratio have in common then cancels in the formula. */
#include "counters/function_estimate.h"

#include "counters/counters.h"
#include "table/number.h"

#include <inttypes.h>
#include <math.h>

/* A function with a smaller share of its deltas wholly inside it comes and goes within a period. */
#define LEAST_STAYING 0.75
/* In standard errors: how far a share of the cycles may move towards the share of the time. */
#define MOST_PULL 1.5

struct ratio {
    double above;
    double below;
    double value;
    function_buckets errors;
    double degrees;
};

/* The deltas of one event, and of the cycles beside it. */
struct deltas {
    function_buckets events;
    function_buckets cycles;
    uint64_t count;
    uint64_t crossings;
    bool is_cycles;
};

static void add_buckets(function_buckets sum, const function_buckets more)
{
    for (size_t i = 0; i < FUNCTION_BUCKETS; i++)
        sum[i] += more[i];
}

static double sum_of_products(const function_buckets one, const function_buckets other)
{
    return number_dot(one, other, FUNCTION_BUCKETS);
}

static struct ratio divide(const function_buckets above, const function_buckets below)
{
    struct ratio ratio = {.degrees = -1};
    for (size_t i = 0; i < FUNCTION_BUCKETS; i++) {
        ratio.above += above[i];
        ratio.below += below[i];
        ratio.degrees += below[i] > 0;
    }
    if (ratio.below == 0)
        return ratio;
    ratio.value = ratio.above / ratio.below;
    /* Residuals are too small by the degree of freedom that the ratio took. */
    double scale = ratio.degrees > 0 ? sqrt(1 + 1 / ratio.degrees) / ratio.below : 0;
    for (size_t i = 0; i < FUNCTION_BUCKETS; i++)
        ratio.errors[i] = scale * (above[i] - ratio.value * below[i]);
    return ratio;
}

static void measure_cycles(struct sampled_core *core, const struct profile *profile)
{
    const struct core_slices slices = profile_slices(profile, core->name);
    const char *cycles = slices_cycles(&slices);
    if (!cycles || profile->definitions.groups_differ) {
        core->cycles = estimate_missing(profile->definitions.groups_differ
                                            ? FUNCTION_GROUPS_DIFFER
                                            : "the groups do not all begin with the cycles");
        return;
    }
    const struct company alone = {1, {formula_name_of(cycles)}};
    struct measure measure;
    const struct counted_event *event =
        counted_events_find(&profile->events, alone.names[0], core->name);
    if (profile->is_job && event)
        counter_measure_alone(profile, event, &measure);
    else
        slices_measure(&slices, &alone, alone.names[0], &measure);
    core->cycles = measure.estimate;
    core->lack = facts_tell_of_damage(profile->catalog)      ? COUNTER_DAMAGE_REASON
                 : measure.estimate.flags & ESTIMATE_PARTIAL ? "only some ranks counted"
                                                             : NULL;
    core->cycles_variance = measure_covariance(&measure, &measure);
}

static bool divide_time(struct sampled_core *core, const struct profile *profile)
{
    const skopa_map *functions = &core->counts->functions;
    core->time_shares = calloc((size_t)skopa_map_count(functions) + 1, sizeof *core->time_shares);
    for (skopa_stack_id id = 0; core->time_shares && id < profile->stacks.count; id++) {
        const struct function_key key = function_key_of(profile->catalog, id);
        core->time_shares[skopa_map_find(functions, &key, sizeof key)] +=
            (double)profile->stacks.items[id].weight / (double)profile->samples.weight;
    }
    return core->time_shares != NULL;
}

bool sampled_core_make(struct sampled_core *core, const struct profile *profile, const char *name)
{
    const struct function_counts *counts = &profile->function_counts;
    *core = (struct sampled_core){.counts = counts, .name = name};
    bool is_only_kind = true;
    for (size_t i = 0; i < counts->groups.count; i++) {
        const struct group_definition *group =
            definitions_find_group(&profile->definitions, counts->groups.items[i].id);
        if (group && is_same_text(group->core, name)) {
            core->groups[i] = group;
            add_buckets(core->weights, counts->groups.items[i].weights);
        }
        is_only_kind &= core->groups[i] != NULL;
    }
    measure_cycles(core, profile);
    core->time_samples = profile->samples.count;
    return !is_only_kind || profile->samples.weight == 0 || divide_time(core, profile);
}

void sampled_core_free(struct sampled_core *core)
{
    free(core->time_shares);
}

/* A bit for each group that holds the event. */
static uint64_t groups_with(const struct sampled_core *core, skopa_formula_name name)
{
    uint64_t groups = 0;
    for (size_t i = 0; i < core->counts->groups.count; i++)
        groups |= (uint64_t)(core->groups[i] && group_position(core->groups[i], name) >= 0) << i;
    return groups;
}

bool sampled_core_covers(const struct sampled_core *core, const skopa_formula *formula)
{
    for (size_t i = 0; i < formula->name_count; i++) {
        if (!groups_with(core, formula->names[i]))
            return false;
    }
    return formula->name_count > 0;
}

/* False if the function has no sample there, even without a weight. */
static bool weigh(const struct sampled_core *core, uint32_t function, struct ratio *share,
                  uint64_t *samples)
{
    function_buckets weights = {0};
    bool is_seen = false;
    *samples = 0;
    for (size_t i = 0; i < core->counts->groups.count; i++) {
        const struct function_sums *sums = function_counts_find(core->counts, function, i);
        if (sums && core->groups[i]) {
            add_buckets(weights, sums->weights);
            *samples += sums->samples;
            is_seen = true;
        }
    }
    *share = divide(weights, core->weights);
    return is_seen;
}

/* The share of the time is a second estimate, and each weighs by the inverse of its variance. But
 * it is that of the cycles only if the clock runs as fast in every function. So it only chooses a
 * point within the interval, and leaves the interval alone. */
static double pull(const struct sampled_core *core, uint32_t function, const struct ratio *share)
{
    double variance = sum_of_products(share->errors, share->errors);
    if (!core->time_shares || variance == 0)
        return share->value;
    double time_variance = share->value * (1 - share->value) / (double)core->time_samples;
    double step = (core->time_shares[function] - share->value) / (1 + time_variance / variance);
    double most = MOST_PULL * sqrt(variance);
    return share->value + fmax(-most, fmin(most, step));
}

double function_share(const struct sampled_core *core, uint32_t function)
{
    struct ratio share;
    uint64_t samples;
    return weigh(core, function, &share, &samples) ? pull(core, function, &share) : NAN;
}

static struct deltas gather(const struct sampled_core *core, uint32_t function, uint64_t groups,
                            skopa_formula_name name)
{
    struct deltas deltas = {0};
    for (size_t i = 0; i < core->counts->groups.count; i++) {
        if (!(groups >> i & 1))
            continue;
        size_t position = (size_t)group_position(core->groups[i], name);
        const struct function_sums *sums = function_counts_find(core->counts, function, i);
        deltas.is_cycles = position == 0;
        deltas.crossings += sums ? sums->crossings : 0;
        if (sums && position < sums->member_count) {
            add_buckets(deltas.events, sums->counts[position]);
            add_buckets(deltas.cycles, sums->counts[0]);
            deltas.count += sums->deltas;
        }
    }
    return deltas;
}

/* An event's count within the function. */
struct count {
    struct estimate estimate;
    function_buckets errors;
    double own_variance; /* by which the errors fall short of what chance alone gives */
    double degrees;
    double pulled; /* its value with the share that `pull` gives */
    bool is_mixed;
};

static struct count count_cycles(const struct sampled_core *core, uint32_t function)
{
    struct ratio share;
    uint64_t samples;
    (void)weigh(core, function, &share, &samples);
    if (core->cycles.status == ESTIMATE_MISSING)
        return (struct count){.estimate = core->cycles};
    if (samples < FUNCTION_LEAST_DELTAS || !(share.value * core->cycles.value > 0))
        return (struct count){.estimate =
                                  estimate_missing("the function was sampled %" PRIu64
                                                   " times, and it takes %d; run for longer",
                                                   samples, FUNCTION_LEAST_DELTAS)};
    double seen = (double)samples * (double)core->counts->period;
    struct count count = {
        .estimate = {.status = ESTIMATE_ESTIMATED,
                     .value = share.value * core->cycles.value,
                     .coverage = fmin(1, seen / (share.value * core->cycles.value)),
                     .reason = "it is scaled up from samples"},
        .degrees = share.degrees,
        .pulled = pull(core, function, &share) * core->cycles.value};
    if (core->lack) {
        count.estimate.flags |= ESTIMATE_PARTIAL;
        estimate_explain(&count.estimate, "%s", core->lack);
    }
    if (core->cycles.flags & ESTIMATE_FEW_SLICES)
        count.degrees = 0;
    for (size_t i = 0; i < FUNCTION_BUCKETS; i++)
        count.errors[i] = share.errors[i] * core->cycles.value;
    return count;
}

static struct count count_event(const struct count *cycles, const struct deltas *deltas,
                                skopa_formula_name name)
{
    if (deltas->is_cycles || cycles->estimate.status == ESTIMATE_MISSING)
        return *cycles;
    const struct ratio rate = divide(deltas->events, deltas->cycles);
    if (deltas->count < FUNCTION_LEAST_DELTAS || rate.below == 0)
        return (struct count){.estimate = estimate_missing(
                                  "%.*s was counted between two samples in the function %" PRIu64
                                  " times, and it takes %d; %s",
                                  (int)name.length, name.text, deltas->count, FUNCTION_LEAST_DELTAS,
                                  deltas->crossings >= FUNCTION_LEAST_DELTAS
                                      ? "it runs too briefly at a time"
                                      : "run for longer")};
    double whole = cycles->estimate.value;
    struct count count = *cycles;
    count.estimate.value = whole * rate.value;
    count.pulled = cycles->pulled * rate.value;
    count.estimate.coverage = fmin(1, rate.below / whole);
    count.degrees = fmin(cycles->degrees, rate.degrees);
    count.is_mixed =
        (double)deltas->count < LEAST_STAYING * ((double)deltas->count + (double)deltas->crossings);
    for (size_t i = 0; i < FUNCTION_BUCKETS; i++)
        count.errors[i] = cycles->errors[i] * rate.value + whole * rate.errors[i];
    /* An event that was seen seldom or never is no surer than a Poisson count. */
    double least = (rate.above + 1) / (rate.below * rate.below);
    count.own_variance = whole * whole * fmax(0, least - sum_of_products(rate.errors, rate.errors));
    return count;
}

static void relate(const struct sampled_core *core, const struct count *counts, size_t count,
                   struct operands *operands)
{
    double doubt = core->cycles_variance / (core->cycles.value * core->cycles.value);
    operands->degrees = INFINITY;
    for (size_t i = 0; i < count; i++) {
        operands->events[i] = counts[i].estimate;
        operands->degrees = fmin(operands->degrees, counts[i].degrees);
        for (size_t j = 0; j < count; j++)
            operands->covariance[i][j] =
                sum_of_products(counts[i].errors, counts[j].errors) +
                doubt * counts[i].estimate.value * counts[j].estimate.value;
        operands->covariance[i][i] += counts[i].own_variance;
    }
}

struct estimate function_estimate(const struct sampled_core *core, uint32_t function,
                                  const struct metric_definition *metric,
                                  const skopa_formula *formula)
{
    const struct count cycles = count_cycles(core, function);
    if (cycles.estimate.status == ESTIMATE_MISSING)
        return cycles.estimate;
    uint64_t together = UINT64_MAX;
    for (size_t i = 0; i < formula->name_count; i++)
        together &= groups_with(core, formula->names[i]);

    struct count counts[SKOPA_FORMULA_MAX_NAMES];
    double pulled[SKOPA_FORMULA_MAX_NAMES];
    bool is_mixed = false;
    for (size_t i = 0; i < formula->name_count; i++) {
        skopa_formula_name name = formula->names[i];
        const struct deltas deltas =
            gather(core, function, together ? together : groups_with(core, name), name);
        counts[i] = count_event(&cycles, &deltas, name);
        pulled[i] = counts[i].pulled;
        is_mixed |= counts[i].is_mixed;
    }
    struct operands operands;
    relate(core, counts, formula->name_count, &operands);
    struct estimate result = estimate_formula(metric, formula, &operands);
    if (result.status == ESTIMATE_MISSING)
        return result;
    double value = skopa_formula_evaluate(formula, pulled);
    if (value >= result.low && value <= result.high && !(result.flags & ESTIMATE_OUT_OF_RANGE))
        result.value = value;
    if (!together) {
        result.flags |= ESTIMATE_COMBINED;
        estimate_explain(&result, "its events were not sampled at the same moments");
    }
    if (is_mixed) {
        result.flags |= ESTIMATE_MIXED;
        estimate_explain(&result, "the function runs so briefly at a time that its counts are "
                                  "mixed with those of the code around it");
    }
    return result;
}
