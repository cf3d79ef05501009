/* When one function grows, the share of every other falls. So a row is not measured against the
 * whole run, but against the rows of its kind that stayed steady. */
#ifndef ANALYSIS_DIFF_STEADY_H
#define ANALYSIS_DIFF_STEADY_H

#include "diff/diff_totals.h"

/* The rows of one kind. */
struct family {
    const struct diff *diff;
    struct diff_row **rows;
    size_t count;
    struct noise noise;
    double risk;           /* for each of its tests */
    double time;           /* of all its known rows, in all runs */
    struct amount *steady; /* these two are by run */
    struct amount *rest;
    struct diff_totals *totals; /* NULL unless the rows are functions with their callees */
};

/* Whether every run knows the row's amount; and whether its share means anything too. */
bool diff_can_judge(const struct diff *diff, const struct diff_row *row);
bool diff_can_judge_share(const struct diff *diff, const struct diff_row *row);

/* Sets each row's `is_steady`, and the family's `steady` and `time`. Returns how many rows it set
 * aside for having changed. The functions below come after it. */
size_t family_find_steady(struct family *family);

/* The row's part of the family's risk. */
double family_weight_of(const struct family *family, const struct diff_row *row);
/* How a row changed against the steady rows but itself. */
bool family_can_compare(const struct family *family, const struct diff_row *row);
struct contrast family_compare(struct family *family, const struct diff_row *row);

#endif
