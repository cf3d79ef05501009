/* What the views of counters and of metrics share, as text. */
#ifndef CLI_REPORT_ESTIMATES_H
#define CLI_REPORT_ESTIMATES_H

#include "view.h"

/* One row. The table is begun by view_begin_estimates, and ended through the view's renderer. */
struct estimate_line {
    skopa_buffer name;
    skopa_buffer value;
    skopa_buffer trust;
};

bool view_begin_estimates(struct view *view, skopa_error *error);

/* Frees the line. */
bool view_add_estimate(struct view *view, struct estimate_line *line, skopa_error *error);

/* Each appends with the digits that suit the estimate. The interval is rounded outwards, so that it
 * never looks narrower than it is; nothing is appended if there is none. */
void view_add_value(skopa_buffer *out, const struct estimate *estimate, const char *unit);
void view_add_interval(skopa_buffer *out, const struct estimate *estimate, const char *unit);

/* Appends the share of the time that an estimate comes from, and its flags. */
void view_add_coverage(skopa_buffer *out, const struct estimate *estimate);

/* Appends the functions that account for a top-down metric, if the run has counter samples. */
bool view_add_metric_functions(struct view *view, const struct metric_definition *metric,
                               skopa_error *error);

struct absence {
    const char *name;
    const char *core; /* NULL unless it must be told */
    const char *reason;
    const char *event; /* whose reason it is, if not its own */
};

struct absences {
    SKOPA_ARRAY(struct absence) list;
    bool is_brief; /* only the first few of each reason are named */
};

bool view_note_absence(struct absences *absences, struct absence absence, skopa_error *error);

/* Appends each reason, with its names and any remedy not yet given, and frees the list. */
void view_add_absences(struct view *view, struct absences *absences);

#endif
