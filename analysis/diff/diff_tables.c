/* A judged diff as tables. */
#include "diff/diff.h"

#include <math.h>

const char *diff_kind_name(enum diff_kind kind)
{
    static const char *const names[DIFF_KINDS] = {"total",  "function", "kernel", "copy",
                                                  "region", "metric",   "counter"};
    return names[kind];
}

const char *diff_verdict_name(enum diff_verdict verdict)
{
    static const char *const names[] = {
        [DIFF_UNJUDGED] = "unjudged", [DIFF_NOISE] = "noise",   [DIFF_REFERENCE] = "reference",
        [DIFF_GREW] = "grew",         [DIFF_SHRANK] = "shrank", [DIFF_SLOWER] = "slower",
        [DIFF_FASTER] = "faster",     [DIFF_HIGHER] = "higher", [DIFF_LOWER] = "lower"};
    return names[verdict];
}

bool diff_write_runs(const struct diff *diff, struct table_sink *sink, skopa_error *error)
{
    static const struct column columns[] = {{"side", CELL_TEXT, NULL},
                                            {"run", CELL_TEXT, NULL},
                                            {"command", CELL_TEXT, NULL},
                                            {"host", CELL_TEXT, NULL},
                                            {"exit_status", CELL_UNSIGNED, NULL},
                                            {"complete", CELL_UNSIGNED, NULL},
                                            {"samples", CELL_UNSIGNED, "count"},
                                            {"ranks", CELL_UNSIGNED, "count"}};
    static const struct table table = TABLE("runs", columns);
    bool good = sink->begin(sink, &table, error);
    for (size_t i = 0; good && i < diff->runs.count; i++) {
        const struct diff_run *run = &diff->runs.items[i];
        const struct cell cells[] = {cell_text(diff_side_of(diff, i) ? "new" : "base"),
                                     cell_text(run->label),
                                     cell_text(run->command),
                                     cell_text(run->host),
                                     facts_number_cell(run->exit_status),
                                     cell_unsigned(run->is_complete),
                                     cell_unsigned(run->samples.count),
                                     cell_if(run->extent != NULL, cell_unsigned(run->ranks))};
        good = sink->row(sink, cells, error);
    }
    return good && sink->end(sink, error);
}

static bool write_change(const struct diff_row *row, struct table_sink *sink, skopa_error *error)
{
    const struct cell cells[] = {cell_text(diff_kind_name(row->kind)),
                                 cell_text(row->name),
                                 cell_text(row->scope),
                                 cell_text(diff_verdict_name(row->verdict)),
                                 cell_real(row->contrast.change),
                                 cell_real(row->contrast.low),
                                 cell_real(row->contrast.high),
                                 cell_text(row->is_absolute ? "absolute" : "relative"),
                                 cell_real(row->shares[DIFF_BASE]),
                                 cell_real(row->shares[DIFF_NEW]),
                                 cell_real(row->values[DIFF_BASE]),
                                 cell_real(row->values[DIFF_NEW]),
                                 cell_unless_empty(row->unit),
                                 cell_real(row->calls[DIFF_BASE]),
                                 cell_real(row->calls[DIFF_NEW]),
                                 cell_unsigned(row->fails)};
    return sink->row(sink, cells, error);
}

bool diff_write_changes(const struct diff *diff, size_t limit, struct table_sink *sink,
                        skopa_error *error)
{
    static const struct column columns[] = {
        {"kind", CELL_TEXT, NULL},          {"name", CELL_TEXT, NULL},
        {"scope", CELL_TEXT, NULL},         {"verdict", CELL_TEXT, NULL},
        {"change", CELL_REAL, NULL},        {"low", CELL_REAL, NULL},
        {"high", CELL_REAL, NULL},          {"basis", CELL_TEXT, NULL},
        {"base_share", CELL_REAL, "share"}, {"new_share", CELL_REAL, "share"},
        {"base_value", CELL_REAL, NULL},    {"new_value", CELL_REAL, NULL},
        {"unit", CELL_TEXT, NULL},          {"base_calls", CELL_REAL, "count"},
        {"new_calls", CELL_REAL, "count"},  {"fails", CELL_UNSIGNED, NULL}};
    static const struct table table = TABLE("changes", columns);
    size_t counts[DIFF_KINDS] = {0};
    bool good = sink->begin(sink, &table, error);
    for (size_t i = 0; good && i < diff->rows.count; i++) {
        const struct diff_row *row = diff->rows.items[i];
        good = (counts[row->kind]++ >= limit && !row->fails) || write_change(row, sink, error);
    }
    return good && sink->end(sink, error);
}

bool diff_write_notes(const struct diff *diff, struct table_sink *sink, skopa_error *error)
{
    static const struct column columns[] = {{"kind", CELL_TEXT, NULL},
                                            {"run", CELL_TEXT, NULL},
                                            {"what", CELL_TEXT, NULL},
                                            {"remedy", CELL_TEXT, NULL}};
    static const struct table table = TABLE("notes", columns);
    bool good = sink->begin(sink, &table, error);
    for (size_t i = 0; good && i < diff->notes.count; i++) {
        const struct diff_note *note = &diff->notes.items[i];
        const struct cell cells[] = {cell_text(note->kind), cell_text(note->run),
                                     cell_text(note->what), cell_unless_empty(note->remedy)};
        good = sink->row(sink, cells, error);
    }
    return good && sink->end(sink, error);
}

bool diff_write_summary(const struct diff *diff, struct table_sink *sink, skopa_error *error)
{
    static const struct column columns[] = {
        {"conclusion", CELL_TEXT, NULL},   {"confidence", CELL_REAL, "share"},
        {"outcome", CELL_TEXT, NULL},      {"fail_above", CELL_REAL, "share"},
        {"min_share", CELL_REAL, "share"}, {"failures", CELL_UNSIGNED, "count"},
        {"function_time", CELL_TEXT, NULL}};
    static const struct table table = TABLE("summary", columns);
    bool has_limit = !isnan(diff->options.fail_above);
    skopa_buffer conclusion = {0};
    skopa_buffer outcome = {0};
    diff_add_conclusion(diff, &conclusion);
    diff_add_outcome(diff, &outcome);
    const struct cell cells[] = {cell_text(skopa_buffer_text(&conclusion)),
                                 cell_real(1 - diff->options.risk),
                                 cell_unless_empty(skopa_buffer_text(&outcome)),
                                 cell_real(diff->options.fail_above),
                                 cell_if(has_limit, cell_real(diff->options.min_share)),
                                 cell_if(has_limit, cell_unsigned(diff->failures)),
                                 cell_text(diff->options.is_by_total ? "total" : "self")};
    bool good = (!(conclusion.failed || outcome.failed) || skopa_fail_memory(error)) &&
                sink->begin(sink, &table, error) && sink->row(sink, cells, error) &&
                sink->end(sink, error);
    skopa_buffer_free(&conclusion);
    skopa_buffer_free(&outcome);
    return good;
}
