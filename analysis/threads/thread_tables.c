/* Tables of threads, their parallelism, their teams, their waits and their processes. */
#include "threads/thread_tables.h"

#include "compare.h"
#include "ranks/jobs.h"
#include "table/number.h"

const struct thread_table thread_tables[THREAD_TABLES] = {
    {"thread_totals", threads_write_totals},
    {"parallelism", threads_write_parallelism},
    {"imbalance", threads_write_imbalance},
    {"wait_totals", threads_write_waits},
    {"process_totals", threads_write_processes}};

static struct cell status_of(const struct thread_report *report, bool is_estimated)
{
    return cell_text(is_estimated ? "estimated" : report->is_sampled ? "sampled" : "exact");
}

bool threads_write_totals(const struct thread_report *report, size_t limit, struct table_sink *sink,
                          skopa_error *error)
{
    static const struct column columns[] = {{"pid", CELL_SIGNED, NULL},
                                            {"tid", CELL_SIGNED, NULL},
                                            {"name", CELL_TEXT, NULL},
                                            {"start_ns", CELL_UNSIGNED, "ns"},
                                            {"end_ns", CELL_UNSIGNED, "ns"},
                                            {"running_ns", CELL_UNSIGNED, "ns"},
                                            {"runnable_ns", CELL_UNSIGNED, "ns"},
                                            {"waiting_ns", CELL_UNSIGNED, "ns"},
                                            {"unknown_ns", CELL_UNSIGNED, "ns"},
                                            {"spinning_ns", CELL_UNSIGNED, "ns"},
                                            {"migrations", CELL_UNSIGNED, "count"},
                                            {"status", CELL_TEXT, NULL},
                                            JOBS_RANK_COLUMN};
    const struct table table = JOBS_TABLE(report->profile->catalog, "thread_totals", columns, 1);
    bool good = sink->begin(sink, &table, error);
    for (size_t i = 0; good && i < report->threads.count && i < limit; i++) {
        const struct thread_row *row = &report->threads.items[i];
        const uint64_t *spent = row->time->spent;
        const struct cell cells[] = {
            cell_signed(row->pid),
            cell_signed(row->tid),
            cell_text(row->name),
            cell_unsigned(row->time->from),
            cell_unsigned(row->time->to),
            cell_unsigned(spent[SPENT_RUNNING]),
            cell_unsigned(spent[SPENT_RUNNABLE]),
            cell_unsigned(spent[SPENT_WAITING]),
            cell_unsigned(spent[SPENT_UNKNOWN]),
            cell_if(profile_has_samples_of(report->profile, row->rank),
                    cell_unsigned(row->spinning)),
            cell_if(!report->is_sampled, cell_unsigned(row->time->migrations)),
            status_of(report, false),
            jobs_rank_cell(report->profile->catalog, row->rank)};
        good = sink->row(sink, cells, error);
    }
    return good && sink->end(sink, error);
}

static void add_buckets(const struct parallelism *parallelism, size_t first, size_t end,
                        double *sums)
{
    for (size_t i = first; i < end && i < PARALLELISM_BUCKETS; i++) {
        for (size_t kind = 0; kind < SPENT_KINDS; kind++)
            sums[kind] += (double)parallelism->buckets[i][kind];
    }
}

/* `spin_scale` adds to the samples what the threads' own estimates do. */
static bool write_interval(const struct thread_report *report, size_t first, size_t end,
                           double spin_scale, struct table_sink *sink, skopa_error *error)
{
    const struct thread_times *times = &report->profile->threads;
    uint64_t width = parallelism_width(&times->parallelism);
    uint64_t origin = times->window.from;
    uint64_t from = origin + first * width > report->from ? origin + first * width : report->from;
    uint64_t to = end <= (report->to - origin) / width ? origin + end * width : report->to;
    double sums[SPENT_KINDS] = {0};
    add_buckets(&times->parallelism, first, end, sums);
    double spinning = sums[SPENT_SPINNING] * spin_scale;
    double length = (double)(to - from);
    const struct cell cells[INTERVAL_COLUMNS] = {
        cell_unsigned(from),
        cell_unsigned(to - from),
        cell_real(sums[SPENT_RUNNING] / length),
        cell_if(
            report->knows_spinning,
            cell_real((spinning < sums[SPENT_RUNNING] ? spinning : sums[SPENT_RUNNING]) / length)),
        cell_real(sums[SPENT_RUNNABLE] / length),
        cell_real(sums[SPENT_WAITING] / length),
        cell_real(sums[SPENT_UNKNOWN] / length)};
    return sink->row(sink, cells, error);
}

