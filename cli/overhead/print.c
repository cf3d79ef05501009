/* The results for people, as a table and a verdict for each program and mode, and for programs, as
 * one table with a row for each measure. */
#include "results.h"

#include "report/view.h"
#include "table/escape.h"
#include "table/number.h"
#include "terminal.h"

#include <math.h>

/* An interval that lies within this of 1 is an answer, though it holds 1. */
#define NEGLIGIBLE 0.01
/* Below this many nanoseconds, what the meters add is more than negligible. */
#define BRIEF 1e8

enum verdict { VERDICT_NONE, VERDICT_MORE, VERDICT_LESS, VERDICT_SAME, VERDICT_NOISE };

#define DESCRIPTION(id, name, unit) {name, unit},
static const struct {
    const char *name;
    const char *unit;
} measures[] = {MEASURES(DESCRIPTION)};

static const char *const headings[MEASURE_COUNT] = {
    [MEASURE_WALL] = "wall time",
    [MEASURE_PROGRAM_WALL] = "  the program's",
    [MEASURE_CPU] = "CPU time",
    [MEASURE_PROGRAM_CPU] = "  the program's",
    [MEASURE_PROFILER_CPU] = "  the profiler's",
    [MEASURE_PEAK] = "peak memory",
    [MEASURE_PROGRAM_PEAK] = "  the program's",
    [MEASURE_PROFILER_PEAK] = "  the profiler's",
    [MEASURE_AFTER_WALL] = "after: wall time",
    [MEASURE_AFTER_CPU] = "after: CPU time",
    [MEASURE_AFTER_PEAK] = "after: peak memory",
    [MEASURE_OUTPUT] = "output",
    [MEASURE_SAMPLES] = "samples",
    [MEASURE_LOST] = "lost records",
};

static enum verdict judge(struct bounded ratio)
{
    if (isnan(ratio.value))
        return VERDICT_NONE;
    if (ratio.low > 1)
        return VERDICT_MORE;
    if (ratio.high < 1)
        return VERDICT_LESS;
    return ratio.low >= 1 - NEGLIGIBLE && ratio.high <= 1 + NEGLIGIBLE ? VERDICT_SAME
                                                                       : VERDICT_NOISE;
}

static const char *verdict_name(struct bounded ratio)
{
    static const char *const names[] = {[VERDICT_MORE] = "more",
                                        [VERDICT_LESS] = "less",
                                        [VERDICT_SAME] = "same",
                                        [VERDICT_NOISE] = "noise"};
    return names[judge(ratio)];
}

static bool is_floor(const struct result *result, size_t measure)
{
    return measure == MEASURE_PROFILER_PEAK && result->profiler_peak_is_floor;
}

static bool write_table(const struct results *results, struct table_sink *sink, skopa_error *error)
{
    static const struct column columns[] = {
        {"program", CELL_TEXT, NULL},      {"mode", CELL_TEXT, NULL},
        {"measure", CELL_TEXT, NULL},      {"runs", CELL_UNSIGNED, NULL},
        {"mean", CELL_REAL, NULL},         {"low", CELL_REAL, NULL},
        {"high", CELL_REAL, NULL},         {"median", CELL_REAL, NULL},
        {"against", CELL_TEXT, NULL},      {"pairs", CELL_UNSIGNED, NULL},
        {"ratio", CELL_REAL, NULL},        {"ratio_low", CELL_REAL, NULL},
        {"ratio_high", CELL_REAL, NULL},   {"verdict", CELL_TEXT, NULL},
        {"is_floor", CELL_UNSIGNED, NULL}, {"failures", CELL_UNSIGNED, NULL}};
    static const struct table table = TABLE("overhead", columns);
    bool good = sink->begin(sink, &table, error);
    for (size_t i = 0; good && i < results->count * MEASURE_COUNT; i++) {
        const struct result *result = &results->items[i / MEASURE_COUNT];
        size_t measure = i % MEASURE_COUNT;
        const struct figure *figure = &result->figures[measure];
        const struct cell cells[] = {cell_text(result->program),
                                     cell_text(result->mode),
                                     cell_text(measures[measure].name),
                                     cell_unsigned(figure->runs),
                                     cell_real(figure->mean.value),
                                     cell_real(figure->mean.low),
                                     cell_real(figure->mean.high),
                                     cell_real(figure->median),
                                     cell_text(results->choice->against),
                                     cell_unsigned(figure->pairs),
                                     cell_real(figure->ratio.value),
                                     cell_real(figure->ratio.low),
                                     cell_real(figure->ratio.high),
                                     cell_text(verdict_name(figure->ratio)),
                                     cell_unsigned(is_floor(result, measure)),
                                     cell_unsigned(result->failures)};
        good = sink->row(sink, cells, error);
    }
    return good && sink->end(sink, error);
}

