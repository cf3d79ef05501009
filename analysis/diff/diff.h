/* Two sets of runs, compared. docs/outputs/diff.md has the meaning of every figure.
 *
 * diff_add_run copies what it needs, so only one capture is open at a time. diff_match then gives
 * one row to what is the same thing in each run, and diff_judge gives each row its verdict. */
#ifndef ANALYSIS_DIFF_H
#define ANALYSIS_DIFF_H

#include "calls/call_tree.h"
#include "diff/diff_noise.h"

#define DIFF_UNNAMED "[unnamed]"
/* The kernel tells its own time from the program's by its ticks, which are at most this long. */
#define DIFF_TICK_NS 1e7

enum diff_kind {
    DIFF_TOTAL,
    DIFF_FUNCTION,
    DIFF_KERNEL,
    DIFF_COPY,
    DIFF_REGION,
    DIFF_METRIC,
    DIFF_COUNTER,
    DIFF_KINDS
};

enum diff_verdict {
    DIFF_UNJUDGED,
    DIFF_NOISE,
    DIFF_REFERENCE, /* it is all that the others were measured against */
    DIFF_GREW,      /* these two are against the rest of the run */
    DIFF_SHRANK,
    DIFF_SLOWER, /* these two are in absolute time */
    DIFF_FASTER,
    DIFF_HIGHER, /* these two are neither good nor bad */
    DIFF_LOWER
};

struct diff_options {
    double risk;       /* of any false verdict on time: 1 less the confidence */
    double fail_above; /* a change, or NaN for no limit */
    double min_share;  /* below it on both sides, a row cannot fail */
    bool is_by_total;  /* a function's time includes what it calls */
    bool keeps_stacks; /* for that, and for diff_write_tree */
};

/* All text below belongs to the diff. */

/* One figure of one run, under the names that the run gave it. */
struct diff_entry {
    enum diff_kind kind;
    uint32_t run;
    const char *name;
    const char *scope; /* a module, a category or a kind of core; or NULL */
    const char *unit;
    struct amount amount;  /* NaN if it is not known */
    double calls;          /* or NaN */
    const char *bare_name; /* these two after diff_match */
    struct diff_row *row;
};

struct diff_run {
    const char *label;
    const char *command; /* these four may be NULL */
    const char *selection;
    const char *host;
    const char *exit_status;
    const char *extent; /* of a job, as in job_extent.h; else NULL */
    uint32_t ranks;     /* how many it adds up; 1 for a plain run */
    bool is_complete;
    uint64_t start_unix_ns; /* or 0 */
    struct tally samples;
    bool has[DIFF_KINDS];      /* it recorded that kind, so what it does not name took no time */
    double wholes[DIFF_KINDS]; /* what its shares are of */
};

/* The modules that have one name but for a version. */
struct diff_module {
    const char *build_id;
    bool is_rebuilt; /* or may be: so an address means nothing in another run */
    bool is_program;
    double time[DIFF_SIDES];
    bool is_on[DIFF_SIDES];
    struct diff_module *same; /* the one that it was renamed from, or NULL */
};

struct diff_row {
    enum diff_kind kind;
    uint32_t id;
    const char *name;
    const char *scope;
    const char *unit;
    /* Means of a run; NaN where they are not known, or do not apply. */
    double values[DIFF_SIDES];
    double shares[DIFF_SIDES];
    double calls[DIFF_SIDES];
    struct contrast contrast;
    bool is_absolute; /* the contrast is of the values, and not against the rest of the run */
    bool is_steady;   /* it is a part of that rest */
    bool has_callees; /* its time includes theirs */
    bool fails;
    enum diff_verdict verdict;
    struct amount amounts[]; /* by run */
};

struct diff_note {
    const char *kind;
    const char *run; /* its label, or NULL */
    char *what;
    const char *remedy;
};

struct diff {
    struct diff_options options;
    size_t run_counts[DIFF_SIDES];
    SKOPA_ARRAY(struct diff_run) runs; /* the base's first */
    SKOPA_ARRAY(struct diff_entry) entries;
    struct call_tree tree; /* with the names that the runs gave, and a series for each */
    SKOPA_ARRAY(struct diff_note) notes;
    skopa_map texts;
    skopa_map modules;
    skopa_map waiting; /* the names of the functions where ranks wait for each other */
    skopa_map matches; /* holds the rows */
    SKOPA_ARRAY(struct diff_row *) rows;  /* once judged: by kind, and the largest change first */
    SKOPA_ARRAY(struct amount) reference; /* by run: the sum of the steady functions */
    struct noise noise;                   /* of the functions */
    size_t failures;
    bool failed; /* out of memory */
};