static bool write_intervals(const struct thread_report *report, size_t limit,
                            struct table_sink *sink, skopa_error *error)
{
    const struct thread_times *times = &report->profile->threads;
    uint64_t width = parallelism_width(&times->parallelism);
    size_t first = (report->from - times->window.from) / width;
    size_t last = (report->to - 1 - times->window.from) / width;
    size_t step = (last - first) / limit + 1;
    double sums[SPENT_KINDS] = {0};
    add_buckets(&times->parallelism, first, last + 1, sums);
    double spin_scale =
        sums[SPENT_SPINNING] > 0 ? (double)report->spent[SPENT_SPINNING] / sums[SPENT_SPINNING] : 0;
    bool good = true;
    for (size_t i = first; good && i <= last; i += step)
        good = write_interval(report, i, i + step, spin_scale, sink, error);
    return good;
}

bool threads_write_parallelism(const struct thread_report *report, size_t limit,
                               struct table_sink *sink, skopa_error *error)
{
    static const struct column columns[INTERVAL_COLUMNS] = {
        {"start_ns", CELL_UNSIGNED, "ns"}, {"duration_ns", CELL_UNSIGNED, "ns"},
        {"running", CELL_REAL, NULL},      {"spinning", CELL_REAL, NULL},
        {"runnable", CELL_REAL, NULL},     {"waiting", CELL_REAL, NULL},
        {"unknown", CELL_REAL, NULL}};
    static const struct table table = TABLE("parallelism", columns);
    return sink->begin(sink, &table, error) &&
           (report->threads.count == 0 || write_intervals(report, limit, sink, error)) &&
           sink->end(sink, error);
}

bool threads_write_imbalance(const struct thread_report *report, size_t limit,
                             struct table_sink *sink, skopa_error *error)
{
    static const struct column columns[] = {{"pid", CELL_SIGNED, NULL},
                                            {"team", CELL_TEXT, NULL},
                                            {"threads", CELL_UNSIGNED, "count"},
                                            {"min_work_ns", CELL_UNSIGNED, "ns"},
                                            {"mean_work_ns", CELL_UNSIGNED, "ns"},
                                            {"max_work_ns", CELL_UNSIGNED, "ns"},
                                            {"imbalance", CELL_REAL, "share"},
                                            {"busiest_tid", CELL_SIGNED, NULL},
                                            {"status", CELL_TEXT, NULL},
                                            JOBS_RANK_COLUMN};
    const struct table table = JOBS_TABLE(report->profile->catalog, "imbalance", columns, 1);
    bool good = sink->begin(sink, &table, error);
    for (size_t i = 0; good && i < report->teams.count && i < limit; i++) {
        const struct team *team = &report->teams.items[i];
        const struct cell cells[] = {cell_signed(team->pid),
                                     cell_text(team->name),
                                     cell_unsigned(team->size),
                                     cell_unsigned(team->least),
                                     cell_unsigned(team->work / team->size),
                                     cell_unsigned(team->most),
                                     cell_real(team_imbalance(team)),
                                     cell_signed(team->busiest_tid),
                                     status_of(report, team->is_openmp),
                                     jobs_rank_cell(report->profile->catalog, team->rank)};
        good = sink->row(sink, cells, error);
    }
    return good && sink->end(sink, error);
}