/* A mean of one lost record in ten runs must not read as none. */
static void add_amount(skopa_buffer *out, double value, const char *unit)
{
    if (strcmp(unit, "count") != 0)
        table_add_readable(out, cell_real(value), unit);
    else if (value < 10)
        skopa_buffer_printf(out, "%.2g", value);
    else
        number_add_count(out, (uint64_t)llround(value));
}

static void add_ratio(skopa_buffer *out, double ratio)
{
    skopa_buffer_printf(out, ratio < 0.1 ? "%.3g" : ratio < 10 ? "%.3f" : "%.1f", ratio);
}

static bool add_row(struct table_sink *sink, const struct result *result, size_t measure,
                    skopa_error *error)
{
    const struct figure *figure = &result->figures[measure];
    skopa_buffer texts[3] = {0};
    skopa_buffer_add_text(&texts[0], is_floor(result, measure) ? "at least " : "");
    if (figure->runs)
        add_amount(&texts[0], figure->mean.value, measures[measure].unit);
    else
        skopa_buffer_add_text(&texts[0], "missing");
    if (figure->runs && figure->runs < result->runs.count)
        skopa_buffer_printf(&texts[0], " (of %zu)", figure->runs);
    if (!isnan(figure->ratio.value))
        add_ratio(&texts[1], figure->ratio.value);
    if (!isnan(figure->ratio.low)) {
        add_ratio(&texts[2], figure->ratio.low);
        skopa_buffer_add_text(&texts[2], " to ");
        add_ratio(&texts[2], figure->ratio.high);
    }
    const char *verdict = verdict_name(figure->ratio);
    const struct cell cells[] = {
        cell_text(headings[measure]), cell_text(skopa_buffer_text(&texts[0])),
        cell_text(skopa_buffer_text(&texts[1])), cell_text(skopa_buffer_text(&texts[2])),
        cell_text(verdict ? verdict : "")};
    bool good = sink->row(sink, cells, error);
    for (size_t i = 0; i < SKOPA_COUNT_OF(texts); i++)
        skopa_buffer_free(&texts[i]);
    return good;
}

/* With no profiler, the program's part is the whole. A tool's missing counts are shown as such. */
static bool is_worth_a_row(const struct result *result, size_t measure)
{
    const struct figure *figures = result->figures;
    bool has_no_tool = figures[MEASURE_PROGRAM_CPU].runs && !figures[MEASURE_PROFILER_CPU].runs &&
                       figures[MEASURE_CPU].runs;
    switch (measure) {
    case MEASURE_PROGRAM_WALL:
    case MEASURE_PROGRAM_CPU:
    case MEASURE_PROGRAM_PEAK:
        return figures[measure].runs && !has_no_tool;
    case MEASURE_OUTPUT:
        return figures[measure].mean.value > 0 || !has_no_tool;
    case MEASURE_LOST:
        return figures[measure].runs || !has_no_tool;
    default:
        return figures[measure].runs > 0;
    }
}

static bool add_table(struct table_renderer *renderer, const struct result *result,
                      skopa_error *error)
{
    /* The renderer aligns to the right what is not declared as text. */
    static const struct column columns[] = {{"", CELL_TEXT, NULL},
                                            {"mean", CELL_REAL, NULL},
                                            {"ratio", CELL_REAL, NULL},
                                            {"95% interval", CELL_TEXT, NULL},
                                            {"", CELL_TEXT, NULL}};
    static const struct table table = TABLE("overhead", columns);
    struct table_sink *sink = &renderer->sink;
    renderer->hides_headings = result->figures[MEASURE_WALL].pairs == 0;
    bool good = sink->begin(sink, &table, error);
    for (size_t measure = 0; good && measure < MEASURE_COUNT; measure++)
        good = !is_worth_a_row(result, measure) || add_row(sink, result, measure, error);
    return good && sink->end(sink, error);
}

static void add_change(skopa_buffer *out, double ratio)
{
    double percent = fabs(ratio - 1) * 100;
    skopa_buffer_printf(out, percent < 1 ? "%.2f%%" : percent < 100 ? "%.1f%%" : "%.0f%%", percent);
}

