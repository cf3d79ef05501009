/* Giving each row its verdict. The risk of a false one is divided among the kinds, and within one
 * by the rows' time, so a thousand rare functions do not blunt the test of a hot one. */
#include "diff/diff_steady.h"

#include "compare.h"

#include <math.h>

/* Where runs show their own spread, the allowance is only a floor beneath it. */
#define LEAST_WANDER 0.01

static struct noise noise_of(const struct diff *diff, enum diff_kind kind)
{
    static const double wanders[DIFF_KINDS] = {
        [DIFF_FUNCTION] = 0.03, [DIFF_KERNEL] = 0.03, [DIFF_COPY] = 0.1,
        [DIFF_REGION] = 0.04,   [DIFF_METRIC] = 0.03, [DIFF_COUNTER] = LEAST_WANDER};
    struct noise noise = {.runs = {diff->run_counts[0], diff->run_counts[1]},
                          .wander = wanders[kind]};
    double weights[DIFF_SIDES] = {0};
    double counts[DIFF_SIDES] = {0};
    for (size_t run = 0; run < diff->runs.count; run++) {
        weights[diff_side_of(diff, run)] += (double)diff->runs.items[run].samples.weight;
        counts[diff_side_of(diff, run)] += (double)diff->runs.items[run].samples.count;
    }
    for (int side = 0; kind == DIFF_FUNCTION && side < DIFF_SIDES; side++)
        noise.quantum[side] = weights[side] / fmax(1, counts[side]);
    return noise;
}

static void take_means(const struct diff *diff, struct diff_row *row)
{
    double wholes[DIFF_SIDES] = {0};
    row->values[DIFF_BASE] = row->values[DIFF_NEW] = 0;
    for (size_t run = 0; run < diff->runs.count; run++) {
        row->values[diff_side_of(diff, run)] += row->amounts[run].value;
        wholes[diff_side_of(diff, run)] += diff->runs.items[run].wholes[row->kind];
    }
    for (int side = 0; side < DIFF_SIDES; side++) {
        row->shares[side] = wholes[side] > 0 ? row->values[side] / wholes[side] : NAN;
        row->values[side] /= (double)diff->run_counts[side];
        if (row->kind == DIFF_FUNCTION || isnan(row->values[side]))
            row->calls[side] = NAN;
    }
    row->contrast = (struct contrast){NAN, NAN, NAN, 0, false};
}

static void give_verdict(struct diff_row *row, struct contrast contrast, enum diff_verdict more)
{
    row->contrast = contrast;
    if (row->kind != DIFF_METRIC && contrast.low < -1)
        row->contrast.low = -1;
    row->is_absolute = more != DIFF_GREW;
    row->verdict = contrast.is_beyond_noise ? more + (contrast.score < 0) : DIFF_NOISE;
}

/* The rows are still in the order of their size. */
static void calibrate(struct family *family)
{
    const struct amount *witnesses[NOISE_WITNESSES];
    size_t count = 0;
    for (size_t i = 0; i < family->count && count < NOISE_WITNESSES; i++) {
        if (family->rows[i]->scope && diff_can_judge_share(family->diff, family->rows[i]))
            witnesses[count++] = family->rows[i]->amounts;
    }
    noise_calibrate(&family->noise, witnesses, count);
}

static void judge_shares(struct family *family)
{
    size_t aside = family_find_steady(family);
    for (size_t i = 0; i < family->count; i++) {
        struct diff_row *row = family->rows[i];
        if (!family_can_compare(family, row))
            continue;
        struct contrast contrast = family_compare(family, row);
        if (!isnan(contrast.change) || contrast.score != 0)
            give_verdict(row, contrast, DIFF_GREW);
        else if (aside > 0 && row->values[DIFF_BASE] == 0)
            row->verdict = DIFF_GREW;
        else if (aside > 0 && !family->totals)
            row->verdict = DIFF_REFERENCE;
    }
}

/* A verdict on a share stands unless there is one on time, which says more. */
static void judge_times(struct family *family)
{
    struct noise noise = family->noise;
    noise.wander = LEAST_WANDER;
    for (size_t i = 0; i < family->count; i++) {
        struct diff_row *row = family->rows[i];
        double weight =
            row->kind == DIFF_TOTAL ? 1 / (double)family->count : family_weight_of(family, row);
        if (!diff_can_judge(family->diff, row))
            continue;
        struct contrast contrast = noise_compare_means(&noise, row->amounts, family->risk * weight);
        /* The narrower interval tells better what the noise may hide. */
        bool is_better = row->verdict == DIFF_NOISE
                             ? contrast.high - contrast.low < row->contrast.high - row->contrast.low
                             : !diff_row_changed(row);
        if (contrast.is_beyond_noise || is_better)
            give_verdict(row, contrast, DIFF_SLOWER);
    }
}

static void judge_values(const struct family *family)
{
    for (size_t i = 0; i < family->count; i++) {
        struct diff_row *row = family->rows[i];
        double risk = family->diff->options.risk / (double)family->count;
        if (diff_can_judge(family->diff, row))
            give_verdict(row, noise_compare_means(&family->noise, row->amounts, risk), DIFF_HIGHER);
    }
}

