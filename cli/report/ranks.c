/* The view `ranks`, and the summary's share of it. */
#include "view.h"

#include "job/rank_set.h"
#include "table/escape.h"
#include "table/number.h"

#include <math.h>

#define USUAL_RANKS 16
#define USUAL_SUBJECTS 10
#define BRIEF_SUBJECTS 5
#define HISTOGRAM_BINS 8
#define BAR_WIDTH 30
#define MOST_PROBLEMS 64

/* A table of least, mean and most. */
struct listing {
    const char *heading;
    const char *noun;
    const char *superlative; /* the rank with the most MPI time is not the slowest */
    size_t usual_rows;
    bool has_module;
};

static const struct listing load_listing = {.noun = "time in", .superlative = "on rank"};
static const struct listing listings[SUBJECT_KINDS] = {
    [SUBJECT_FUNCTION] = {"Functions (CPU time in their own code)", "function", "slowest",
                          USUAL_SUBJECTS, true},
    [SUBJECT_FUNCTION_TOTAL] = {"Functions (with all that they call but MPI)", "function",
                                "slowest", BRIEF_SUBJECTS, true},
    [SUBJECT_MPI_CALL] = {"MPI calls (CPU time; a rank with much of it waits for others)", "call",
                          "on rank", BRIEF_SUBJECTS, false},
    [SUBJECT_KERNEL] = {"Kernels (GPU time)", "kernel", "slowest", USUAL_SUBJECTS, false},
    [SUBJECT_REGION] = {"Regions (wall time, with any waiting)", "region", "slowest",
                        USUAL_SUBJECTS, false}};

bool view_gather_ranks(struct view *view, skopa_error *error)
{
    return rank_report_build(&view->ranks, &view->profile, error) &&
           findings_add_ranks(&view->findings, &view->ranks, error);
}

static void add_count(skopa_buffer *out, const char *before, uint64_t count, const char *noun)
{
    skopa_buffer_add_text(out, before);
    number_add_count(out, count);
    skopa_buffer_printf(out, " %s%s", noun, count == 1 ? "" : "s");
}

/* `problem` is NULL for any. */
static void add_ranks_in_state(struct view *view, const char *state, const char *link,
                               const char *problem)
{
    rank_set set = {0};
    for (size_t i = 0; i < view->ranks.rows.count; i++) {
        const struct rank_row *row = &view->ranks.rows.items[i];
        if (strcmp(row->state, state) == 0 && (!problem || is_same_text(row->problem, problem)))
            view->out.failed |= !rank_set_add(&set, row->number);
    }
    if (set.count > 0) {
        skopa_buffer_add_text(&view->out, "; ");
        rank_set_add_phrase(&view->out, &set);
        skopa_buffer_printf(&view->out, " %s%s", state, link);
        escape_terminal(&view->out, problem ? problem : "");
    }
    SKOPA_ARRAY_FREE(&set);
}

/* Cause by cause, which tells the rank that failed from those that the launcher then ended. */
static void add_ranks_by_problem(struct view *view, const char *state, const char *link)
{
    skopa_map problems = {0};
    for (size_t i = 0; i < view->ranks.rows.count; i++) {
        const struct rank_row *row = &view->ranks.rows.items[i];
        bool is_new = false;
        if (strcmp(row->state, state) == 0 && skopa_map_count(&problems) < MOST_PROBLEMS)
            view->out.failed |=
                !skopa_map_intern(&problems, row->problem, strlen(row->problem), &is_new);
        if (is_new)
            add_ranks_in_state(view, state, link, row->problem);
    }
    skopa_map_free(&problems);
}

