/* A judged diff in a sentence: its conclusion, and what came of a limit. */
#include "diff/diff.h"

#include "table/abridge.h"

#include <math.h>

#define NOTABLE_CHANGE 0.1
#define WIDEST_BOUND 100 /* past so many times its own, a bound on a change says nothing */
#define NAME_WIDTH 80

void diff_add_change(skopa_buffer *out, double change)
{
    double percent = fabs(change) < 0.0005 ? 0 : 100 * change;
    skopa_buffer_printf(out, fabs(percent) < 99.95 ? "%+.1f%%" : "%+.0f%%", percent);
}

static void add_finding(skopa_buffer *out, const struct diff_row *row)
{
    double change = 100 * fabs(row->contrast.change);
    if (row->kind != DIFF_TOTAL)
        skopa_buffer_printf(out, "the %s ", diff_kind_name(row->kind));
    abridge_name(out, row->name, NAME_WIDTH);
    if (row->kind == DIFF_FUNCTION && row->scope && row->name[0] == '[') {
        skopa_buffer_add_text(out, " of ");
        abridge_name(out, row->scope, NAME_WIDTH);
    }
    if (row->values[DIFF_BASE] == 0 || row->values[DIFF_NEW] == 0)
        skopa_buffer_add_text(out, row->values[DIFF_BASE] == 0 ? " is new" : " is gone");
    else if (row->is_absolute)
        skopa_buffer_printf(out, " %s by %.1f%%", row->contrast.change > 0 ? "rose" : "fell",
                            change);
    else
        skopa_buffer_printf(out, " %s by %.1f%% against the rest", diff_verdict_name(row->verdict),
                            change);
}

/* Lest "no change" be read as the same speed. Totals are the first rows, and CPU time the surer. */
static void add_unjudged_total(const struct diff *diff, skopa_buffer *out)
{
    for (size_t i = 0; i < diff->rows.count && diff->rows.items[i]->kind == DIFF_TOTAL; i++) {
        const struct diff_row *row = diff->rows.items[i];
        if (row->verdict == DIFF_UNJUDGED && fabs(row->contrast.change) >= NOTABLE_CHANGE &&
            strcmp(row->name, "wall time") != 0) {
            skopa_buffer_add_text(out, " The ");
            add_finding(out, row);
            skopa_buffer_add_text(out, ", which these runs cannot judge.");
            return;
        }
    }
}

/* Rows are in order, so the first change of a kind is its largest. */
void diff_add_conclusion(const struct diff *diff, skopa_buffer *out)
{
    const struct diff_row *firsts[DIFF_KINDS] = {NULL};
    size_t changed = 0;
    size_t judged = 0;
    for (size_t i = 0; i < diff->rows.count; i++) {
        const struct diff_row *row = diff->rows.items[i];
        judged += row->verdict != DIFF_UNJUDGED;
        changed += diff_row_changed(row);
        if (diff_row_changed(row) && !firsts[row->kind])
            firsts[row->kind] = row;
    }
    if (changed == 0) {
        skopa_buffer_add_text(out, judged ? "No change beyond noise."
                                          : "These runs hold nothing that can be judged.");
        add_unjudged_total(diff, out);
        return;
    }
    skopa_buffer_add_text(out, "Beyond noise: ");
    size_t shown = 0;
    for (enum diff_kind kind = 0; kind < DIFF_KINDS; kind++) {
        if (!firsts[kind] || (kind >= DIFF_METRIC && shown > 0))
            continue;
        skopa_buffer_add_text(out, shown++ ? "; " : "");
        add_finding(out, firsts[kind]);
    }
    if (changed > shown)
        skopa_buffer_printf(out, "; and %zu more", changed - shown);
    skopa_buffer_add_char(out, '.');
}

/* The one that matters most of the rows that could fail; or NULL. */
static const struct diff_row *largest_counted(const struct diff *diff)
{
    const struct diff_row *largest = NULL;
    for (size_t i = 0; i < diff->rows.count; i++) {
        const struct diff_row *row = diff->rows.items[i];
        if (diff_row_counts(diff, row) &&
            (!largest || row->values[DIFF_NEW] > largest->values[DIFF_NEW]))
            largest = row;
    }
    return largest;
}

bool diff_check_limit(const struct diff *diff, skopa_error *error)
{
    const struct diff_run *first = diff->runs.items;
    if (isnan(diff->options.fail_above))
        return true;
    for (const struct diff_run *run = first; run < first + diff->runs.count; run++) {
        if (!run->is_complete)
            skopa_fail(error, SKOPA_ERROR_INVALID, "%s is incomplete", run->label);
        else if (!is_same_text(run->exit_status, first->exit_status))
            skopa_fail(error, SKOPA_ERROR_INVALID, "%s and %s ended with different exit statuses",
                       first->label, run->label);
        else if (run->ranks != first->ranks)
            skopa_fail(error, SKOPA_ERROR_INVALID, "%s and %s have different numbers of ranks",
                       first->label, run->label);
        else
            continue;
        return skopa_advise(error, "--fail-above needs runs that all did the same work.");
    }
    if (largest_counted(diff))
        return true;
    skopa_fail(error, SKOPA_ERROR_INVALID, "these runs hold nothing that --fail-above can judge");
    return skopa_advise(error, "It needs functions, kernels or regions on both sides, with a share "
                               "of --min-share or more; or 3 runs a side.");
}

void diff_add_outcome(const struct diff *diff, skopa_buffer *out)
{
    double limit = diff->options.fail_above;
    skopa_error error;
    if (isnan(limit))
        return;
    if (!diff_check_limit(diff, &error)) {
        skopa_buffer_printf(out, "Undecided: %s.", error.what);
        return;
    }
    skopa_buffer_printf(out, "%s --fail-above %g%%", diff->failures ? "Failed" : "Passed",
                        100 * limit);
    for (size_t i = 0, shown = 0; i < diff->rows.count; i++) {
        if (diff->rows.items[i]->fails && shown < 3) {
            skopa_buffer_add_text(out, shown++ ? "; " : ": ");
            add_finding(out, diff->rows.items[i]);
        }
    }
    if (diff->failures > 3)
        skopa_buffer_printf(out, "; and %zu more", diff->failures - 3);
    skopa_buffer_add_char(out, '.');
    const struct diff_row *largest = largest_counted(diff);
    if (!diff->failures && largest && largest->contrast.high > limit) {
        bool is_bounded = largest->contrast.high < WIDEST_BOUND;
        skopa_buffer_printf(out, " But noise may hide %s", is_bounded ? "up to " : "any growth");
        if (is_bounded)
            diff_add_change(out, largest->contrast.high);
        skopa_buffer_add_text(out, " in ");
        abridge_name(out, largest->name, NAME_WIDTH);
        skopa_buffer_add_text(out, "; more or longer runs would tell.");
    }
}
