/* Functions' time with all that they call. Those times overlap, so what is steady is not a sum of
 * functions but one of stacks: those that hold no function which was set aside. */
#ifndef ANALYSIS_DIFF_TOTALS_H
#define ANALYSIS_DIFF_TOTALS_H

#include "diff/diff.h"

struct diff_totals {
    const struct diff *diff;
    struct diff_row **rows; /* by the id of a function of the diff's tree */
    struct diff_node *nodes;
    struct amount *amounts; /* by a row's id, and then by run */
};

/* False when out of memory. Free `totals` even then. */
bool diff_totals_begin(struct diff_totals *totals, const struct diff *diff);
void diff_totals_free(struct diff_totals *totals);

/* Adds up the stacks whose functions are all steady: into `steady` by run, and for each row. */
void diff_totals_sum(struct diff_totals *totals, struct amount *steady);

/* By run: the part of that sum which is in or under the row. */
static inline struct amount *diff_totals_of(const struct diff_totals *totals,
                                            const struct diff_row *row)
{
    return &totals->amounts[row->id * totals->diff->runs.count];
}

#endif