static void judge_family(struct family *family, enum diff_kind kind)
{
    bool judges_time = diff_judges_time(family->diff);
    if (kind != DIFF_TOTAL && kind < DIFF_METRIC)
        judge_shares(family);
    if (kind < DIFF_METRIC && judges_time)
        judge_times(family);
    if (kind == DIFF_METRIC || (kind == DIFF_COUNTER && judges_time))
        judge_values(family);
    for (size_t i = 0; i < family->count; i++) {
        struct diff_row *row = family->rows[i];
        if (row->verdict != DIFF_UNJUDGED)
            continue;
        row->is_absolute = true;
        if (row->values[DIFF_BASE] != 0)
            row->contrast.change =
                (row->values[DIFF_NEW] - row->values[DIFF_BASE]) / fabs(row->values[DIFF_BASE]);
    }
}

static void take_totals(struct family *family)
{
    for (size_t i = 0; i < family->count; i++)
        family->rows[i]->is_steady = true;
    diff_totals_sum(family->totals, family->steady);
    for (size_t i = 0; i < family->count; i++) {
        struct diff_row *row = family->rows[i];
        for (size_t run = 0; run < family->diff->runs.count; run++) {
            if (!isnan(row->amounts[run].value))
                row->amounts[run] = diff_totals_of(family->totals, row)[run];
        }
        row->has_callees = true;
        take_means(family->diff, row);
    }
}

static void judge_functions(struct diff *diff, struct family *family)
{
    struct diff_totals totals = {0};
    calibrate(family);
    diff->noise = family->noise;
    diff->failed |= diff->options.is_by_total && !diff_totals_begin(&totals, diff);
    if (diff->options.is_by_total && !diff->failed) {
        family->noise = noise_of_callers(family->noise);
        family->totals = &totals;
        take_totals(family);
    }
    judge_family(family, DIFF_FUNCTION);
    family->totals = NULL;
    diff_totals_free(&totals);
}

static size_t count_tests(const struct diff *diff)
{
    bool has[DIFF_KINDS] = {false};
    for (size_t i = 0; i < diff->rows.count; i++)
        has[diff->rows.items[i]->kind] = true;
    size_t count = 0;
    for (enum diff_kind kind = DIFF_TOTAL; kind < DIFF_METRIC; kind++)
        count += has[kind] ? (size_t)(kind != DIFF_TOTAL) + diff_judges_time(diff) : 0;
    return count ? count : 1;
}

bool diff_row_counts(const struct diff *diff, const struct diff_row *row)
{
    if (row->kind >= DIFF_METRIC || row->verdict == DIFF_UNJUDGED)
        return false;
    return !(fmax(row->shares[DIFF_BASE], row->shares[DIFF_NEW]) < diff->options.min_share);
}

/* What is new has no change to give, and is above any limit. */
static bool fails(const struct diff *diff, const struct diff_row *row)
{
    return !isnan(diff->options.fail_above) && diff_row_counts(diff, row) &&
           (row->verdict == DIFF_GREW || row->verdict == DIFF_SLOWER) &&
           !(row->contrast.change <= diff->options.fail_above);
}

static double importance(const struct diff_row *row)
{
    double size = fmax(0, fmax(row->values[DIFF_BASE], row->values[DIFF_NEW]));
    if (row->kind == DIFF_TOTAL || row->kind >= DIFF_METRIC)
        return 0;
    /* The trunk of the call tree would fill the first rows, and tells least. */
    if (row->has_callees && !diff_row_changed(row))
        return size * (1 - fmax(0, fmax(row->shares[DIFF_BASE], row->shares[DIFF_NEW])));
    if (!diff_row_changed(row) || isnan(row->contrast.change))
        return size;
    return fabs(row->contrast.change) * row->values[DIFF_BASE];
}

static int compare_rows(const void *first, const void *second)
{
    const struct diff_row *one = *(struct diff_row *const *)first;
    const struct diff_row *other = *(struct diff_row *const *)second;
    if (one->kind != other->kind)
        return one->kind < other->kind ? -1 : 1;
    if (one->kind != DIFF_TOTAL && diff_row_changed(one) != diff_row_changed(other))
        return diff_row_changed(one) ? -1 : 1;
    if (importance(one) != importance(other))
        return importance(one) > importance(other) ? -1 : 1;
    return compare_rising(one->id, other->id);
}

bool diff_judge(struct diff *diff, skopa_error *error)
{
    size_t runs = diff->runs.count;
    struct amount *scratch = calloc(2 * runs, sizeof *scratch);
    if (!scratch || !SKOPA_ARRAY_RESIZE(&diff->reference, runs)) {
        free(scratch);
        return skopa_fail_memory(error);
    }
    for (size_t i = 0; i < diff->rows.count; i++)
        take_means(diff, diff->rows.items[i]);
    SKOPA_ARRAY_SORT(&diff->rows, compare_rows);
    double risk = diff->options.risk / (double)count_tests(diff);
    for (size_t first = 0, end = 0; first < diff->rows.count; first = end) {
        enum diff_kind kind = diff->rows.items[first]->kind;
        while (end < diff->rows.count && diff->rows.items[end]->kind == kind)
            end++;
        struct family family = {.diff = diff,
                                .rows = diff->rows.items + first,
                                .count = end - first,
                                .noise = noise_of(diff, kind),
                                .risk = risk,
                                .steady = kind == DIFF_FUNCTION ? diff->reference.items : scratch,
                                .rest = scratch + runs};
        if (kind == DIFF_FUNCTION)
            judge_functions(diff, &family);
        else
            judge_family(&family, kind);
    }
    free(scratch);
    for (size_t i = 0; i < diff->rows.count; i++) {
        diff->rows.items[i]->fails = fails(diff, diff->rows.items[i]);
        diff->failures += diff->rows.items[i]->fails;
    }
    SKOPA_ARRAY_SORT(&diff->rows, compare_rows);
    return !diff->failed || skopa_fail_memory(error);
}