void view_add_job(struct view *view)
{
    const skopa_catalog *catalog = view->profile.catalog;
    const char *host = catalog->find_fact(catalog, "host");
    skopa_buffer *out = &view->out;
    uint64_t size = 0;
    uint64_t hosts = 0;
    if (view->ranks.rows.count == 0)
        return;
    skopa_buffer_printf(out, "%*s", VIEW_INDENT, "");
    if (facts_number(catalog, "rank_count", &size) && size > view->ranks.read) {
        number_add_count(out, view->ranks.read);
        add_count(out, " of ", size, "rank");
    } else {
        add_count(out, "", view->ranks.read, "rank");
    }
    if (host) {
        skopa_buffer_add_text(out, " on ");
        escape_terminal(out, host);
    } else if (facts_number(catalog, "host_count", &hosts) && hosts > 0) {
        add_count(out, " on ", hosts, "host");
    }
    add_ranks_by_problem(view, "failed", " with ");
    add_ranks_by_problem(view, "killed", " by ");
    add_ranks_in_state(view, "incomplete", "", NULL);
    add_ranks_in_state(view, "missing", "", NULL);
    skopa_buffer_add_char(out, '\n');
}

static void add_verdict(struct view *view)
{
    const struct rank_report *report = &view->ranks;
    for (size_t i = 0; i < view->findings.list.count; i++) {
        struct finding *finding = &view->findings.list.items[i];
        if (finding->kind == FINDING_RANK_IMBALANCE || finding->kind == FINDING_MUCH_MPI) {
            view_add_finding(&view->out, finding, "=> ", VIEW_INDENT);
            finding->is_shown = true;
            return;
        }
    }
    if (report->read > 1 && (report->loads[LOAD_WORK].most || report->loads[LOAD_GPU].most))
        skopa_buffer_printf(&view->out, "%*s=> no rank stands out\n", VIEW_INDENT, "");
}

static bool add_spread(struct view *view, const struct spread *spread, bool has_module,
                       skopa_error *error)
{
    skopa_buffer label = {0};
    skopa_buffer_add_text(&label, spread->name ? spread->name : "[unknown]");
    if (spread->kind == SUBJECT_REGION && spread->scope && strcmp(spread->scope, "skopa") != 0)
        skopa_buffer_printf(&label, " [%s]", spread->scope);
    const struct cell name = cell_text(skopa_buffer_text(&label));
    bool is_noise = spread_excess(spread) > 0 && !spread_is_beyond_noise(spread);
    const struct cell cells[] = {cell_unsigned(spread->least),
                                 cell_real(spread->mean),
                                 cell_unsigned(spread->most),
                                 cell_unsigned(spread->slowest->number),
                                 is_noise ? cell_text("noise")
                                          : cell_real(spread_imbalance(spread)),
                                 has_module ? cell_text(spread->scope) : name,
                                 name};
    view->out.failed |= label.failed;
    bool good = view->renderer.sink.row(&view->renderer.sink, cells, error);
    skopa_buffer_free(&label);
    return good;
}

static bool add_spreads(struct view *view, const struct listing *listing,
                        const struct spread *spreads, size_t count, skopa_error *error)
{
    const struct column columns[] = {
        {"min", CELL_UNSIGNED, "ns"},
        {"mean", CELL_REAL, "ns"},
        {"max", CELL_UNSIGNED, "ns"},
        {listing->superlative, CELL_UNSIGNED, NULL},
        {"imbalance", CELL_REAL, "share"},
        {listing->has_module ? "module" : listing->noun, CELL_TEXT, NULL},
        {listing->noun, CELL_TEXT, NULL}};
    struct table table = TABLE("rank_spread", columns);
    struct table_sink *sink = &view->renderer.sink;
    table.column_count -= !listing->has_module;
    view->renderer.optional = TABLE_OPTIONAL("module", "imbalance");
    bool good = sink->begin(sink, &table, error);
    for (size_t i = 0; good && i < count; i++)
        good = add_spread(view, &spreads[i], listing->has_module, error);
    return good && sink->end(sink, error);
}

static bool add_loads(struct view *view, skopa_error *error)
{
    struct spread loads[RANK_LOADS];
    size_t count = 0;
    for (enum rank_load load = 0; load < RANK_LOADS; load++) {
        loads[count] = view->ranks.loads[load];
        count += loads[count].most > 0;
    }
    return count == 0 || add_spreads(view, &load_listing, loads, count, error);
}

