/* The captures that version 1 wrote open whole. The figures follow from capture_maker.c. A later
 * skopa may add tables and columns, so those are checked by inclusion. */
#include "capture/format.h"
#include "capture_maker.h"
#include "perfetto.h"

#include <skopa/plugin.h>

#include <sys/stat.h>

#define FROZEN(name) test_stage("tests/compat/v1/capture/" name)
#define DATABASE "out/profile.sqlite"

/* The cells of the tables of records are the business of capture_compare.py. */
static const struct perfetto_query of_the_run[] = {
    {"select value from run where key in ('command', 'complete', 'acme.mode') order by key",
     "fast\n./solver --size 4\n1"},
    {"select pid, parent_pid, name, command from processes",
     "7|1|solver|./solver --size 4\n9|7|helper|helper"},
    {"select pid, tid, name from threads", "7|7|solver\n7|8|worker"},
    {"select tid, stack_status, cpu, count(*), sum(weight_ns) from samples group by 1, 2",
     "7|complete|2|60|600000000\n8|cut||10|100000000\n8|joined||20|200000000"},
    {"select distinct module, file, line, inlined, address from stack_frames"
     " where function in ('grid::sweep(int)', 'step') order by 1",
     "app|app.c|4|1|64\nlibgrid.so|grid.cpp|56|0|4660"},
    {"select function, self_ns, total_ns from functions"
     " where function in ('main', 'step', '[unsampled]') order by 1",
     "[unsampled]|100000000|100000000\nmain|0|600000000\nstep|200000000|200000000"},
    {"select name, value, status from counters order by 1",
     "branches||missing\ncycles|1000000|exact\ninstructions|2000000|estimated\n"
     "page-faults|200|exact\nstalls|600000|estimated"},
    {"select sum(count) from counter_counts where name = 'stalls'", "300000"},
    {"select name, round(value, 3) from metrics order by 1",
     "backend_bound|60.0\nipc|2.0\nmemory_bound|\nretiring|40.0"},
    {"select function, round(value, 3) from function_metrics where name = 'ipc'", "solve|2.0"},
    {"select tid, running_ns, runnable_ns, waiting_ns, unknown_ns from thread_totals order by 1",
     "7|700000000|0|300000000|0\n8|300000000|100000000|0|600000000"},
    {"select round(sum(running * duration_ns) / 1e6) from parallelism", "1000.0"},
    {"select reason, call, function, total_ns from wait_totals", "lock|futex|gather|300000000"},
    {"select peak_resident_bytes, read_bytes, storage_written_bytes from process_totals"
     " where pid = 7",
     "1048576|11|14"},
    {"select name, total_ns, self_ns, open from region_totals order by 1",
     "inner|100000000|100000000|0\nouter|500000000|400000000|0\nunended|||1"},
    {"select region, function, samples from region_functions order by 1",
     "inner|grid::sweep(int)|10\nouter|grid::sweep(int)|50"},
    {"select name, category from marks", "caf\xc3\xa9 \\xff|roctx"},
    {"select name, calls, total_ns from kernel_totals", "gemm|2|80000000\nrelu|1|40000000"},
    {"select name, total_calls, total_duration from top_kernels", "gemm|2|80000.0\nrelu|1|40000.0"},
    {"select distinct track, grid_x, vgpr_count from kernels", "GPU 0/queue 1|1024|32"},
    {"select direction, bytes, total_ns from copy_totals", "host to device|4096|10000000"},
    {"select busy_ns, kernel_ns, copy_ns, status from gpu_busy",
     "130000000|120000000|10000000|lower_bound"},
    {"select start_ns, duration_ns, previous from gpu_gaps where gap = 1",
     "340000000|660000000|relu"},
    {"select name, count from gpu_gap_activity where gap = 1", "grid::sweep(int)|26"},
    {"select name, mean, total from kernel_counters where kernel = 'gemm' order by 1",
     "HIT|30.0|60\nMISS|10.0|20\nhit_rate|75.0|"},
    {"select count(*), sum(value) from counters_collection where is_derived", "3|225.0"},
    {"select kernel, samples, issued_share from gpu_sample_kernels", "relu|8|0.75"},
    {"select instruction, samples from gpu_sample_instructions", "v_max|6\ns_waitcnt|2"},
    {"select line, samples from gpu_sample_lines", "30|6\n31|2"},
    {"select stall_reason, samples from gpu_sample_stalls", "waitcnt|2"},
    {"select start_ns, duration_ns from selection", "0|1000000000"},
    {"select source, count, subject from losses", "pcsample|3|samples"},
    {"select source, what, remedy, subject from notices",
     "acme|one fan is mute|Ask it kindly.|sensors"},
    {"select j.track, name, took, o.tid from acme_jobs j join acme_orders o on arrival = departure",
     "Acme|grind|20000000|7"},
    {"select most, drift, heat, unit from acme_levels", "18446744073709551615|-5|-2.5|K\n0|||"},
    {"select length(text), cast(text as int) from acme_settings", "60000|1"},
};