static void add_noise(skopa_buffer *out, const struct figure *figure, const char *subject)
{
    skopa_buffer_printf(out, "The noise hides the answer: %s takes between ", subject);
    add_change(out, figure->ratio.low);
    skopa_buffer_add_text(out, " less and ");
    add_change(out, figure->ratio.high);
    skopa_buffer_add_text(out, " more time. Four times the rounds would about halve that range.\n");
}

/* It speaks of the program's own wall time where that is known. */
static void add_verdict(skopa_buffer *out, const struct result *result)
{
    bool is_split = result->figures[MEASURE_PROGRAM_WALL].pairs > 0;
    const struct figure *figure = &result->figures[is_split ? MEASURE_PROGRAM_WALL : MEASURE_WALL];
    const char *subject = is_split ? "the program" : "the whole run";
    enum verdict verdict = judge(figure->ratio);
    if (verdict == VERDICT_NONE)
        return;
    skopa_buffer_add_text(out, "  => ");
    if (figure->pairs < 2) {
        skopa_buffer_add_text(out, "One round cannot tell a difference from noise.\n");
    } else if (verdict == VERDICT_NOISE) {
        add_noise(out, figure, subject);
    } else if (verdict == VERDICT_SAME) {
        skopa_buffer_printf(out, "T%s takes the same time, to within 1%%.\n", subject + 1);
    } else {
        bool is_more = verdict == VERDICT_MORE;
        skopa_buffer_printf(out, "T%s takes between ", subject + 1);
        add_change(out, is_more ? figure->ratio.low : figure->ratio.high);
        skopa_buffer_add_text(out, " and ");
        add_change(out, is_more ? figure->ratio.high : figure->ratio.low);
        skopa_buffer_printf(out, " %s time.\n", verdict_name(figure->ratio));
    }
}

static const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}

static void add_heading(skopa_buffer *out, const struct result *result, const char *against)
{
    size_t pairs = result->figures[MEASURE_WALL].pairs;
    escape_terminal(out, result->program);
    skopa_buffer_add_text(out, ", ");
    escape_terminal(out, result->mode);
    skopa_buffer_printf(out, ": %zu run%s", result->runs.count, plural(result->runs.count));
    if (!result->is_base && result->runs.count) {
        skopa_buffer_add_text(out, ", ");
        if (pairs != result->runs.count)
            skopa_buffer_printf(out, "%zu of them ", pairs);
        skopa_buffer_add_text(out, "against ");
        escape_terminal(out, against);
    }
    skopa_buffer_add_char(out, '\n');
}

static void add_notes(skopa_buffer *out, const struct result *result)
{
    const struct figure *figures = result->figures;
    if (figures[MEASURE_PROFILER_CPU].runs && figures[MEASURE_PROGRAM_WALL].mean.value < BRIEF)
        skopa_buffer_add_text(out,
                              "note: the program is so brief that telling it from the profiler "
                              "shows in these figures. For exact totals set `split: false`.\n");
    if (result->failures) {
        skopa_buffer_printf(out, "note: left out %zu failed run%s. In the last, ", result->failures,
                            plural(result->failures));
        escape_terminal(out, result->last_failure);
        skopa_buffer_add_text(out, ".\n");
    }
    if (result->outdated)
        skopa_buffer_printf(out,
                            "note: left out %zu earlier run%s, since the program, the mode, the "
                            "host or skopa has changed.\n",
                            result->outdated, plural(result->outdated));
}

static bool write_text(const struct results *results, struct table_renderer *renderer,
                       skopa_error *error)
{
    for (size_t i = 0; i < results->count; i++) {
        const struct result *result = &results->items[i];
        skopa_buffer_add_text(renderer->out, i ? "\n" : "");
        add_heading(renderer->out, result, results->choice->against);
        if (result->runs.count && !add_table(renderer, result, error))
            return false;
        add_verdict(renderer->out, result);
        add_notes(renderer->out, result);
    }
    return true;
}

bool results_print(const struct results *results, enum table_format format, skopa_error *error)
{
    const struct terminal terminal = terminal_of(stdout);
    skopa_buffer text = {0};
    struct table_renderer renderer = table_renderer_make(format, &text);
    renderer.indent = VIEW_INDENT;
    bool is_text = format == TABLE_TEXT;
    bool good = is_text ? write_text(results, &renderer, error)
                        : write_table(results, &renderer.sink, error);
    (is_text ? terminal_lay_out : terminal_defuse)(&terminal, &text);
    good = good && (!text.failed || skopa_fail_memory(error));
    if (good)
        fputs(skopa_buffer_text(&text), stdout);
    table_renderer_free(&renderer);
    skopa_buffer_free(&text);
    return good;
}
