/* Noise has three sources: sampling, which one run can tell; an allowance for what differs between
 * any two runs; and the spread among functions or among runs, where that is more than those two. */
#include "diff/diff_noise.h"

#include <math.h>
#include <stdlib.h>

#define MANY_DEGREES 200
#define BISECTIONS 24
/* Quantiles are sought below 2 to this power. */
#define QUANTILE_BITS 24
#define LEAST_WITNESSES 8
#define LEAST_WITNESS_SAMPLES 10
/* Three quarters of the squares of standard normal values are below this. That quantile tells a
 * variance as well as about half as many values would. */
#define UPPER_QUARTILE 1.323
/* A deviation counts for at most so many standard errors. The square of a standard normal value
 * that was clipped so has this mean. */
#define CLIP 2
#define CLIPPED_SQUARE 0.9205
#define FITTING_STEPS 40

static double square(double value)
{
    return value * value;
}

/* For whole degrees the distribution is a finite series in the angle whose tangent is t/sqrt(n). */
double noise_tails(double score, double degrees)
{
    if (degrees > MANY_DEGREES)
        return erfc(fabs(score) / M_SQRT2);
    int whole = (int)degrees;
    double angle = atan(fabs(score) / sqrt(whole));
    double cosine = cos(angle);
    double term = whole % 2 ? cosine : 1;
    double sum = 0;
    for (int power = whole % 2; power < whole - 1; power += 2) {
        sum += term;
        term *= square(cosine) * (power + 1) / (power + 2);
    }
    return 1 - (whole % 2 ? M_2_PI * (angle + sin(angle) * sum) : sin(angle) * sum);
}

static double quantile(double risk, double degrees)
{
    double low = 0.25;
    double high = ldexp(1, QUANTILE_BITS);
    for (int i = 0; i < BISECTIONS; i++) {
        double middle = sqrt(low * high);
        *(noise_tails(middle, degrees) > risk ? &low : &high) = middle;
    }
    return high;
}

static size_t first_run(const struct noise *noise, int side)
{
    return side == DIFF_BASE ? 0 : noise->runs[DIFF_BASE];
}

struct amount noise_mean(const struct noise *noise, const struct amount *amounts, int side)
{
    struct amount sum = {0};
    for (size_t i = 0; i < noise->runs[side]; i++) {
        sum.value += amounts[first_run(noise, side) + i].value;
        sum.variance += amounts[first_run(noise, side) + i].variance;
    }
    double count = (double)noise->runs[side];
    return (struct amount){sum.value / count, sum.variance / square(count)};
}

static double degrees_of(const struct noise *noise)
{
    return (double)(noise->runs[DIFF_BASE] + noise->runs[DIFF_NEW] - DIFF_SIDES);
}

/* From the variance of one run to that of the difference between the sides' means. */
static double across_sides(const struct noise *noise, double variance)
{
    return variance / (double)noise->runs[DIFF_BASE] + variance / (double)noise->runs[DIFF_NEW];
}

static int compare_reals(const void *first, const void *second)
{
    double one = *(const double *)first;
    double other = *(const double *)second;
    return (one > other) - (one < other);
}

static double ranked(double *values, size_t count, double part)
{
    qsort(values, count, sizeof *values, compare_reals);
    return values[(size_t)(part * (double)(count - 1))];
}

/* The variance that the witnesses have in common beyond their own, by Huber's second proposal with
 * the weights of maximum likelihood. It sets `degrees`. */
static double fit_wander(const struct amount *ratios, size_t count, double centre, double least,
                         double *degrees)
{
    double common = least;
    for (int step = 0; step < FITTING_STEPS; step++) {
        double shift = 0;
        double surplus = 0;
        double weights = 0;
        double squares = 0;
        for (size_t i = 0; i < count; i++) {
            double weight = 1 / (ratios[i].variance + common);
            double score = fmax(-CLIP, fmin(CLIP, (ratios[i].value - centre) * sqrt(weight)));
            shift += score * sqrt(weight);
            surplus += weight * (square(score) / CLIPPED_SQUARE - 1);
            weights += weight;
            squares += square(weight);
        }
        centre += shift / weights;
        common = fmax(least, common + surplus / squares);
        *degrees = fmax(1, square(weights) / squares - 1);
    }
    return common;
}

/* The one that stands out most may be the change that is sought, so it is no witness of noise. */
static size_t drop_outlier(struct amount *ratios, size_t count, double centre, double common)
{
    size_t worst = 0;
    double top = 0;
    for (size_t i = 0; i < count; i++) {
        double score = square(ratios[i].value - centre) / (ratios[i].variance + common);
        worst = score > top ? i : worst;
        top = fmax(top, score);
    }
    ratios[worst] = ratios[count - 1];
    return count - 1;
}

