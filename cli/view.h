/* A view is one way to show a capture. It renders the tables of analysis/ into a buffer. */
#ifndef CLI_VIEW_H
#define CLI_VIEW_H

#include "capture/reader.h"
#include "findings.h"
#include "functions.h"
#include "region_tables.h"

#define VIEW_INDENT 2

struct view_options {
    struct read_options read;
    enum table_format format;
    size_t limit;         /* of rows or functions; SIZE_MAX for all, 0 for the view's own choice */
    const char *function; /* or NULL */
};

/* What a view works from, and where it writes. */
struct view {
    struct view_options options;
    size_t width;                /* of the terminal, or 0 */
    const struct reader *reader; /* at its end */
    struct profile profile;
    struct calls calls;
    struct findings findings;
    struct interiors interiors; /* these two after view_gather_regions */
    struct region_rows regions;
    skopa_buffer out;
    struct table_renderer renderer; /* into `out`, in the format asked for */
    skopa_buffer aside;             /* what stderr gets, so that CSV and JSON stay clean */
};

typedef bool view_function(struct view *view, skopa_error *error);

view_function view_summary;
view_function view_functions;
view_function view_callers;
view_function view_counters;
view_function view_regions;
view_function view_region_functions;

/* Reads the capture, and prints the view to `stream`. */
bool view_print(view_function *render, const char *capture_path, const struct view_options *options,
                FILE *stream, skopa_error *error);

/* The limit that was asked for; else `usual` for text, and none for the other formats. */
size_t view_limit(const struct view *view, size_t usual);

/* Appends a blank line, unless nothing came before. */
void view_add_gap(skopa_buffer *out);

void view_add_remedy(skopa_buffer *out, const char *remedy, int indent);

/* Appends the findings from the kind `first` on, to the text or else to the aside. */
void view_add_findings(struct view *view, enum finding_kind first);

/* Appends the first counters as text: a table, then the missing ones grouped by their reason. */
bool view_add_counters(struct view *view, size_t limit, skopa_error *error);

/* Fills `regions`. Their interiors take another reading of the capture. */
bool view_gather_regions(struct view *view, bool with_interiors, skopa_error *error);

/* Appends the first regions as text, in brief. There must be some. */
bool view_add_regions(struct view *view, size_t limit, skopa_error *error);

#endif
