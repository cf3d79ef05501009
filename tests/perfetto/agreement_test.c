/* Real runs, whose trace must say what their SQLite database and their CSV files say. */
#include "../collectors/profile.h"
#include "../run/ticker_run.h"
#include "perfetto.h"

#include <unistd.h>

#define DATABASE "out/profile.sqlite"

/* Imported values are all text, so the queries below add 0 to what they sort or test. */
static const char *import_csv(const char *const *tables)
{
    process_needs("sqlite3");
    for (; *tables; tables++)
        SUCCEED(RUN("sqlite3", "-bail", "imported.sqlite",
                    test_format(".import --csv out/csv/%s.csv %s", *tables, *tables)));
    return "imported.sqlite";
}

/* The rows that both tabular outputs give, of which there must be at least `least`. */
static const char *rows_of_both(const char *imported, const char *sql, size_t least)
{
    const char *rows = process_query(DATABASE, sql);
    CHECK_TEXT(process_query(imported, sql), rows);
    CHECK(*rows && count_of(rows, "\n") + 1 >= least);
    return rows;
}

TEST(a_real_run_has_the_same_samples_tasks_and_counters_in_all_outputs)
{
    profile_configure("pcsample: {}, cpu-perf: {events: [task-clock, page-faults]}");
    REQUIRE(symlink(WORKLOAD("family"), "relative") == 0);
    SUCCEED(SKOPA("run", "-c", "profile.yaml", "-e", "perfetto,csv,sqlite", "-o", "out", "--strict",
                  "--", WORKLOAD("family"), "tree"));
    const char *csv = import_csv(ARGUMENTS("samples", "stack_frames", "threads", "processes",
                                           "counter_readings", "cpu_time"));
    PERFETTO_CHECK(
        "out/trace.pftrace",
        {PERFETTO_WITH_STACKS "select ts, pid, tid, text from perf_sample"
                              " join stack_text using (callsite_id) join thread using (utid)"
                              " join process using (upid) order by 1, 3",
         rows_of_both(csv,
                      "select time_ns, pid, tid, iif(stack_status = 'cut', '[cut];', '') ||"
                      " (select group_concat(function, ';') from (select function"
                      "  from stack_frames where stack_id = s.stack_id order by depth + 0 desc))"
                      " from samples s order by time_ns + 0, tid + 0",
                      100)},
        {"select pid, tid, t.name from thread t join process using (upid) where pid > 0"
         " order by tid",
         rows_of_both(csv, "select pid, tid, name from threads order by tid + 0", 5)},
        {"select pid, name, string_value from process join args using (arg_set_id) order by pid",
         rows_of_both(csv, "select pid, name, command from processes order by pid + 0", 3)},
        /* On a slow machine the trace may add a zero after the last interval. */
        {"select name, ts, value from counter join counter_track t on t.id = track_id"
         " where value != 0 order by 1, 2",
         rows_of_both(csv,
                      "select name, time_ns + 0, value from counter_readings where value + 0 != 0"
                      " union all select 'cpu_time.used_ns', time_ns + 0, used_ns from cpu_time"
                      " where used_ns + 0 != 0 order by 1, 2",
                      3)});
}

TEST(a_schema_that_no_exporter_knows_is_the_same_in_all_outputs)
{
    SUCCEED(RUN(TICKER_RUN, "-e", "perfetto,csv,sqlite", "--set", "collectors.ticker.burst=50",
                "--strict", "--", "true"));
    PERFETTO_CHECK(
        "out/trace.pftrace",
        {"select ts, dur, tid, s.name, extract_arg(s.arg_set_id, 'debug.number') as number,"
         " extract_arg(s.arg_set_id, 'debug.heat'), extract_arg(s.arg_set_id, 'debug.noise')"
         " from slice s join thread_track t on t.id = track_id join thread using (utid)"
         " where category = 'ticker_ticks' order by number",
         rows_of_both(import_csv(ARGUMENTS("ticker_ticks")),
                      "select start_ns, duration_ns, tid, label, number, heat, noise"
                      " from ticker_ticks order by number + 0",
                      50)});
}