bool threads_write_waits(const struct thread_report *report, size_t limit, struct table_sink *sink,
                         skopa_error *error)
{
    static const struct column columns[] = {{"reason", CELL_TEXT, NULL},
                                            {"call", CELL_TEXT, NULL},
                                            {"runtime", CELL_TEXT, NULL},
                                            {"function", CELL_TEXT, NULL},
                                            {"stack_id", CELL_UNSIGNED, STACK_UNIT},
                                            {"total_ns", CELL_UNSIGNED, "ns"},
                                            {"share", CELL_REAL, "share"},
                                            {"status", CELL_TEXT, NULL}};
    static const struct table table = TABLE("wait_totals", columns);
    bool good = sink->begin(sink, &table, error);
    for (size_t i = 0; good && i < report->waits.count && i < limit; i++) {
        const struct wait_row *row = &report->waits.items[i];
        const struct cell cells[] = {
            cell_text(row->reason),
            cell_text(row->call),
            cell_text(runtime_name(row->role.runtime)),
            cell_text(runtimes_function(&report->profile->threads.runtimes, row->role.place)),
            cell_if(row->stack != 0, cell_unsigned(row->stack)),
            cell_unsigned(row->ns),
            cell_share(row->ns, report->waited),
            status_of(report, row->is_estimated)};
        good = sink->row(sink, cells, error);
    }
    return good && sink->end(sink, error);
}

struct process_row {
    skopa_track_id track;
    const struct process_use *use;
};

static int compare_processes(const void *first, const void *second)
{
    const struct process_row *one = first;
    const struct process_row *other = second;
    int order = compare_falling(one->use->peak_resident, other->use->peak_resident);
    return order ? order : compare_falling(other->track, one->track);
}

static bool write_process(const skopa_catalog *catalog, struct process_row row,
                          struct table_sink *sink, skopa_error *error)
{
    const skopa_track *track = catalog->track(catalog, row.track);
    struct cell cells[3 + PROCESS_IO_AMOUNTS + 1] = {
        track ? cell_signed(track->pid) : cell_null(),
        cell_text(track ? catalog->string(catalog, track->name) : NULL),
        cell_if(row.use->has_memory, cell_unsigned(row.use->peak_resident))};
    for (size_t i = 0; i < PROCESS_IO_AMOUNTS; i++)
        cells[3 + i] = cell_if(row.use->has_io, cell_unsigned(row.use->io[i]));
    cells[3 + PROCESS_IO_AMOUNTS] = jobs_rank_cell(catalog, track ? track->rank : 0);
    return sink->row(sink, cells, error);
}

bool threads_write_processes(const struct thread_report *report, size_t limit,
                             struct table_sink *sink, skopa_error *error)
{
    static const struct column columns[] = {{"pid", CELL_SIGNED, NULL},
                                            {"name", CELL_TEXT, NULL},
                                            {"peak_resident_bytes", CELL_UNSIGNED, "bytes"},
                                            {"read_bytes", CELL_UNSIGNED, "bytes"},
                                            {"written_bytes", CELL_UNSIGNED, "bytes"},
                                            {"storage_read_bytes", CELL_UNSIGNED, "bytes"},
                                            {"storage_written_bytes", CELL_UNSIGNED, "bytes"},
                                            JOBS_RANK_COLUMN};
    const struct table table = JOBS_TABLE(report->profile->catalog, "process_totals", columns, 1);
    const skopa_map *processes = &report->profile->threads.processes;
    SKOPA_ARRAY(struct process_row) rows = {0};
    if (!SKOPA_ARRAY_RESIZE(&rows, skopa_map_count(processes)))
        return skopa_fail_memory(error);
    for (uint32_t id = 1; id <= rows.count; id++)
        rows.items[id - 1] = (struct process_row){
            *(const skopa_track_id *)skopa_map_key(processes, id), skopa_map_value(processes, id)};
    SKOPA_ARRAY_SORT(&rows, compare_processes);
    bool good = sink->begin(sink, &table, error);
    for (size_t i = 0; good && i < rows.count && i < limit; i++)
        good = write_process(report->profile->catalog, rows.items[i], sink, error);
    SKOPA_ARRAY_FREE(&rows);
    return good && sink->end(sink, error);
}
