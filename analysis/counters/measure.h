/* An event's total with its error, in a form that can be combined with other events'. Pure.
 * docs/collectors/multiplexing.md has the method. */
#ifndef ANALYSIS_MEASURE_H
#define ANALYSIS_MEASURE_H

#include "counters/estimate.h"
#include "series.h"

struct measure {
    struct estimate estimate; /* without an interval, and its flags not yet explained */
    uint64_t count;           /* its value, to the last digit */
    uint64_t least;           /* what was surely seen */
    /* The sum of the products of two measures' errors is their covariance. */
    double errors[SERIES_BUCKETS];
    double least_variance; /* that of counting alone */
    double degrees;        /* of freedom: 0 for too few rounds, infinite with nothing to estimate */
    uint64_t below;        /* as in a series */
    uint64_t above;
    uint64_t unseen; /* what lost slices may have held, which is the same share of every event */
};

/* Makes it missing. */
void measure_refuse(struct measure *measure, struct estimate why);

/* The total of an event that was counted all the time. */
void measure_take(struct measure *measure, const struct series *counts);

/* Scales `counts` up to `whole`, of which `base` is the part that passed while they were counted.
 * `base` is not 0, and `coverage` is its share of the time. */
void measure_scale(struct measure *measure, const struct series *counts, const struct series *base,
                   const struct measure *whole, double coverage);

/* Adds another rank's total. Neither is missing. */
void measure_add(struct measure *measure, const struct measure *other);

/* With the doubts at the edges and about losses, each taken as half of an interval. */
double measure_covariance(const struct measure *measure, const struct measure *other);

/* That of the scaling alone. */
double measure_variance(const struct measure *measure);

/* At most `degrees`, and fewer when a few rounds make most of the error. */
double measure_degrees(const double *errors, double degrees);

#endif