bool view_add_balance(struct view *view, skopa_error *error)
{
    const struct rank_report *report = &view->ranks;
    if (report->read < 2 || report->spreads.count == 0)
        return true;
    skopa_buffer_add_text(&view->out, "\nBalance of the ranks (more: --view ranks)\n");
    bool good = add_loads(view, error);
    add_verdict(view);
    return good;
}

static bool add_kind(struct view *view, enum subject_kind kind, skopa_error *error)
{
    const struct listing *listing = &listings[kind];
    const struct spread *spreads = view->ranks.spreads.items;
    size_t first = 0;
    size_t count = 0;
    for (size_t i = 0; i < view->ranks.spreads.count; i++) {
        first += spreads[i].kind < kind;
        count += spreads[i].kind == kind;
    }
    if (count == 0)
        return true;
    size_t limit = view_limit(view, listing->usual_rows);
    skopa_buffer_printf(&view->out, "\n%s\n", listing->heading);
    bool good = add_spreads(view, listing, spreads + first, count < limit ? count : limit, error);
    view_add_rest(view, count, limit, "--limit 0");
    return good;
}

static void fill_bar(char bar[BAR_WIDTH + 1], double part)
{
    size_t length = (size_t)ceil(fmin(part, 1) * BAR_WIDTH);
    memset(bar, '#', length);
    bar[length] = '\0';
}

static bool add_rank(struct view *view, const struct rank_row *row, size_t column_count,
                     skopa_error *error)
{
    skopa_buffer state = {0};
    skopa_buffer_printf(&state, "%s%s%s", row->state, row->problem ? ": " : "",
                        row->problem ? row->problem : "");
    struct cell cells[] = {cell_unsigned(row->number),
                           rank_cell(row->wall),
                           rank_cell(row->cpu),
                           rank_cell(row->loads[LOAD_WORK]),
                           rank_cell(row->loads[LOAD_MPI]),
                           rank_cell(row->loads[LOAD_OTHER]),
                           rank_cell(row->loads[LOAD_GPU]),
                           {0},
                           {0}};
    cells[column_count - 2] = cell_text(row->host);
    cells[column_count - 1] = cell_text(skopa_buffer_text(&state));
    view->out.failed |= state.failed;
    bool good = view->renderer.sink.row(&view->renderer.sink, cells, error);
    skopa_buffer_free(&state);
    return good;
}

static bool add_ranks(struct view *view, size_t limit, skopa_error *error)
{
    struct column columns[] = {{"rank", CELL_UNSIGNED, NULL},    {"wall", CELL_UNSIGNED, "ns"},
                               {"CPU", CELL_UNSIGNED, "ns"},     {"work", CELL_UNSIGNED, "ns"},
                               {"MPI", CELL_UNSIGNED, "ns"},     {"other", CELL_UNSIGNED, "ns"},
                               {"kernels", CELL_UNSIGNED, "ns"}, {"host", CELL_TEXT, NULL},
                               {"state", CELL_TEXT, NULL}};
    struct table table = TABLE("rank_totals", columns);
    const struct rank_report *report = &view->ranks;
    if (report->loads[LOAD_GPU].most == 0) {
        table.column_count--;
        memmove(&columns[table.column_count - 2], &columns[table.column_count - 1],
                2 * sizeof *columns);
    }
    if (report->rows.count > limit)
        skopa_buffer_printf(&view->out, "\nThe ranks with the most and the least time in %s\n",
                            report->loads[report->main_load].name);
    else
        skopa_buffer_add_text(&view->out, "\nEach rank\n");
    struct table_sink *sink = &view->renderer.sink;
    rank_choice choice = {0};
    view->renderer.optional = TABLE_OPTIONAL("other", "CPU", "wall");
    bool good = (rank_report_choose(report, limit, &choice) || skopa_fail_memory(error)) &&
                sink->begin(sink, &table, error);
    for (size_t i = 0; good && i < choice.count; i++)
        good = add_rank(view, choice.items[i], table.column_count, error);
    SKOPA_ARRAY_FREE(&choice);
    good = good && sink->end(sink, error);
    view_add_rest(view, report->rows.count, limit, "--limit 0");
    return good;
}

