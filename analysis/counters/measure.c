/* A ratio estimator, whose variance comes from the differences between successive rounds. */
#include "counters/measure.h"

#include "table/number.h"

#include <math.h>

#define LEAST_ROUNDS 3
/* As a variance, this makes the interval of an event that was never seen reach 3 sightings. */
#define UNSEEN 2.4

/* A burst is a round with so many times the usual rate, */
#define BURST_RATE 2
/* whose excess is this share of all that was seen, and so many deviations beyond chance, */
#define BURST_SHARE 0.02
#define BURST_DEVIATIONS 6
/* while the skewness of the total is above this: k equal bursts make it 1 / sqrt(k). */
#define BURST_SKEWNESS 0.25

void measure_refuse(struct measure *measure, struct estimate why)
{
    *measure = (struct measure){.estimate = why};
}

void measure_take(struct measure *measure, const struct series *counts)
{
    bool is_exact = counts->below == 0 && counts->above == 0;
    *measure =
        (struct measure){.estimate = {.status = is_exact ? ESTIMATE_EXACT : ESTIMATE_ESTIMATED,
                                      .value = (double)counts->total,
                                      .coverage = 1},
                         .count = counts->total,
                         .least = counts->total - counts->below,
                         .degrees = INFINITY,
                         .below = counts->below,
                         .above = counts->above};
}

static double dot(const double *one, const double *other)
{
    return number_dot(one, other, SERIES_BUCKETS);
}

static bool is_bursty(const struct series *counts, const struct series *base, double rate)
{
    double squares = 0;
    double cubes = 0;
    bool has_burst = false;
    for (size_t i = 0; i < SERIES_BUCKETS; i++) {
        double usual = rate * base->sums[i];
        double excess = counts->sums[i] - usual;
        squares += excess * excess;
        cubes += excess * excess * excess;
        has_burst |= counts->sums[i] > BURST_RATE * usual &&
                     excess > BURST_SHARE * (double)counts->total &&
                     excess > BURST_DEVIATIONS * sqrt(usual + 1);
    }
    return has_burst && cubes > BURST_SKEWNESS * squares * sqrt(squares);
}

/* Rounds of unequal weight are worth fewer than their number, as Kish reckons it. */
static double effective_rounds(const struct series *base)
{
    size_t seen = 0;
    double sum = 0;
    for (size_t i = 0; i < SERIES_BUCKETS; i++) {
        seen += base->sums[i] > 0;
        sum += base->sums[i];
    }
    return seen < LEAST_ROUNDS ? 0 : sum * sum / dot(base->sums, base->sums);
}

/* The usual correction for a finite population, 1 - coverage, holds when the rounds differ as much
 * as their slices make them. A program in step with the rounds has them all alike, so less is taken
 * off here. The last factor makes up for the rate having been fitted to the same rounds. */
static double step_weight(double coverage, double rounds)
{
    return sqrt((1 - coverage * coverage) / 2 * rounds / (rounds - 1 / rounds));
}

void measure_scale(struct measure *measure, const struct series *counts, const struct series *base,
                   const struct measure *whole, double coverage)
{
    double rate = (double)counts->total / (double)base->total;
    double scale = (double)whole->count / (double)base->total;
    double rounds = effective_rounds(base);
    bool has_interval = rounds >= 2;
    *measure = (struct measure){
        .estimate = {.status = ESTIMATE_ESTIMATED,
                     .flags = has_interval && is_bursty(counts, base, rate) ? ESTIMATE_BURSTY : 0,
                     .value = rate * (double)whole->count,
                     .coverage = coverage},
        .count = number_scale(counts->total, whole->count, base->total),
        .least = counts->total - counts->below,
        .least_variance = ((double)counts->total + UNSEEN) * scale * scale * (1 - coverage),
        /* Successive differences share their rounds, which costs a third of the freedom. */
        .degrees = has_interval ? 2 * (rounds - 1) * (rounds - 1) / (3 * rounds - 4) : 0,
        .below = number_scale(counts->below, whole->count, base->total),
        .above = number_scale(counts->above, whole->count, base->total)};
    double weight = has_interval ? scale * step_weight(coverage, rounds) : 0;
    for (size_t i = 0; i < SERIES_BUCKETS; i++)
        measure->errors[i] =
            weight * (counts->steps[i] - rate * base->steps[i]) + rate * whole->errors[i];
}

/* Errors are added round by round, and not as squares: ranks that keep in step err together. */
void measure_add(struct measure *measure, const struct measure *other)
{
    struct estimate *estimate = &measure->estimate;
    double value = estimate->value + other->estimate.value;
    unsigned flags = estimate->flags | other->estimate.flags;
    if (other->estimate.status == ESTIMATE_ESTIMATED &&
        (estimate->status == ESTIMATE_EXACT || other->estimate.coverage < estimate->coverage))
        *estimate = other->estimate;
    estimate->value = value;
    estimate->flags = flags;
    measure->count = number_sum(measure->count, other->count);
    measure->least = number_sum(measure->least, other->least);
    measure->below = number_sum(measure->below, other->below);
    measure->above = number_sum(measure->above, other->above);
    measure->unseen = number_sum(measure->unseen, other->unseen);
    measure->least_variance += other->least_variance;
    measure->degrees = fmin(measure->degrees, other->degrees);
    for (size_t i = 0; i < SERIES_BUCKETS; i++)
        measure->errors[i] += other->errors[i];
}

double measure_variance(const struct measure *measure)
{
    return fmax(dot(measure->errors, measure->errors), measure->least_variance);
}

double measure_covariance(const struct measure *measure, const struct measure *other)
{
    double edges = measure == other ? fmax((double)measure->below, (double)measure->above) : 0;
    double doubt = edges * edges + (double)measure->unseen * (double)other->unseen;
    return doubt / pow(estimate_quantile(INFINITY), 2) +
           (measure == other ? measure_variance(measure) : dot(measure->errors, other->errors));
}

/* Satterthwaite's reckoning. A lone outlier makes two equal steps, and leaves 4 degrees. */
double measure_degrees(const double *errors, double degrees)
{
    double variance = dot(errors, errors);
    double fourths = 0;
    for (size_t i = 0; variance > 0 && i < SERIES_BUCKETS; i++)
        fourths += pow(errors[i] * errors[i] / variance, 2);
    return fourths > 0 ? fmin(degrees, 2 / fourths) : degrees;
}