struct diff diff_make(struct diff_options options);
void diff_free(struct diff *diff);

/* All of the base's runs come first. It changes the profile, as diff_gather_mpi does. */
bool diff_add_run(struct diff *diff, int side, const char *label, struct profile *profile,
                  skopa_error *error);

/* Each side has a run. */
bool diff_match(struct diff *diff, skopa_error *error);
bool diff_judge(struct diff *diff, skopa_error *error);

/* Once judged: adds the notes about the comparison as a whole. */
bool diff_add_notes(struct diff *diff, skopa_error *error);

/* Whether the runs allow `fail_above` to mean anything. If not, says why. */
bool diff_check_limit(const struct diff *diff, skopa_error *error);

/* Appends one sentence: what changed most, or that nothing did. */
void diff_add_conclusion(const struct diff *diff, skopa_buffer *out);

/* Appends what came of `fail_above`, if it was set. */
void diff_add_outcome(const struct diff *diff, skopa_buffer *out);

/* `limit` is of the rows of each kind, but one that fails is never left out. */
bool diff_write_summary(const struct diff *diff, struct table_sink *sink, skopa_error *error);
bool diff_write_runs(const struct diff *diff, struct table_sink *sink, skopa_error *error);
bool diff_write_changes(const struct diff *diff, size_t limit, struct table_sink *sink,
                        skopa_error *error);
bool diff_write_notes(const struct diff *diff, struct table_sink *sink, skopa_error *error);

/* The tables of a differential flame graph. */
bool diff_write_tree(const struct diff *diff, struct table_sink *sink, skopa_error *error);

const char *diff_kind_name(enum diff_kind kind);
const char *diff_verdict_name(enum diff_verdict verdict);

/* +20.3% for 0.203. */
void diff_add_change(skopa_buffer *out, double change);

/* For the files of the diff. */

/* A lasting copy, the same for the same text. NULL for NULL. */
const char *diff_keep(struct diff *diff, const char *text);
/* That copy, or NULL if there is none. */
const char *diff_find_text(const struct diff *diff, const char *text);
/* Takes the content of `what`. */
void diff_note(struct diff *diff, const char *kind, const char *run, skopa_buffer *what,
               const char *remedy);
/* NULL for no module. */
struct diff_module *diff_module(struct diff *diff, const char *name);
/* For each function of `tree`, by its id: its row, or NULL. free() it. NULL when out of memory. */
struct diff_row **diff_rows_of_tree(const struct diff *diff);
/* Moves the samples beneath each MPI call into that call. False when out of memory. */
bool diff_gather_mpi(struct diff *diff, struct profile *profile);
/* Whether it is such a call, or the kernel's time in a program that makes them. */
bool diff_row_is_waiting(const struct diff *diff, const struct diff_row *row);
/* Whether its share lets it fail. */
bool diff_row_counts(const struct diff *diff, const struct diff_row *row);

static inline int diff_side_of(const struct diff *diff, size_t run)
{
    return run < diff->run_counts[DIFF_BASE] ? DIFF_BASE : DIFF_NEW;
}

/* For a tally of `tree`. One with no samples is the kernel's own account. */
static inline struct amount diff_amount_of(const struct diff *diff, size_t run, struct tally tally)
{
    double grain = tally.count ? diff->noise.quantum[diff_side_of(diff, run)] : DIFF_TICK_NS;
    return (struct amount){(double)tally.weight, (double)tally.weight * grain};
}

static inline bool diff_judges_time(const struct diff *diff)
{
    return diff->run_counts[DIFF_BASE] >= DIFF_RUNS_FOR_TIME &&
           diff->run_counts[DIFF_NEW] >= DIFF_RUNS_FOR_TIME;
}

static inline bool diff_row_changed(const struct diff_row *row)
{
    return row->verdict >= DIFF_GREW;
}

#endif
