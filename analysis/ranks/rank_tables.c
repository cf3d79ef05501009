/* The tables of a job's ranks. */
#include "ranks/rank_report.h"

#include "table/number.h"

#include <math.h>

bool ranks_write_totals(const struct rank_report *report, size_t limit, struct table_sink *sink,
                        skopa_error *error)
{
    static const struct column columns[] = {
        {"rank", CELL_UNSIGNED, NULL},       {"host", CELL_TEXT, NULL},
        {"state", CELL_TEXT, NULL},          {"problem", CELL_TEXT, NULL},
        {"wall_ns", CELL_UNSIGNED, "ns"},    {"cpu_ns", CELL_UNSIGNED, "ns"},
        {"work_ns", CELL_UNSIGNED, "ns"},    {"mpi_ns", CELL_UNSIGNED, "ns"},
        {"other_ns", CELL_UNSIGNED, "ns"},   {"gpu_ns", CELL_UNSIGNED, "ns"},
        {"samples", CELL_UNSIGNED, "count"}, {"max_rss_bytes", CELL_UNSIGNED, "bytes"}};
    static const struct table table = TABLE("rank_totals", columns);
    rank_choice choice = {0};
    bool good = (rank_report_choose(report, limit, &choice) || skopa_fail_memory(error)) &&
                sink->begin(sink, &table, error);
    for (size_t i = 0; good && i < choice.count; i++) {
        const struct rank_row *row = choice.items[i];
        const struct cell cells[] = {cell_unsigned(row->number),
                                     cell_text(row->host),
                                     cell_text(row->state),
                                     cell_text(row->problem),
                                     rank_cell(row->wall),
                                     rank_cell(row->cpu),
                                     rank_cell(row->loads[LOAD_WORK]),
                                     rank_cell(row->loads[LOAD_MPI]),
                                     rank_cell(row->loads[LOAD_OTHER]),
                                     rank_cell(row->loads[LOAD_GPU]),
                                     rank_cell(row->samples),
                                     rank_cell(row->peak_memory)};
        good = sink->row(sink, cells, error);
    }
    SKOPA_ARRAY_FREE(&choice);
    return good && sink->end(sink, error);
}

static bool write_spread(const char *kind, const struct spread *spread, struct table_sink *sink,
                         skopa_error *error)
{
    bool is_sampled = subject_is_sampled(spread->kind);
    const struct cell cells[] = {
        cell_text(kind),
        cell_text(spread->name),
        cell_if(is_sampled, cell_text(spread->scope)),
        cell_if(!is_sampled, cell_text(spread->scope)),
        cell_unsigned(spread->ranks),
        cell_unsigned(spread->least),
        cell_unsigned(number_round(spread->mean)),
        cell_unsigned(spread->most),
        cell_unsigned(spread->slowest->number),
        cell_real(spread_imbalance(spread)),
        cell_if(spread->noise > 0, cell_unsigned(spread_is_beyond_noise(spread)))};
    return sink->row(sink, cells, error);
}

bool ranks_write_spread(const struct rank_report *report, size_t limit, struct table_sink *sink,
                        skopa_error *error)
{
    static const struct column columns[] = {{"kind", CELL_TEXT, NULL},
                                            {"name", CELL_TEXT, NULL},
                                            {"module", CELL_TEXT, NULL},
                                            {"category", CELL_TEXT, NULL},
                                            {"ranks", CELL_UNSIGNED, "count"},
                                            {"min_ns", CELL_UNSIGNED, "ns"},
                                            {"mean_ns", CELL_UNSIGNED, "ns"},
                                            {"max_ns", CELL_UNSIGNED, "ns"},
                                            {"slowest_rank", CELL_UNSIGNED, NULL},
                                            {"imbalance", CELL_REAL, "share"},
                                            {"beyond_noise", CELL_UNSIGNED, NULL}};
    static const struct table table = TABLE("rank_spread", columns);
    static const char *const kinds[SUBJECT_KINDS] = {[SUBJECT_FUNCTION] = "function",
                                                     [SUBJECT_FUNCTION_TOTAL] = "function_total",
                                                     [SUBJECT_MPI_CALL] = "mpi_call",
                                                     [SUBJECT_KERNEL] = "kernel",
                                                     [SUBJECT_REGION] = "region"};
    size_t written[SUBJECT_KINDS] = {0};
    bool good = sink->begin(sink, &table, error);
    for (enum rank_load load = 0; good && load < RANK_LOADS; load++)
        good = report->loads[load].most == 0 ||
               write_spread("load", &report->loads[load], sink, error);
    for (size_t i = 0; good && i < report->spreads.count; i++) {
        const struct spread *spread = &report->spreads.items[i];
        good = written[spread->kind]++ >= limit ||
               write_spread(kinds[spread->kind], spread, sink, error);
    }
    return good && sink->end(sink, error);
}

static bool write_run(const struct rank_report *report, const struct rank_row *first,
                      const struct rank_row *end, struct table_sink *sink, skopa_error *error)
{
    uint64_t least = RANK_UNKNOWN;
    double load = 0;
    double mpi = 0;
    uint32_t known = 0;
    uint32_t sampled = 0;
    uint32_t troubled = 0;
    const struct rank_row *slowest = NULL;
    for (const struct rank_row *row = first; row < end; row++) {
        uint64_t time = row->loads[report->main_load];
        troubled += row->problem != NULL;
        if (time == RANK_UNKNOWN)
            continue;
        known++;
        load += (double)time;
        least = time < least ? time : least;
        if (!slowest || time > slowest->loads[report->main_load])
            slowest = row;
        sampled += row->loads[LOAD_MPI] != RANK_UNKNOWN;
        mpi += row->loads[LOAD_MPI] != RANK_UNKNOWN ? (double)row->loads[LOAD_MPI] : 0;
    }
    const struct cell cells[] = {
        cell_unsigned(first->number),
        cell_unsigned(end[-1].number),
        cell_text(report->loads[report->main_load].name),
        rank_cell(least),
        cell_real(known ? load / known : NAN),
        rank_cell(slowest ? slowest->loads[report->main_load] : RANK_UNKNOWN),
        rank_cell(slowest ? slowest->number : RANK_UNKNOWN),
        cell_real(sampled ? mpi / sampled : NAN),
        cell_unsigned(troubled)};
    return sink->row(sink, cells, error);
}

bool ranks_write_strip(const struct rank_report *report, size_t runs, struct table_sink *sink,
                       skopa_error *error)
{
    static const struct column columns[] = {{"first_rank", CELL_UNSIGNED, NULL},
                                            {"last_rank", CELL_UNSIGNED, NULL},
                                            {"load", CELL_TEXT, NULL},
                                            {"min_ns", CELL_UNSIGNED, "ns"},
                                            {"mean_ns", CELL_REAL, "ns"},
                                            {"max_ns", CELL_UNSIGNED, "ns"},
                                            {"slowest_rank", CELL_UNSIGNED, NULL},
                                            {"mpi_ns", CELL_REAL, "ns"},
                                            {"problems", CELL_UNSIGNED, "count"}};
    static const struct table table = TABLE("rank_strip", columns);
    const struct rank_row *rows = report->rows.items;
    size_t count = report->rows.count;
    size_t length = (count + runs - 1) / runs;
    bool good = sink->begin(sink, &table, error);
    for (size_t i = 0; good && i < count; i += length)
        good = write_run(report, rows + i, rows + (i + length < count ? i + length : count), sink,
                         error);
    return good && sink->end(sink, error);
}
