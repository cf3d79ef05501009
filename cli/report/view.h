/* A view is one way to show a capture. It renders the tables of analysis/ into a buffer. */
#ifndef CLI_VIEW_H
#define CLI_VIEW_H

#include "calls/functions.h"
#include "capture/reader.h"
#include "counters/counters.h"
#include "findings.h"
#include "gpu/gpu_tables.h"
#include "gpu/pc_report.h"
#include "regions/region_tables.h"
#include "threads/thread_tables.h"

#define VIEW_INDENT 2
#define VIEW_LEFT_OUT "note: some columns are left out, to fit the width\n"

struct view_options {
    struct read_options read;
    enum table_format format;
    size_t limit;         /* of rows or functions; SIZE_MAX for all, 0 for the view's own choice */
    const char *function; /* or NULL */
    const char *source_folder; /* or NULL */
    const char *kernel;        /* an index or a pattern, or NULL */
    enum pc_level level;
    enum pc_order order;
    bool has_level; /* the user chose it */
    bool has_order;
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
    struct gpu_report gpu;        /* after view_gather_gpu */
    struct pc_report pc;          /* after view_gather_pc */
    struct metrics metrics;       /* after view_gather_metrics */
    struct counters counters;     /* built by the views that show them */
    struct thread_report threads; /* after view_gather_threads */
    struct rank_report ranks;     /* after view_gather_ranks */
    skopa_buffer out;
    struct table_renderer renderer; /* into `out`, in the format asked for */
    skopa_buffer aside;             /* what stderr gets, so that CSV and JSON stay clean */
};

typedef bool view_function(struct view *view, skopa_error *error);

view_function view_summary;
view_function view_functions;
view_function view_callers;
view_function view_source;
view_function view_counters;
view_function view_metrics;
view_function view_pc;
view_function view_regions;
view_function view_region_functions;
view_function view_threads;
view_function view_ranks;
view_function view_kernels;
view_function view_gpu_counters;

/* Reads the capture, and prints the view to `stream`. */
bool view_print(view_function *render, const char *capture_path, const struct view_options *options,
                FILE *stream, skopa_error *error);

/* The limit that was asked for; else `usual` for text, and none for the other formats. */
size_t view_limit(const struct view *view, size_t usual);

struct rereader view_rereader(const struct view *view);

/* Appends a blank line, unless nothing came before. */
void view_add_gap(skopa_buffer *out);

/* Appends a function's or kernel's name, shortened for a line of `width` (0 for any) of which so
 * much is taken. */
void view_add_name(skopa_buffer *out, const char *name, size_t width, size_t taken);

/* Appends "and 5 more; HOW shows all", unless all were shown. */
void view_add_rest(struct view *view, size_t count, size_t shown, const char *how);

/* Starts a member of a JSON object, and returns the sink for its table. */
struct table_sink *view_add_member(struct view *view, const char *name);

void view_add_finding(skopa_buffer *out, const struct finding *finding, const char *label,
                      int indent);

/* Appends as text a heading and the notices about a subject, which the notes then leave out, as
 * they do the finding that says no more than the heading. */
void view_add_notices(struct view *view, const char *subject, const char *heading,
                      enum finding_kind absence);

/* Appends the findings from the kind `first` on, to the text or else to the aside. */
void view_add_findings(struct view *view, enum finding_kind first);

/* A view that shows functions one by one. */
struct function_view {
    size_t usual_count;
    bool (*add_text)(struct view *view, const struct function *function, skopa_error *error);
    bool (*write)(const struct function *const *functions, size_t count, struct table_sink *sink,
                  skopa_error *error);
};

/* Appends the functions that were asked for by name, or else the hottest; and the findings. */
bool view_add_functions(struct view *view, const struct function_view *parts, skopa_error *error);
void view_add_function_heading(struct view *view, const struct function *function);

/* The summary as CSV or JSON, once all is gathered. `limit` is of the tables that can be long. */
bool view_add_summary_tables(struct view *view, size_t limit, skopa_error *error);

/* Appends the first counters as text: a table, then the missing ones grouped by their reason. Of
 * those that belong to a kind of core, it shows at most `core_limit`. */
bool view_add_counters(struct view *view, size_t limit, size_t core_limit, skopa_error *error);

/* Fills `metrics`, and adds their findings. */
bool view_gather_metrics(struct view *view, skopa_error *error);

/* Appends as text each core's top-down tree, and up to `limit` of its other metrics. */
bool view_add_metrics(struct view *view, size_t limit, bool is_brief, skopa_error *error);

/* Fills `regions`. Their interiors take another reading of the capture. */
bool view_gather_regions(struct view *view, bool with_interiors, skopa_error *error);

/* Appends the first regions as text, in brief. There must be some. */
bool view_add_regions(struct view *view, size_t limit, skopa_error *error);

/* Fills `threads`, and adds its findings. */
bool view_gather_threads(struct view *view, bool expects_states, skopa_error *error);

/* Appends the threads' states and top waits as text, in brief, if there are any. */
bool view_add_threads(struct view *view, skopa_error *error);

/* Appends the first waits as text. */
bool view_add_waits(struct view *view, size_t limit, bool is_brief, skopa_error *error);

/* Fills `ranks`, and adds its findings. */
bool view_gather_ranks(struct view *view, skopa_error *error);

/* For a job, these append as text a line on its ranks and hosts, and how even its load is. */
void view_add_job(struct view *view);
bool view_add_balance(struct view *view, skopa_error *error);

/* Fills `pc`, and adds its findings. */
bool view_gather_pc(struct view *view, skopa_error *error);

/* Appends as text the kernels with the most GPU samples, or why there are none. */
bool view_add_pc(struct view *view, skopa_error *error);

/* Fills `gpu`, and adds its findings. `detail` is GPU_TIMELINE at least. */
bool view_gather_gpu(struct view *view, enum gpu_detail detail, skopa_error *error);

/* If there are no kernels, appends as text what the GPU collectors said, ahead of the notes. */
void view_add_no_kernels(struct view *view);

/* Appends the first kernels and the GPUs' use as text, in brief, if there are any. */
bool view_add_gpu(struct view *view, size_t limit, skopa_error *error);

/* Appends the first kernels' GPU counters as text, in brief, or why none were read. */
bool view_add_gpu_counters(struct view *view, size_t limit, skopa_error *error);

/* Appends each GPU's longest gaps as text. */
void view_add_gpu_gaps(struct view *view, bool shows_all);

#endif