static bool add_histogram(struct view *view, skopa_error *error)
{
    static const struct column columns[] = {{"from", CELL_REAL, "ns"},
                                            {"to", CELL_REAL, "ns"},
                                            {"ranks", CELL_UNSIGNED, "count"},
                                            {"", CELL_TEXT, NULL}};
    static const struct table table = TABLE("rank_histogram", columns);
    const struct rank_report *report = &view->ranks;
    enum rank_load load = report->main_load;
    double least = (double)report->loads[load].least;
    double step = ((double)report->loads[load].most - least) / HISTOGRAM_BINS;
    uint32_t bins[HISTOGRAM_BINS] = {0};
    if (step <= 0)
        return true;
    for (size_t i = 0; i < report->rows.count; i++) {
        uint64_t time = report->rows.items[i].loads[load];
        if (time != RANK_UNKNOWN && (double)time >= least)
            bins[(size_t)fmin(((double)time - least) / step, HISTOGRAM_BINS - 1)]++;
    }
    skopa_buffer_printf(&view->out, "\nRanks by their time in %s\n", report->loads[load].name);
    struct table_sink *sink = &view->renderer.sink;
    bool good = sink->begin(sink, &table, error);
    for (int i = 0; good && i < HISTOGRAM_BINS; i++) {
        char bar[BAR_WIDTH + 1];
        fill_bar(bar, (double)bins[i] / report->read);
        const struct cell cells[] = {cell_real(least + i * step), cell_real(least + (i + 1) * step),
                                     cell_unsigned(bins[i]), cell_text(bar)};
        good = sink->row(sink, cells, error);
    }
    return good && sink->end(sink, error);
}

static bool add_text(struct view *view, skopa_error *error)
{
    size_t limit = view_limit(view, USUAL_RANKS);
    skopa_buffer_add_text(&view->out, "Balance of the ranks (work is CPU time outside MPI)\n");
    view_add_job(view);
    bool good = add_loads(view, error);
    add_verdict(view);
    good = good && add_ranks(view, limit, error) &&
           (view->ranks.read <= USUAL_RANKS || add_histogram(view, error));
    for (enum subject_kind kind = 0; good && kind < SUBJECT_KINDS; kind++)
        good = add_kind(view, kind, error);
    return good;
}

static bool add_json(struct view *view, size_t limit, skopa_error *error)
{
    bool good =
        ranks_write_totals(&view->ranks, limit, view_add_member(view, "rank_totals"), error) &&
        ranks_write_spread(&view->ranks, limit, view_add_member(view, "rank_spread"), error);
    skopa_buffer_add_text(&view->out, "}\n");
    return good;
}

static bool refuse_plain_run(const skopa_catalog *catalog, skopa_error *error)
{
    if (catalog->find_fact(catalog, "rank")) {
        skopa_fail(error, SKOPA_ERROR_INVALID, "this is one rank of a job, so none is compared");
        return skopa_advise(error, "Give the job's folder: the one that holds the folders rank-N.");
    }
    skopa_fail(error, SKOPA_ERROR_INVALID, "this run has no ranks: it was not recorded as a job");
    return skopa_advise(error, "Put the launcher first: mpirun skopa run -o DIR -- PROGRAM");
}

bool view_ranks(struct view *view, skopa_error *error)
{
    if (!view->profile.is_job)
        return refuse_plain_run(view->profile.catalog, error);
    enum table_format format = view->options.format;
    size_t limit = view_limit(view, SIZE_MAX);
    bool good = view_gather_ranks(view, error) &&
                (format == TABLE_TEXT ? add_text(view, error)
                 : format == TABLE_JSON
                     ? add_json(view, limit, error)
                     : ranks_write_spread(&view->ranks, limit, &view->renderer.sink, error));
    view_add_findings(view, FINDING_NO_SAMPLES);
    return good;
}
