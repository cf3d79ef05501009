/* Means and ratios of repeated measurements, with 95% intervals. Pure. docs/performance/overhead.md
 * has the method. */
#ifndef ANALYSIS_PAIRED_H
#define ANALYSIS_PAIRED_H

#include <stddef.h>

/* The bounds are NaN for one measurement, and all three for none. */
struct bounded {
    double value;
    double low;
    double high;
};

/* For amounts that cannot be negative. */
struct bounded paired_mean(const double *values, size_t count);

/* The mean of `values` over that of `bases`, where the two at one index were taken together. NaN if
 * either mean is 0. */
struct bounded paired_ratio(const double *values, const double *bases, size_t count);

#endif