static const struct perfetto_query of_the_job[] = {
    {"select rank, state, start_ns, host, exit_status from ranks",
     "0|complete|0|node-a|0\n1|complete|100000000|node-b|0\n2|incomplete|200000000|node-b|"},
    {"select value from run where key in ('clock_error_ns', 'complete', 'job') order by key",
     "2000000\n0\n42"},
    {"select rank, min(time_ns), count(*) from samples group by 1",
     "0|0|90\n1|100000000|90\n2|200000000|90"},
    {"select self_ns from functions where function = 'step'", "600000000"},
    {"select value from counters where name = 'page-faults'", "600"},
    {"select distinct work_ns, gpu_ns from rank_totals", "900000000|120000000"},
    {"select ranks, min_ns, max_ns from rank_spread where name = 'gemm'", "3|80000000|80000000"},
    {"select count(*) from acme_jobs join acme_orders on arrival = departure", "3"},
};

static void export(const char *run, const char *exporters)
{
    SUCCEED(SKOPA("export", run, "-o", "out", "-e", exporters));
}

static void check_rows(const char *run, const struct perfetto_query *queries, size_t count)
{
    export(run, "sqlite");
    for (size_t i = 0; i < count; i++)
        test_check_text(process_query(DATABASE, queries[i].sql), queries[i].rows, queries[i].sql,
                        __FILE__, __LINE__);
}

TEST(the_tables_of_version_1s_captures_have_their_known_values)
{
    check_rows(FROZEN("run"), of_the_run, SKOPA_COUNT_OF(of_the_run));
    check_rows(FROZEN("job"), of_the_job, SKOPA_COUNT_OF(of_the_job));
}

TEST(the_same_run_and_job_written_today_have_them_too)
{
    make_run("run");
    make_job("job");
    check_rows("run", of_the_run, SKOPA_COUNT_OF(of_the_run));
    check_rows("job", of_the_job, SKOPA_COUNT_OF(of_the_job));
}

/* Each line of the list is a name, a space, and columns with commas between. `find` gives a text
 * whose first line has today's columns in that form. */
static void check_columns(const char *list, const char *(*find)(const char *name))
{
    char *rest = test_keep(strdup(test_read_file(list, NULL)));
    REQUIRE(*rest);
    for (char *line; *(line = strsep(&rest, "\n"));) {
        const char *name = strsep(&line, " ");
        const char *text = find(name);
        const char *found = test_format("%s: ,%.*s,", name, (int)strcspn(text, "\r\n"), text);
        while (line)
            CHECK_CONTAINS(found, test_format(",%s,", strsep(&line, ",")));
    }
}

static const char *all_columns;

static const char *in_database(const char *table)
{
    const char *key = test_format("\n%s|", table);
    const char *line = strstr(all_columns, key);
    return line ? line + strlen(key) : "";
}

static const char *in_csv(const char *table)
{
    return strcmp(table, "counter_counts") == 0
               ? in_database(table)
               : test_read_file(test_format("out/csv/%s.csv", table), NULL);
}

static void check_tables(const char *run, const char *list)
{
    export(run, "sqlite,csv");
    all_columns = test_format(
        "\n%s", process_query(DATABASE, "select t.name, group_concat(c.name) from sqlite_master t,"
                                        " pragma_table_info(t.name) c group by 1"));
    check_columns(list, in_database);
    check_columns(list, in_csv);
}

static const char *in_view(const char *view)
{
    return SUCCEED(SKOPA("report", FROZEN("job"), "--view", view, "--format", "csv")).out;
}

TEST(version_1s_tables_and_columns_are_all_there)
{
    check_tables(FROZEN("run"), FROZEN("run.columns"));
    check_tables(FROZEN("job"), FROZEN("job.columns"));
    check_columns(FROZEN("views.columns"), in_view);
}