void noise_calibrate(struct noise *noise, const struct amount *const *witnesses, size_t count)
{
    struct amount ratios[NOISE_WITNESSES];
    double values[NOISE_WITNESSES];
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        double counts[DIFF_SIDES];
        for (int side = 0; side < DIFF_SIDES; side++)
            counts[side] = noise_mean(noise, witnesses[i], side).value * (double)noise->runs[side] /
                           noise->quantum[side];
        if (!(fmin(counts[0], counts[1]) >= LEAST_WITNESS_SAMPLES))
            continue;
        values[kept] = log(counts[1] / counts[0]);
        ratios[kept] = (struct amount){values[kept], 1 / counts[0] + 1 / counts[1]};
        kept++;
    }
    if (kept < LEAST_WITNESSES)
        return;
    double usual = ranked(values, kept, 0.5);
    double allowed = UPPER_QUARTILE * across_sides(noise, square(noise->wander));
    for (size_t i = 0; i < kept; i++)
        values[i] = (square(ratios[i].value - usual) - allowed) / ratios[i].variance;
    noise->excess = fmax(0, ranked(values, kept, 0.75) / UPPER_QUARTILE - 1);
    noise->excess_degrees = (double)kept / 2;
    for (size_t i = 0; i < kept; i++)
        values[i] = ratios[i].variance;
    noise->excess_wander = sqrt(noise->excess * ranked(values, kept, 0.5) / across_sides(noise, 1));
    double least = across_sides(noise, square(noise->wander));
    kept = drop_outlier(ratios, kept, usual, least);
    noise->scatter = fit_wander(ratios, kept, usual, least, &noise->scatter_degrees) - least;
}

struct noise noise_of_callers(struct noise noise)
{
    noise.wander = sqrt(noise.wander * noise.wander + noise.excess_wander * noise.excess_wander);
    return noise;
}

/* The likelihood ratio statistic of two rows of two counts, each moved half a count towards what no
 * change would give. Unlike the square of a standardised difference, it holds for a few counts. */
static double deviance(const double *part, const double *rest)
{
    double all = part[0] + part[1] + rest[0] + rest[1];
    double excess = part[0] - (part[0] + part[1]) * (part[0] + rest[0]) / all;
    double kept = fabs(excess) > 0.5 ? excess - copysign(0.5, excess) : 0;
    const double counts[] = {part[0], part[1], rest[0], rest[1]};
    double sum = 0;
    for (size_t i = 0; i < 4; i++) {
        double sign = i == 0 || i == 3 ? 1 : -1;
        double expected = counts[i] - sign * excess;
        double seen = expected + sign * kept;
        sum += seen > 0 && expected > 0 ? 2 * seen * log(seen / expected) : 0;
    }
    return sum;
}

/* The logarithm of the ratio of ratios, and its variance within the runs. */
static struct amount compare_counts(const struct noise *noise, const struct amount *part,
                                    const struct amount *rest)
{
    double parts[DIFF_SIDES];
    double rests[DIFF_SIDES];
    struct amount result = {0};
    for (int side = 0; side < DIFF_SIDES; side++) {
        double scale = (double)noise->runs[side] / noise->quantum[side];
        /* An amount with a coarser grain than a sample's counts for fewer samples. */
        double coarseness = (part[0].variance + part[1].variance) /
                            (part[0].value * noise->quantum[0] / (double)noise->runs[0] +
                             part[1].value * noise->quantum[1] / (double)noise->runs[1]);
        scale /= fmax(1, coarseness);
        parts[side] = part[side].value * scale;
        rests[side] = rest[side].value * scale;
        result.value += (side ? 1 : -1) * log((parts[side] > 0 ? parts[side] : 0.5) / rests[side]);
        result.variance += 1 / fmax(parts[side], 0.5) + 1 / rests[side];
    }
    double statistic = deviance(parts, rests);
    if (statistic > 1)
        result.variance = square(result.value) / statistic;
    else
        result.variance = fmax(result.variance, square(result.value));
    return result;
}

/* The same for times that were measured, not sampled. One that is absent counts as the least that
 * could be told from nothing. */
