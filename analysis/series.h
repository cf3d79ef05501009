/* One quantity as it was counted round after round, folded into fixed room.
 *
 * Round r goes to bucket r mod SERIES_BUCKETS. Both foldings are linear, so the residuals of any
 * ratio of series can be formed afterwards, and neither depends on the order of the records. */
#ifndef ANALYSIS_SERIES_H
#define ANALYSIS_SERIES_H

#include "facts.h"

#define SERIES_BUCKETS 128

struct series {
    uint64_t total;
    /* A record that straddles an edge is taken in proportion, though what it counted may all lie on
     * one side. The true total may be so much lower, or higher. */
    uint64_t below;
    uint64_t above;
    double sums[SERIES_BUCKETS];
    /* Each round less the next. A bucket's steps have random signs, so that its square is expected
     * to be the sum of their squares. */
    double steps[SERIES_BUCKETS];
};

/* The interval of a record, and the part of the run that is wanted. */
struct span {
    const struct window *window;
    uint64_t time;
    uint64_t duration;
    uint64_t unselected;
};

/* The selected part, within the window, of an amount that is spread evenly. */
uint64_t span_part(const struct span *span, uint64_t amount);

/* Whether an end of the window falls within it. */
bool span_is_split(const struct span *span);

/* Adds the span's part of `amount`. */
void series_add(struct series *series, uint64_t round, const struct span *span, uint64_t amount);
void series_merge(struct series *series, const struct series *other);

#endif
