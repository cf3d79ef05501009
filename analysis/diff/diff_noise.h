/* Whether an amount differs between two sets of runs by more than noise. Pure. docs/outputs/diff.md
 * has the method. */
#ifndef ANALYSIS_DIFF_NOISE_H
#define ANALYSIS_DIFF_NOISE_H

#include <stdbool.h>
#include <stddef.h>

/* So many runs a side tell how much a time varies. */
#define DIFF_RUNS_FOR_TIME 3

enum { DIFF_BASE, DIFF_NEW, DIFF_SIDES };

/* What one run measured, and the variance that this run alone can tell. */
struct amount {
    double value;
    double variance;
};

/* An array of amounts has one for each run, the base's first. */
struct noise {
    size_t runs[DIFF_SIDES];
    double wander; /* the relative standard deviation that is allowed for between two like runs */
    /* For amounts that are sums of samples, the mean weight of one; else 0. */
    double quantum[DIFF_SIDES];
    /* By what part of itself the variance of sampling is raised, and that figure's degrees of
     * freedom. noise_calibrate sets them. */
    double excess;
    double excess_degrees;
    double excess_wander; /* the same as a part of the usual witness */
    /* The variance that a logarithm of a change has however many samples it rests on, beyond
     * `wander`; and its degrees of freedom. noise_calibrate sets them too. */
    double scatter;
    double scatter_degrees;
};

/* A change and its interval, as parts of the base: 0.2 is 20% more. All three are NaN where the
 * base is nothing. */
struct contrast {
    double change;
    double low;
    double high;
    double score; /* the change in standard errors, with its sign */
    bool is_beyond_noise;
};

#define NOISE_WITNESSES 40

/* A busy machine slows some code more than other. If most of these sampled amounts moved by more
 * than sampling explains, so may any. They are the largest, and at most NOISE_WITNESSES. */
void noise_calibrate(struct noise *noise, const struct amount *const *witnesses, size_t count);

/* The functions under one caller run together, so their excess does not average out. */
struct noise noise_of_callers(struct noise noise);

/* `risk` is the chance of calling noise a change. */

/* How `part` changed against `rest`, which cancels whatever slowed or lengthened a whole run. */
struct contrast noise_compare_ratios(const struct noise *noise, const struct amount *part,
                                     const struct amount *rest, double risk);

struct contrast noise_compare_means(const struct noise *noise, const struct amount *amounts,
                                    double risk);

struct amount noise_mean(const struct noise *noise, const struct amount *amounts, int side);

/* The chance that Student's t is further from 0 than `score`. `degrees` may be infinite. */
double noise_tails(double score, double degrees);

#endif