TEST(every_view_shows_version_1s_captures)
{
    static const char *const views[][2] = {{"summary", "./solver --size 4"},
                                           {"functions", "memcpy"},
                                           {"callers", "solve"},
                                           {"source", "grid.cpp"},
                                           {"threads", "gather"},
                                           {"counters", "page-faults"},
                                           {"metrics", "backend_bound"},
                                           {"regions", "unended"},
                                           {"region-functions", "grid::sweep(int)"},
                                           {"kernels", "gemm"},
                                           {"pc", "s_waitcnt"},
                                           {"gpu-counters", "hit_rate"}};
    for (size_t i = 0; i < SKOPA_COUNT_OF(views); i++) {
        const char *view = views[i][0];
        CHECK_CONTAINS(SUCCEED(SKOPA("report", FROZEN("run"), "--view", view)).out, views[i][1]);
        CHECK_CONTAINS(SUCCEED(SKOPA("report", FROZEN("job"), "--view", view)).out, views[i][1]);
    }
    CHECK_CONTAINS(SUCCEED(SKOPA("report", FROZEN("job"), "--view", "ranks")).out, "node-b");
    CHECK_CONTAINS(SUCCEED(SKOPA("diff", FROZEN("run"), FROZEN("job"))).out, "grid::sweep(int)");
}

static void check_outputs(const char *run, const char *milliseconds)
{
    export(run, "perfetto,html,callgraph,pprof,folded,dataset");
    CHECK_CONTAINS(test_read_file("out/stacks.folded", NULL),
                   test_format("main;solve;grid::sweep(int) %s000000\n", milliseconds));
    CHECK_CONTAINS(test_read_file("out/callgraph.dot", NULL), "libgrid.so");
    CHECK_CONTAINS(test_read_file("out/report.html", NULL), "./solver --size 4");
    SUCCEED(RUN("zgrep", "-q", "0123abcd", "out/profile.pb.gz"));
    CHECK_CONTAINS(SUCCEED(RUN("zstd", "-dc", "out/dataset/acme_jobs/rank=0/rows.csv.zst")).out,
                   "grind");
}

TEST(every_exporter_takes_version_1s_captures)
{
    process_needs("zstd");
    check_outputs(FROZEN("job"), "1800");
    check_outputs(FROZEN("run"), "600");
    PERFETTO_CHECK("out/trace.pftrace",
                   {"select name, dur from slice where name in ('grind', 'outer') order by 1",
                    "grind|20000000\nouter|500000000"},
                   {"select count(*) from flow", "4"});
}

static const char *compare(const char *run)
{
    process_needs("python3");
    process_needs("zstd");
    export(run, "sqlite");
    return SUCCEED(RUN("python3", "-B", test_stage("tests/compat/capture_compare.py"),
                       test_format("%s/capture.skopa", run), DATABASE))
        .out;
}

/* Version 1 publishes 30 schemas, and the vendor has 5. */
TEST(a_reader_written_from_the_formats_page_finds_what_skopa_does)
{
    CHECK_TEXT(compare(FROZEN("run")), "454 records of 35 schemas\n");
}

/* The first chunk has no records, and the next has 90 samples, a CPU time and a loss. */
TEST(that_reader_and_skopa_mend_damage_alike)
{
    size_t size;
    const char *sound = test_read_file(FROZEN("run/capture.skopa"), &size);
    char *bytes = memcpy(test_keep(malloc(size)), sound, size);
    memset(bytes, 0, 500);
    REQUIRE(mkdir("run", 0777) == 0);
    test_write_bytes("run/capture.skopa", bytes, size);
    CHECK_TEXT(compare("run"), "362 records of 32 schemas\n");
}

static const char *report_on(const char *bytes, size_t size)
{
    test_write_bytes("harmed", bytes, size);
    return SUCCEED(SKOPA("report", "harmed")).out;
}

TEST(a_report_survives_harm_to_any_chunk_and_says_what_is_missing)
{
    size_t size;
    const char *sound = test_read_file(FROZEN("run/capture.skopa"), &size);
    char *bytes = test_keep(malloc(size));
    struct chunk_header header;
    for (size_t at = 0; at < size; at += CHUNK_HEADER_SIZE + header.packed_size) {
        REQUIRE(chunk_header_decode((const unsigned char *)sound + at, &header));
        if (at > 0)
            CHECK_CONTAINS(report_on(sound, at + 60), "its last 60 bytes cannot be read");
        memcpy(bytes, sound, size);
        memset(bytes + at + CHUNK_HEADER_SIZE + 12, 0xaa, 4);
        const char *text = report_on(bytes, size);
        CHECK_CONTAINS(text, "Profile of ./solver --size 4");
        CHECK_LACKS(text, "[lost]");
        if (header.kind == CHUNK_COPIES)
            CHECK_LACKS(text, "cannot be read");
        else
            CHECK_CONTAINS(text, header.kind == CHUNK_END ? "bytes cannot be read"
                                                          : "1 of its 9 chunks cannot be read");
    }
}
