/* The notes of a diff: what may mislead in comparing these runs. */
#include "diff/diff.h"

#include "table/number.h"

#include <math.h>

#define TAKE_TURNS "Let the sides take turns: base, new, base, new, and so on."
/* Less of the time than this, in one module's unnamed functions, is not worth a note. */
#define NOTABLE_SHARE 0.01
#define NOTABLE_EXCESS 1
#define NOTABLE_SCATTER 0.08

static void note_runs(struct diff *diff)
{
    const struct diff_run *first = diff->runs.items;
    skopa_buffer what = {0};
    bool told_of_hosts = false;
    for (const struct diff_run *run = first; run < first + diff->runs.count; run++) {
        if (!run->is_complete && run->extent) {
            skopa_buffer_printf(&what, "it holds a part of a job: %s", run->extent);
            diff_note(diff, "incomplete", run->label, &what,
                      "To compare the ranks that are whole in every run, name them with --ranks.");
        } else if (!run->is_complete) {
            skopa_buffer_add_text(&what, "its capture is incomplete, so it holds a part of a run");
            diff_note(diff, "incomplete", run->label, &what, "");
        } else if (first->is_complete && !is_same_text(run->exit_status, first->exit_status)) {
            skopa_buffer_printf(&what, "its exit status is %s, and that of %s is %s",
                                run->exit_status ? run->exit_status : "unknown", first->label,
                                first->exit_status ? first->exit_status : "unknown");
            diff_note(diff, "exit_status", run->label, &what, "");
        }
        if (!is_same_text(run->selection, first->selection)) {
            skopa_buffer_printf(&what, "it recorded %s, and %s %s",
                                run->selection ? run->selection : "everything", first->label,
                                first->selection ? first->selection : "everything");
            diff_note(diff, "selection", run->label, &what, "");
        }
        if (run->host && first->host && run->host != first->host && !told_of_hosts) {
            skopa_buffer_printf(&what, "it ran on %s, and %s on %s", run->host, first->label,
                                first->host);
            diff_note(diff, "hosts", run->label, &what,
                      "A difference between the machines reads as one in the program.");
            told_of_hosts = true;
        }
    }
}

static void note_ranks(struct diff *diff)
{
    const struct diff_run *first = diff->runs.items;
    const struct diff_run *other = first;
    while (other + 1 < first + diff->runs.count && other->ranks == first->ranks)
        other++;
    skopa_buffer what = {0};
    if (other->ranks != first->ranks) {
        skopa_buffer_printf(&what, "it adds up %s, against %s in %s",
                            other->extent ? other->extent : "one run",
                            first->extent ? first->extent : "one run", first->label);
        diff_note(diff, "ranks", other->label, &what,
                  "Times are sums over the ranks, so work that scales perfectly keeps its time.");
    }
    if (skopa_map_count(&diff->waiting) > 0) {
        skopa_buffer_add_text(&what,
                              "the shares of MPI calls and of [kernel] are not judged, since "
                              "ranks wait there for each other");
        diff_note(diff, "mpi", NULL, &what,
                  "To see whom they wait for: skopa report JOB --view ranks");
    }
}

/* Whether all of that side's runs began before any of the other's. */
static bool ran_first(const struct diff *diff, int side)
{
    uint64_t last = 0;
    uint64_t next = UINT64_MAX;
    for (size_t i = 0; i < diff->runs.count; i++) {
        uint64_t start = diff->runs.items[i].start_unix_ns;
        if (diff_side_of(diff, i) == side)
            last = start > last ? start : last;
        else
            next = start < next ? start : next;
    }
    return last < next;
}

