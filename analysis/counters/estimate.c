/* Errors are carried through a formula to first order: the delta method. */
#include "counters/estimate.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

#define NORMAL_QUANTILE 1.959964
#define GRADIENT_STEP 1e-6
/* A result may miss its range by so much of it through rounding alone. */
#define ROUNDING 1e-9

struct estimate estimate_missing(const char *format, ...)
{
    struct estimate estimate = {ESTIMATE_MISSING, 0, NAN, NAN, NAN, NAN, "", NULL};
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(estimate.reason, sizeof estimate.reason, format, arguments);
    va_end(arguments);
    return estimate;
}

void estimate_explain(struct estimate *estimate, const char *format, ...)
{
    char *reason = estimate->reason;
    size_t used = strlen(reason);
    if (used + sizeof "; " >= ESTIMATE_MAX_REASON)
        return;
    if (used > 0)
        used = (size_t)(stpcpy(reason + used, "; ") - reason);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(reason + used, ESTIMATE_MAX_REASON - used, format, arguments);
    va_end(arguments);
}

void estimate_lack_interval(struct estimate *estimate)
{
    if (!(estimate->flags & ESTIMATE_FEW_SLICES))
        estimate_explain(estimate, "it was counted too few times for an interval");
    estimate->flags |= ESTIMATE_FEW_SLICES;
    estimate->low = estimate->high = NAN;
}

/* From 3 degrees on, the Cornish-Fisher series is within 0.7%. */
double estimate_quantile(double degrees)
{
    static const double first[] = {12.706, 4.303, 3.182};
    if (!(degrees >= 1))
        return NAN;
    if (degrees < 3) {
        size_t below = (size_t)degrees - 1;
        double part = (1 / floor(degrees) - 1 / degrees) * floor(degrees) * (floor(degrees) + 1);
        return first[below] * pow(first[below + 1] / first[below], part);
    }
    return NORMAL_QUANTILE + (2.372272 + (2.822499 + 2.555850 / degrees) / degrees) / degrees;
}

bool estimate_parse(const struct metric_definition *metric, skopa_formula *formula,
                    struct estimate *missing)
{
    skopa_error error;
    if (metric->reason || !metric->formula)
        *missing = estimate_missing("%s", metric->reason ? metric->reason : "it has no formula");
    else if (!skopa_formula_parse(metric->formula, formula, &error))
        *missing = estimate_missing("its formula cannot be read: %s", error.what);
    else
        return true;
    return false;
}

void estimate_gradient(const skopa_formula *formula, const double *values, double *gradient)
{
    double moved[SKOPA_FORMULA_MAX_NAMES];
    memcpy(moved, values, formula->name_count * sizeof *moved);
    for (size_t i = 0; i < formula->name_count; i++) {
        double step = fmax(fabs(values[i]), 1) * GRADIENT_STEP;
        moved[i] = values[i] + step;
        double above = skopa_formula_evaluate(formula, moved);
        moved[i] = values[i] - step;
        gradient[i] = (above - skopa_formula_evaluate(formula, moved)) / (2 * step);
        moved[i] = values[i];
    }
}

/* Names the events of the first divisor that is zero. */
static struct estimate blame_zero(const skopa_formula *formula, const double *values)
{
    struct {
        double value;
        uint32_t names;
    } stack[SKOPA_FORMULA_MAX_STEPS];
    size_t depth = 0;
    uint32_t names = 0;
    for (size_t i = 0; i < formula->step_count && !names; i++) {
        const skopa_formula_step *step = &formula->steps[i];
        if (step->operation == 'n' || step->operation == 'v') {
            stack[depth].value = step->operation == 'n' ? step->number : values[step->name];
            stack[depth++].names = (uint32_t)(step->operation == 'v') << step->name;
        } else if (depth >= 2) {
            depth--;
            names = step->operation == '/' && stack[depth].value == 0 ? stack[depth].names : 0;
            stack[depth - 1].names |= stack[depth].names;
            stack[depth - 1].value =
                skopa_formula_combine(step->operation, stack[depth - 1].value, stack[depth].value);
        }
    }
    if (!names)
        return estimate_missing("its formula divides by zero, or overflows");
    char list[ESTIMATE_MAX_REASON] = "";
    for (size_t i = 0, used = 0; i < formula->name_count && used < sizeof list; i++) {
        if (names >> i & 1)
            used += (size_t)snprintf(list + used, sizeof list - used, "%s%.*s", used ? " and " : "",
                                     (int)formula->names[i].length, formula->names[i].text);
    }
    return estimate_missing("it divides by %s%s, which was zero",
                            names & (names - 1) ? "a term of " : "", list);
}

static bool has_corner(const skopa_formula *formula)
{
    for (size_t i = 0; i < formula->step_count; i++) {
        if (formula->steps[i].operation == '<' || formula->steps[i].operation == '>')
            return true;
    }
    return false;
}

/* min and max may be flat where the values lie, and not a little way off. So each event is taken to
 * the ends of its own interval, with the others following as far as they vary with it. */
