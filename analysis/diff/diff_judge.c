/* Giving each row its verdict.
 *
 * When one function grows, the share of every other falls. So a row is not measured against the
 * whole run, but against the rows of its kind that stayed steady, which are found by setting aside
 * the clearest change until none is left. The risk of a false verdict is divided among the kinds,
 * and within one by the rows' time, so a thousand rare functions do not blunt the test of a hot
 * one. */
#include "diff/diff_totals.h"

#include <math.h>

#define MOST_SET_ASIDE 64
/* Smaller rows hardly move the rest, so the search for the steady ones passes them by. */
#define LEAST_SET_ASIDE 0.001
#define NEAR_TIE 0.75
#define NEARLY_ALL 0.9
/* The usual change in a machine's pace, as a logarithm. */
#define USUAL_PACE 0.03
/* Where runs show their own spread, the allowance is only a floor beneath it. */
#define LEAST_WANDER 0.01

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

/* [unsampled] tells of the recording, and not of the program. */
static bool can_judge(const struct diff *diff, const struct diff_row *row)
{
    for (size_t run = 0; run < diff->runs.count; run++) {
        if (isnan(row->amounts[run].value + row->amounts[run].variance))
            return false;
    }
    return row->kind != DIFF_FUNCTION || row->scope || strcmp(row->name, "[unsampled]") != 0;
}

static bool can_judge_share(const struct diff *diff, const struct diff_row *row)
{
    return can_judge(diff, row) && !diff_row_is_waiting(diff, row);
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

static double weight_of(const struct family *family, const struct diff_row *row)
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
                                family->risk * weight_of(family, row));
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
    if (!row->is_steady || weight_of(family, row) < LEAST_SET_ASIDE ||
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
        if (family->rows[i]->scope && can_judge_share(family->diff, family->rows[i]))
            witnesses[count++] = family->rows[i]->amounts;
    }
    noise_calibrate(&family->noise, witnesses, count);
}

static void judge_shares(struct family *family)
{
    size_t steady_count = 0;
    memset(family->steady, 0, family->diff->runs.count * sizeof *family->steady);
    for (size_t i = 0; i < family->count; i++) {
        struct diff_row *row = family->rows[i];
        row->is_steady = can_judge_share(family->diff, row);
        family->time += can_judge(family->diff, row) ? size_of(family, row) : 0;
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
    for (size_t i = 0; i < family->count; i++) {
        struct diff_row *row = family->rows[i];
        if (!can_judge_share(family->diff, row) || time_of(family->diff, row) == 0 ||
            calls_nearly_all(family, row))
            continue;
        struct contrast contrast = compare_to_rest(family, row, row->amounts);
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
            row->kind == DIFF_TOTAL ? 1 / (double)family->count : weight_of(family, row);
        if (!can_judge(family->diff, row))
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
        if (can_judge(family->diff, row))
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
    return (one->id > other->id) - (one->id < other->id);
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