static struct amount compare_times(const struct amount *part, const struct amount *rest)
{
    double doubt = part[0].variance + part[1].variance;
    double middle = (part[0].value + part[1].value) / 2;
    struct amount result = {.variance = doubt / square(middle)};
    for (int side = 0; side < DIFF_SIDES; side++) {
        double value = part[side].value > 0 ? part[side].value : fmin(sqrt(doubt), middle) / 2;
        result.value += (side ? 1 : -1) * log(fmax(value, 1) / rest[side].value);
        result.variance += rest[side].variance / square(rest[side].value);
    }
    return result;
}

/* How the logarithm of part / rest varies from run to run, to first order. */
static double spread_of_ratios(const struct noise *noise, const struct amount *part,
                               const struct amount *rest)
{
    double sum = 0;
    for (int side = 0; side < DIFF_SIDES; side++) {
        double part_mean = noise_mean(noise, part, side).value;
        double rest_mean = noise_mean(noise, rest, side).value;
        size_t first = first_run(noise, side);
        for (size_t i = first; part_mean > 0 && i < first + noise->runs[side]; i++)
            sum += square(part[i].value / part_mean - rest[i].value / rest_mean);
    }
    return sum / degrees_of(noise);
}

/* Half of an interval. By Satterthwaite's rule, since only the variance beyond what is known is an
 * estimate, with so many degrees of freedom. */
static double reach(double known, double variance, double degrees, double risk)
{
    degrees = variance > known ? degrees * square(variance / (variance - known)) : INFINITY;
    return quantile(risk, degrees) * sqrt(variance);
}

struct contrast noise_compare_ratios(const struct noise *noise, const struct amount *part,
                                     const struct amount *rest, double risk)
{
    struct contrast contrast = {NAN, NAN, NAN, 0, false};
    const struct amount parts[] = {noise_mean(noise, part, 0), noise_mean(noise, part, 1)};
    const struct amount rests[] = {noise_mean(noise, rest, 0), noise_mean(noise, rest, 1)};
    /* A rest that was found by subtraction may keep a trace of rounding. */
    if (!(parts[0].value + parts[1].value > 0 && rests[0].value >= 1 && rests[1].value >= 1))
        return contrast;
    struct amount ratio =
        noise->quantum[0] > 0 ? compare_counts(noise, parts, rests) : compare_times(parts, rests);
    double known = ratio.variance + across_sides(noise, square(noise->wander));
    double variance = known + noise->excess * ratio.variance;
    double half = reach(known, variance, noise->excess_degrees, risk);
    half = fmax(half, reach(known, known + noise->scatter, noise->scatter_degrees, risk));
    variance = fmax(variance, known + noise->scatter);
    if (degrees_of(noise) > 0) {
        double seen = across_sides(noise, spread_of_ratios(noise, part, rest));
        half = seen > variance ? fmax(half, reach(known, seen, degrees_of(noise), risk)) : half;
        variance = fmax(variance, seen);
    }
    contrast.score = ratio.value / sqrt(variance);
    contrast.is_beyond_noise = fabs(ratio.value) > half;
    if (parts[DIFF_BASE].value > 0) {
        bool is_gone = parts[DIFF_NEW].value == 0;
        contrast.change = is_gone ? -1 : expm1(ratio.value);
        contrast.low = is_gone ? -1 : expm1(ratio.value - half);
        contrast.high = expm1(ratio.value + half);
    }
    return contrast;
}

struct contrast noise_compare_means(const struct noise *noise, const struct amount *amounts,
                                    double risk)
{
    const struct amount means[] = {noise_mean(noise, amounts, 0), noise_mean(noise, amounts, 1)};
    double difference = means[DIFF_NEW].value - means[DIFF_BASE].value;
    double middle = (fabs(means[0].value) + fabs(means[1].value)) / 2;
    double variance =
        means[0].variance + means[1].variance + across_sides(noise, square(noise->wander * middle));
    double half = quantile(risk, INFINITY) * sqrt(variance);
    if (degrees_of(noise) > 0) {
        double sum = 0;
        for (size_t i = 0; i < noise->runs[0] + noise->runs[1]; i++)
            sum += square(amounts[i].value - means[i >= noise->runs[DIFF_BASE]].value);
        double seen = across_sides(noise, sum / degrees_of(noise));
        half = fmax(half, quantile(risk, degrees_of(noise)) * sqrt(seen));
        variance = fmax(variance, seen);
    }
    double base = means[DIFF_BASE].value != 0 ? fabs(means[DIFF_BASE].value) : NAN;
    return (struct contrast){
        difference / base, (difference - half) / base, (difference + half) / base,
        variance > 0 ? difference / sqrt(variance) : 0, fabs(difference) > half};
}