static void look_past_corners(struct estimate *result, const skopa_formula *formula,
                              const double *values, const struct operands *operands)
{
    double moved[SKOPA_FORMULA_MAX_NAMES] = {0};
    for (size_t end = 0; end < 2 * formula->name_count; end++) {
        const double *covariance = operands->covariance[end / 2];
        if (covariance[end / 2] <= 0)
            continue;
        double reach = estimate_quantile(operands->degrees) / sqrt(covariance[end / 2]);
        for (size_t i = 0; i < formula->name_count; i++)
            moved[i] = fmax(0, values[i] + (end % 2 ? reach : -reach) * covariance[i]);
        double there = skopa_formula_evaluate(formula, moved);
        result->low = fmin(result->low, there);
        result->high = fmax(result->high, there);
    }
}

static void add_interval(struct estimate *result, const skopa_formula *formula,
                         const double *values, const struct operands *operands)
{
    double gradient[SKOPA_FORMULA_MAX_NAMES];
    double variance = 0;
    estimate_gradient(formula, values, gradient);
    for (size_t i = 0; i < formula->name_count; i++) {
        for (size_t j = 0; j < formula->name_count; j++)
            variance += gradient[i] * gradient[j] * operands->covariance[i][j];
    }
    double half = estimate_quantile(operands->degrees) * sqrt(variance < 0 ? 0 : variance);
    result->low = isfinite(half) ? result->value - half : NAN;
    result->high = isfinite(half) ? result->value + half : NAN;
    if (!(operands->degrees >= 1))
        estimate_lack_interval(result);
    else if (isfinite(half) && has_corner(formula))
        look_past_corners(result, formula, values, operands);
}

/* The truth is within the range, so an interval that reaches into it loses nothing by ending there.
 * The value stays as it came. */
static void check_range(struct estimate *result, const struct metric_definition *metric)
{
    double slack = ROUNDING * fmax(1, fabs(result->value));
    bool is_low = result->value < metric->minimum - slack;
    if (is_low || result->value > metric->maximum + slack) {
        const char *comment = "";
        if (is_low ? result->high >= metric->minimum : result->low <= metric->maximum)
            comment = ", but its interval holds possible values";
        else if (!isnan(result->low))
            comment = ", so an event miscounts or the formula does not suit this program";
        result->flags |= ESTIMATE_OUT_OF_RANGE;
        estimate_explain(result, "it cannot be %s %g%s", is_low ? "below" : "above",
                         is_low ? metric->minimum : metric->maximum, comment);
        return;
    }
    if (result->low < metric->minimum)
        result->low = fmin(metric->minimum, result->value);
    if (result->high > metric->maximum)
        result->high = fmax(metric->maximum, result->value);
}

struct estimate estimate_formula(const struct metric_definition *metric,
                                 const skopa_formula *formula, const struct operands *operands)
{
    struct estimate result = {.status = ESTIMATE_EXACT, .coverage = 1};
    double values[SKOPA_FORMULA_MAX_NAMES] = {0};
    unsigned flags = 0;
    for (size_t i = 0; i < formula->name_count; i++) {
        const struct estimate *event = &operands->events[i];
        if (event->status == ESTIMATE_MISSING)
            return *event;
        if (event->status == ESTIMATE_ESTIMATED &&
            (result.status == ESTIMATE_EXACT || event->coverage < result.coverage))
            result = *event;
        flags |= event->flags;
        values[i] = event->value;
    }
    result.flags = flags;
    result.low = result.high = result.value = skopa_formula_evaluate(formula, values);
    if (!isfinite(result.value)) {
        struct estimate missing = blame_zero(formula, values);
        missing.coverage = result.coverage;
        return missing;
    }
    if (flags & ESTIMATE_PARTIAL)
        result.low = result.high = NAN;
    else if (result.status == ESTIMATE_ESTIMATED)
        add_interval(&result, formula, values, operands);
    check_range(&result, metric);
    return result;
}

const char *estimate_flag_names(unsigned flags)
{
#define EACH(rest) rest, " bursty" rest, " few_slices" rest, " bursty few_slices" rest
#define ALL(rest)                                                                                  \
    EACH(rest), EACH(" out_of_range" rest), EACH(" combined" rest),                                \
        EACH(" out_of_range combined" rest)
    static const char *const names[] = {ALL(""), ALL(" mixed"), ALL(" partial"),
                                        ALL(" mixed partial")};
#undef ALL
#undef EACH
    return flags ? names[flags % (sizeof names / sizeof *names)] + 1 : NULL;
}

const char *estimate_status_name(enum estimate_status status)
{
    static const char *const names[] = {[ESTIMATE_EXACT] = "exact",
                                        [ESTIMATE_ESTIMATED] = "estimated",
                                        [ESTIMATE_MISSING] = "missing"};
    return names[status];
}

void estimate_fill_cells(const struct metric_definition *metric, const struct estimate *estimate,
                         struct cell *cells)
{
    const struct cell filled[ESTIMATE_COLUMN_COUNT] = {
        cell_text(metric->name),
        cell_real(estimate->value),
        cell_text(metric->unit),
        cell_real(estimate->low),
        cell_real(estimate->high),
        cell_real(estimate->coverage),
        cell_text(estimate_status_name(estimate->status)),
        cell_unless_empty(estimate->reason),
        cell_text(estimate_flag_names(estimate->flags)),
        cell_text(metric->core)};
    memcpy(cells, filled, sizeof filled);
}
