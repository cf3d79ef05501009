/* What the database's current runs come to, for each chosen program and mode. */
#ifndef OVERHEAD_RESULTS_H
#define OVERHEAD_RESULTS_H

#include "choice.h"
#include "diff/paired.h"
#include "ledger.h"

struct figure {
    size_t runs; /* that have the measure */
    struct bounded mean;
    double median;
    size_t pairs;
    struct bounded ratio; /* to the mode that is compared against */
};

struct round_values {
    uint64_t when; /* the batch, and then the round */
    double values[MEASURE_COUNT];
};

struct result {
    const char *program;
    const char *mode;
    bool is_base;
    SKOPA_ARRAY(struct round_values) runs; /* those that were ok */
    size_t failures;
    const char *last_failure;
    size_t outdated; /* runs that are left out, since something has changed */
    bool profiler_peak_is_floor;
    struct figure figures[MEASURE_COUNT];
};

struct results {
    const struct choice *choice;
    struct result *items; /* a SKOPA_ARRAY: by program, and there the base first */
    size_t count;
    size_t capacity;
    struct pool pool;
};

/* Free the results even when this fails. */
bool results_read(struct results *results, struct ledger *ledger, const struct choice *choice,
                  skopa_error *error);
void results_free(struct results *results);

/* To stdout. */
bool results_print(const struct results *results, enum table_format format, skopa_error *error);

#endif