static void note_design(struct diff *diff)
{
    skopa_buffer what = {0};
    if (diff->noise.excess >= NOTABLE_EXCESS || sqrt(diff->noise.scatter) >= NOTABLE_SCATTER) {
        skopa_buffer_add_text(
            &what,
            "many functions moved by more than sampling explains, so the intervals are wider");
        diff_note(diff, "unsteady", NULL, &what,
                  "Either the machine was busy or much has changed; more runs a side tell which.");
    }
    if (!diff_judges_time(diff)) {
        skopa_buffer_printf(&what,
                            "with fewer than %d runs a side only shares are judged, so a slowdown "
                            "of everything alike gets no verdict",
                            DIFF_RUNS_FOR_TIME);
        diff_note(diff, "few_runs", NULL, &what,
                  "For absolute time: skopa diff old1 old2 old3 --vs new1 new2 new3");
    } else if (ran_first(diff, DIFF_BASE) || ran_first(diff, DIFF_NEW)) {
        skopa_buffer_add_text(&what, "one side's runs all came before the other's, so a drift in "
                                     "the machine's speed reads as slower or faster");
        diff_note(diff, "not_interleaved", NULL, &what, TAKE_TURNS);
    }
}

/* Too few runs cannot show that one row's time varies more than the others' does. */
static void note_unconfirmed(struct diff *diff)
{
    bool has_verdict = false;
    for (size_t i = 0; i < diff->rows.count; i++)
        has_verdict |= diff_row_changed(diff->rows.items[i]);
    if (!has_verdict || diff_judges_time(diff))
        return;
    skopa_buffer what = {0};
    skopa_buffer_add_text(&what,
                          "so few runs cannot show how much each row varies by itself, and on "
                          "a busy machine a verdict may be a false alarm");
    diff_note(diff, "unconfirmed", NULL, &what,
              "Before you act on it, record three runs a side. " TAKE_TURNS);
}

static void note_kind(struct diff *diff, enum diff_kind kind, const char *plural)
{
    const struct diff_run *with = NULL;
    const struct diff_run *without = NULL;
    for (size_t i = diff->runs.count; i-- > 0;)
        *(diff->runs.items[i].has[kind] ? &with : &without) = &diff->runs.items[i];
    skopa_buffer what = {0};
    if (with && without) {
        skopa_buffer_printf(&what, "it recorded no %s, and %s did, so they are not judged", plural,
                            with->label);
        diff_note(diff, "not_recorded", without->label, &what,
                  "Record all runs with the same config.");
    }
    double steady = 0;
    double all = 0;
    for (size_t i = 0; i < diff->rows.count; i++) {
        const struct diff_row *row = diff->rows.items[i];
        if (row->kind == kind && (row->is_steady || diff_row_changed(row))) {
            steady += row->is_steady ? row->values[DIFF_BASE] : 0;
            all += row->values[DIFF_BASE];
        }
    }
    if (steady < all / 4 && !(kind == DIFF_FUNCTION && diff->options.is_by_total)) {
        skopa_buffer_printf(&what, "most of the time is in %s that changed: the rest is ", plural);
        number_add_share(&what, steady / all);
        skopa_buffer_add_text(&what, " of it, and may be what really moved");
        diff_note(diff, "small_rest", NULL, &what, "");
    }
}

static void note_unnamed(struct diff *diff)
{
    skopa_buffer what = {0};
    for (size_t i = 0; i < diff->rows.count; i++) {
        const struct diff_row *row = diff->rows.items[i];
        if (row->kind != DIFF_FUNCTION || !row->scope || strcmp(row->name, DIFF_UNNAMED) != 0 ||
            !(fmax(row->shares[DIFF_BASE], row->shares[DIFF_NEW]) >= NOTABLE_SHARE))
            continue;
        skopa_buffer_printf(&what,
                            "the functions of %s that have no name count as one, " DIFF_UNNAMED
                            ", since their addresses may differ between its builds",
                            row->scope);
        diff_note(diff, "unnamed", NULL, &what,
                  "Record builds that are not stripped, or set SKOPA_DEBUG_PATH.");
    }
}

bool diff_add_notes(struct diff *diff, skopa_error *error)
{
    note_runs(diff);
    note_ranks(diff);
    note_kind(diff, DIFF_FUNCTION, "functions");
    note_kind(diff, DIFF_KERNEL, "GPU kernels");
    note_kind(diff, DIFF_REGION, "regions");
    note_unnamed(diff);
    note_design(diff);
    note_unconfirmed(diff);
    return !diff->failed || skopa_fail_memory(error);
}
