/* A value with its 95% interval, and how it follows from a formula and the estimates of its events.
 */
#ifndef ANALYSIS_ESTIMATE_H
#define ANALYSIS_ESTIMATE_H

#include "counters/definitions.h"
#include "table/table.h"

#define ESTIMATE_MAX_REASON 512
#define ESTIMATE_BURSTY_REASON "%s comes in bursts, so the interval may be too narrow"

enum estimate_status { ESTIMATE_EXACT, ESTIMATE_ESTIMATED, ESTIMATE_MISSING };

enum {
    ESTIMATE_BURSTY = 1,       /* a few slices hold so much that the interval may be too narrow */
    ESTIMATE_FEW_SLICES = 2,   /* too few for an interval */
    ESTIMATE_OUT_OF_RANGE = 4, /* the value is not a possible one */
    ESTIMATE_COMBINED = 8,     /* its events were not counted at the same moments */
    ESTIMATE_MIXED = 16,       /* a function's counts hold some of the code around it */
    ESTIMATE_PARTIAL = 32      /* it lacks some ranks or lost chunks, so it has no interval */
};

struct estimate {
    enum estimate_status status;
    unsigned flags;
    double value; /* NaN when missing */
    double low;   /* these two are NaN when there is no interval */
    double high;
    double coverage;                  /* a share; NaN when unknown */
    char reason[ESTIMATE_MAX_REASON]; /* empty when exact, unless it is flagged */
    const char *refused; /* the event that cannot be counted, if that is the reason; or NULL */
};

/* The events of a formula, by the index of their names. Their `low` and `high` are not used. */
struct operands {
    struct estimate events[SKOPA_FORMULA_MAX_NAMES];
    double covariance[SKOPA_FORMULA_MAX_NAMES][SKOPA_FORMULA_MAX_NAMES]; /* of their values */
    double degrees; /* of freedom of the covariance; below 1 there is no interval */
};

struct estimate estimate_missing(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Appends a sentence to the reason, after "; " if there is one. */
void estimate_explain(struct estimate *estimate, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Takes the interval away, for want of slices. */
void estimate_lack_interval(struct estimate *estimate);

/* How many standard errors make half of a 95% interval: Student's t. NaN below 1 degree. */
double estimate_quantile(double degrees);

/* False if the metric was refused or has no good formula; `missing` then says why. */
bool estimate_parse(const struct metric_definition *metric, skopa_formula *formula,
                    struct estimate *missing);

/* How the formula's result changes with each of its values. */
void estimate_gradient(const skopa_formula *formula, const double *values, double *gradient);

/* Missing if an event is, with its reason, or if it divides by zero; exact if all are. Otherwise it
 * has all their flags, and the coverage and reason of the least covered. */
struct estimate estimate_formula(const struct metric_definition *metric,
                                 const skopa_formula *formula, const struct operands *operands);

/* A table of estimates has these columns, after any that say whose they are. */
#define ESTIMATE_COLUMNS(type)                                                                     \
    {"name", CELL_TEXT, NULL}, {"value", type, NULL}, {"unit", CELL_TEXT, NULL},                   \
        {"low", type, NULL}, {"high", type, NULL}, {"coverage", CELL_REAL, "share"},               \
        {"status", CELL_TEXT, NULL}, {"reason", CELL_TEXT, NULL}, {"flags", CELL_TEXT, NULL},      \
    {                                                                                              \
        "core", CELL_TEXT, NULL                                                                    \
    }
#define ESTIMATE_COLUMN_COUNT 10

/* For ESTIMATE_COLUMNS(CELL_REAL). The cells borrow from both arguments. */
void estimate_fill_cells(const struct metric_definition *metric, const struct estimate *estimate,
                         struct cell *cells);

/* "bursty combined", or NULL for none. */
const char *estimate_flag_names(unsigned flags);
const char *estimate_status_name(enum estimate_status status);

#endif
