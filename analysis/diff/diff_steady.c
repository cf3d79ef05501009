/* The steady rows are found by setting aside the clearest change until none is left. */
#include "diff/diff_steady.h"

#include <math.h>

#define MOST_SET_ASIDE 64
/* Smaller rows hardly move the rest, so the search for the steady ones passes them by. */
#define LEAST_SET_ASIDE 0.001
#define NEAR_TIE 0.75
#define NEARLY_ALL 0.9
/* The usual change in a machine's pace, as a logarithm. */
#define USUAL_PACE 0.03

/* [unsampled] tells of the recording, and not of the program. */
bool diff_can_judge(const struct diff *diff, const struct diff_row *row)
{
    for (size_t run = 0; run < diff->runs.count; run++) {
        if (isnan(row->amounts[run].value + row->amounts[run].variance))
            return false;
    }
    return row->kind != DIFF_FUNCTION || row->scope || strcmp(row->name, "[unsampled]") != 0;
}

bool diff_can_judge_share(const struct diff *diff, const struct diff_row *row)
{
    return diff_can_judge(diff, row) && !diff_row_is_waiting(diff, row);
}

static double time_of(const struct diff *diff, const struct diff_row *row)
{
    return row->values[DIFF_BASE] * (double)diff->run_counts[DIFF_BASE] +
           row->values[DIFF_NEW] * (double)diff->run_counts[DIFF_NEW];
}

/* Start-up code and the kernel are all that lies outside main, and they are no yardstick. */
static bool calls_nearly_all(const struct family *family, const struct diff_row *row)
{
    return family->totals && fmin(row->shares[DIFF_BASE], row->shares[DIFF_NEW]) > NEARLY_ALL;
}

/* A caller counts for less as less is left to measure it against. */
static double size_of(const struct family *family, const struct diff_row *row)
{
    double time = time_of(family->diff, row);
    double share = (row->shares[DIFF_BASE] + row->shares[DIFF_NEW]) / 2;
    return family->totals ? time * fmax(1 - share, LEAST_SET_ASIDE) : time;
}

double family_weight_of(const struct family *family, const struct diff_row *row)
{
    return family->time > 0 ? size_of(family, row) / family->time : 0;
}

static void add_amounts(const struct family *family, struct amount *sums,
                        const struct amount *amounts, double sign)
{
    for (size_t run = 0; run < family->diff->runs.count; run++) {
        sums[run].value += sign * amounts[run].value;
        sums[run].variance = fmax(0, sums[run].variance + sign * amounts[run].variance);
    }
}

/* What a steady row adds to the steady time. */
static const struct amount *steady_part(const struct family *family, const struct diff_row *row)
{
    return family->totals ? diff_totals_of(family->totals, row) : row->amounts;
}

static void set_aside(struct family *family, struct diff_row *row)
{
    row->is_steady = false;
    if (family->totals)
        diff_totals_sum(family->totals, family->steady);
    else
        add_amounts(family, family->steady, row->amounts, -1);
}

/* Leaves what it was measured against in `rest`. */
static struct contrast compare_to_rest(struct family *family, const struct diff_row *row,
                                       const struct amount *amounts)
{
    memcpy(family->rest, family->steady, family->diff->runs.count * sizeof *family->rest);
    if (row->is_steady)
        add_amounts(family, family->rest, steady_part(family, row), -1);
    return noise_compare_ratios(&family->noise, amounts, family->rest,
                                family->risk * family_weight_of(family, row));
}

/* Shares cannot tell one row that grew from all the others shrinking. Of the two, the likelier is
 * that which leaves the rest at its old pace: this is a log likelihood with a Student prior. */
static double likelihood(const struct family *family, double score)
{
    double pace = log(noise_mean(&family->noise, family->rest, DIFF_NEW).value /
                      noise_mean(&family->noise, family->rest, DIFF_BASE).value);
    return score * score / 2 - 2 * log1p(pace * pace / (USUAL_PACE * USUAL_PACE));
}

static struct contrast compare_candidate(struct family *family, const struct diff_row *row)
{
    if (!row->is_steady || family_weight_of(family, row) < LEAST_SET_ASIDE ||
        calls_nearly_all(family, row))
        return (struct contrast){0};
    return compare_to_rest(family, row, steady_part(family, row));
}

/* False once the steady rows hold no change. The pace only decides between near ties, since a
 * machine's can change by as much as a program's. */
static bool set_one_aside(struct family *family)
{
    double top = 0;
    for (size_t i = 0; i < family->count; i++) {
        struct contrast contrast = compare_candidate(family, family->rows[i]);
        top = contrast.is_beyond_noise ? fmax(top, fabs(contrast.score)) : top;
    }
    struct diff_row *clearest = NULL;
    double best = -INFINITY;
    for (size_t i = 0; top > 0 && i < family->count; i++) {
        double score = fabs(compare_candidate(family, family->rows[i]).score);
        if (score >= NEAR_TIE * top && likelihood(family, score) > best) {
            best = likelihood(family, score);
            clearest = family->rows[i];
        }
    }
    if (!clearest)
        return false;
    set_aside(family, clearest);
    return true;
}

/* The relative variance of a sum over all runs, less one row's part if `row` is not NULL. */
static double blur_of(const struct family *family, const struct diff_row *row)
{
    struct amount sum = {0};
    for (size_t run = 0; run < family->diff->runs.count; run++) {
        struct amount part = row ? steady_part(family, row)[run] : (struct amount){0};
        sum.value += family->steady[run].value - part.value;
        sum.variance += family->steady[run].variance - part.variance;
    }
    return sum.variance / (sum.value * sum.value);
}

/* A row that makes most of the rest's noise, as a kernel with one stall does, is a poor yardstick.
 * Two at least stay, to be measured against each other. */
static void set_blurred_aside(struct family *family, size_t steady_count)
{
    for (size_t i = 0; i < family->count && steady_count > 2; i++) {
        struct diff_row *row = family->rows[i];
        if (row->is_steady && row->shares[DIFF_BASE] + row->shares[DIFF_NEW] < 1 &&
            blur_of(family, row) < blur_of(family, NULL) / 2) {
            set_aside(family, row);
            steady_count--;
        }
    }
}

size_t family_find_steady(struct family *family)
{
    size_t steady_count = 0;
    memset(family->steady, 0, family->diff->runs.count * sizeof *family->steady);
    for (size_t i = 0; i < family->count; i++) {
        struct diff_row *row = family->rows[i];
        row->is_steady = diff_can_judge_share(family->diff, row);
        family->time += diff_can_judge(family->diff, row) ? size_of(family, row) : 0;
        if (row->is_steady) {
            add_amounts(family, family->steady, row->amounts, 1);
            steady_count++;
        }
    }
    if (family->totals)
        diff_totals_sum(family->totals, family->steady);
    set_blurred_aside(family, steady_count);
    size_t aside = 0;
    while (aside < MOST_SET_ASIDE && set_one_aside(family))
        aside++;
    return aside;
}

bool family_can_compare(const struct family *family, const struct diff_row *row)
{
    return diff_can_judge_share(family->diff, row) && time_of(family->diff, row) != 0 &&
           !calls_nearly_all(family, row);
}

struct contrast family_compare(struct family *family, const struct diff_row *row)
{
    return compare_to_rest(family, row, row->amounts);
}
