/* Student's interval: for a ratio, that of its logarithm to the first order. */
#include "diff/paired.h"

#include "counters/estimate.h"

#include <math.h>

static double mean_of(const double *values, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += values[i];
    return count ? sum / (double)count : NAN;
}

static double half_width(double squares, size_t count)
{
    double degrees = (double)count - 1;
    return count < 2 ? NAN : estimate_quantile(degrees) * sqrt(squares / degrees / (double)count);
}

struct bounded paired_mean(const double *values, size_t count)
{
    double mean = mean_of(values, count);
    double squares = 0;
    for (size_t i = 0; i < count; i++)
        squares += (values[i] - mean) * (values[i] - mean);
    double half = half_width(squares, count);
    return (struct bounded){mean, mean < half ? 0 : mean - half, mean + half};
}

struct bounded paired_ratio(const double *values, const double *bases, size_t count)
{
    double mean = mean_of(values, count);
    double base = mean_of(bases, count);
    if (!(mean > 0 && base > 0))
        return (struct bounded){NAN, NAN, NAN};
    double squares = 0;
    for (size_t i = 0; i < count; i++) {
        /* What slowed both of a pair cancels here. */
        double residual = values[i] / mean - bases[i] / base;
        squares += residual * residual;
    }
    double ratio = mean / base;
    double factor = exp(half_width(squares, count));
    return (struct bounded){ratio, ratio / factor, ratio * factor};
}
