/* What the groups counted in their turns, from counter_slices, and each event's total from that. */
#ifndef ANALYSIS_SLICES_H
#define ANALYSIS_SLICES_H

#include "counters/measure.h"

struct slices {
    struct window window;
    skopa_map groups; /* by id */
};

struct slices slices_make(const skopa_catalog *catalog);
void slices_free(struct slices *slices);

/* False when out of memory. */
bool slices_add(struct slices *slices, const skopa_record *record);

/* One kind of core's part of the slices. */
struct core_slices {
    const struct slices *slices;
    const struct definitions *definitions;
    const char *core;
    /* How long its slices would last together if there were no gaps: 0 for from the first to the
     * last. */
    uint64_t expected_ns;
    uint64_t lost; /* so many slices may be; any other gap is a time in which no task ran */
};

/* Events that are wanted from the same moments. */
struct company {
    size_t count;
    skopa_formula_name names[SKOPA_FORMULA_MAX_NAMES];
};

/* The event that each of its groups begins with, or NULL. */
const char *slices_cycles(const struct core_slices *core);

/* Whether the program ran on other kinds of core alone. */
bool slices_are_elsewhere(const struct core_slices *core);

/* Whether the event is a member of one of the core's groups. */
bool slices_declare(const struct core_slices *core, skopa_formula_name name);

/* Whether a group that ran holds them all. */
bool slices_hold(const struct core_slices *core, const struct company *company);

/* The total of one of the company, going by the groups that hold them all. */
void slices_measure(const struct core_slices *core, const struct company *company,
                    skopa_formula_name name, struct measure *measure);

#endif
