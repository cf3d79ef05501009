/* Records of <skopa/metrics.h> for a fixture. Link test_fixture. */
#ifndef SLICE_FIXTURE_H
#define SLICE_FIXTURE_H

#include "fixture.h"

#include <skopa/metrics.h>

/* `members` are names, apart by spaces. A round is declared to last 40 ms. */
void fixture_group(struct fixture *fixture, const char *core, uint64_t id, const char *members);

void fixture_refusal(struct fixture *fixture, const char *core, const char *name,
                     const char *reason);

/* With the unit "%" its range is 0 to 100. Otherwise it has none. */
struct fixture_metric {
    const char *name;
    const char *formula;
    const char *unit;
    const char *section;
    const char *parent;
    const char *description;
    const char *reason;
};

void fixture_metric(struct fixture *fixture, const char *core, struct fixture_metric metric);

#define FIXTURE_SLICE (10 * MILLISECOND)

/* The `turn`th FIXTURE_SLICE of the run, in which one thread ran. The first three counts are given;
 * a group that `is_off` has none. */
struct fixture_slice {
    uint64_t turn;
    uint64_t group;
    uint64_t round;
    uint64_t counts[3];
    uint64_t unselected;
    bool is_off;
};

void fixture_slice(struct fixture *fixture, struct fixture_slice slice);

#endif
