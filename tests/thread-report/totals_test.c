/* Each thread's times, the waits, and how the view shows them. */
#include "states.h"

#define TIMES                                                                                      \
    "select tid, running_ns / 1000000, runnable_ns / 1000000, waiting_ns / 1000000, migrations, "  \
    "status from "
#define WAITS "select reason, call, function, total_ns / 1000000, status from wait_totals"

TEST(the_tables_have_each_threads_times_and_waits)
{
    fixture_finish(states_begin_pair("perf"));
    const char *database = states_export();
    CHECK_TEXT(process_query(database, TIMES "thread_totals"),
               "7|330|20|650|1|exact\n8|190|10|500|0|exact");
    CHECK_TEXT(process_query(database, WAITS),
               "lock|futex|update|600|exact\nI/O|read|fetch|500|exact\nunseen|||50|exact");
    CHECK_TEXT(process_query(database, "select pid, tid, start_ns, duration_ns, reason, function "
                                       "from waits join stack_frames using (stack_id) where depth "
                                       "= 0 and tid = 8"),
               "7|8|200000000|500000000|I/O|read");
    CHECK_TEXT(process_query(database, "select sum(duration_ns), round(sum(running * duration_ns)),"
                                       " max(running), count(spinning) from parallelism"),
               "1000000000|520000000.0|2.0|0");
    CHECK_TEXT(process_query(database, "select * from process_totals"),
               "7|app|4096|800|600|400|200");
    CHECK_TEXT(process_query(database, "select count(*) from functions where total_ns > 0"), "0");
}

TEST(the_view_and_the_summary_say_where_threads_waited)
{
    fixture_finish(states_begin_pair("perf"));
    const char *view = THREADS_VIEW();
    CHECK_CONTAINS(view, "Threads (2 in 1.00 s, 1 migration)\n"
                         "  on average 0.52 working, 0.03 runnable, 1.15 waiting\n");
    CHECK_CONTAINS(view, "   330 ms   20.0 ms   650 ms           1    7    7  app\n");
    CHECK_CONTAINS(
        view, "   600 ms  52.2%  lock (futex)  pthread_mutex_lock <- update <- main\n"
              "   500 ms  43.5%  I/O (read)    read <- fetch\n"
              "  50.0 ms   4.3%  unseen        [too short to be looked at, or closed to skopa]\n");
    CHECK_CONTAINS(view, "    252 ms     0.00      0.00     2.00\n");
    CHECK_CONTAINS(view, "note: threads waited 600 ms to take locks, and worked 520 ms; they "
                         "waited longest in update\n");
    CHECK_LACKS(view, "too few CPUs");
    CHECK_LACKS(view, "sampled");
    CHECK_CONTAINS(SUMMARY(), "pthread_mutex_lock <- update <- main\n");
    test_write_file("view.json", REPORT("--view", "threads", "--format", "json").out);
    CHECK_TEXT(process_query(":memory:", "select key, json_array_length(value) from json_each(cast("
                                         "readfile('view.json') as text))"),
               "thread_totals|2\nparallelism|250\nimbalance|0\nwait_totals|3\nprocess_totals|1");
}

TEST(a_window_crops_states_waits_and_io)
{
    fixture_finish(states_begin_pair("perf"));
    SUCCEED(
        SKOPA("export", "run", "-e", "sqlite", "--from", "150ms", "--to", "400ms", "-o", "out"));
    const char *database = "out/profile.sqlite";
    CHECK_TEXT(process_query(database, TIMES "thread_totals"),
               "8|50|0|200|0|exact\n7|0|0|250|0|exact");
    CHECK_TEXT(process_query(database, WAITS),
               "lock|futex|update|250|exact\nI/O|read|fetch|200|exact");
    CHECK_TEXT(process_query(database, "select min(start_ns), sum(duration_ns) from parallelism"),
               "150000000|250000000");
    CHECK_TEXT(process_query(database, "select read_bytes from process_totals"), "200");
}

TEST(a_selection_crops_what_straddles_its_edge)
{
    struct fixture *fixture = states_begin("perf", 1000);
    skopa_track_id thread = fixture_thread(fixture, 7, 7, "app");
    encoder_fact(fixture->encoder, "selection", "after a delay of 700ms");
    fixture_record(fixture, skopa_schema_thread_states(), thread, 0,
                   FIXTURE_VALUES(fixture_text(fixture, SKOPA_STATE_WAITING), {1000 * MILLISECOND},
                                  {SKOPA_MISSING_UNSIGNED}, {700 * MILLISECOND}));
    states_add_wait(fixture, thread,
                    (struct known_wait){SKOPA_WAIT_FOR_SLEEP, "nanosleep", "main", .duration = 1000,
                                        .unselected = 700});
    fixture_finish(fixture);
    const char *database = states_export();
    CHECK_TEXT(process_query(database, TIMES "thread_totals"), "7|0|0|300|0|exact");
    CHECK_TEXT(process_query(database, WAITS), "sleep|nanosleep|main|300|exact");
}

TEST(short_waits_count_by_their_weight_and_a_condition_is_no_contention)
{
    struct fixture *fixture = states_begin("perf", 1000);
    skopa_track_id thread = fixture_thread(fixture, 7, 7, "app");
    states_add(fixture, thread, 0, "w1000");
    states_add_wait(
        fixture, thread,
        (struct known_wait){SKOPA_WAIT_FOR_POLL, "poll", "main;tick", .duration = 1, .weight = 10});
    states_add_wait(fixture, thread,
                    (struct known_wait){SKOPA_WAIT_FOR_LOCK, "futex",
                                        "main;libc.so.6!pthread_cond_wait", .start = 10,
                                        .duration = 990});
    fixture_finish(fixture);
    CHECK_CONTAINS(THREADS_VIEW(), "~10.0 ms   1.0%  poll (poll)   tick <- main\n");
    CHECK_LACKS(THREADS_VIEW(), "to take locks");
}

TEST(sampled_times_are_called_so_in_every_format)
{
    fixture_finish(states_begin_pair("proc"));
    CHECK_CONTAINS(THREADS_VIEW(), "times are sampled)");
    CHECK_CONTAINS(SUMMARY(), "times are sampled)");
    CHECK_CONTAINS(REPORT("--format", "json").out, "\"sampled_threads\"");
    CHECK_TEXT(REPORT_QUERY(TIMES "t", "--view", "threads"),
               "7|330|20|650||sampled\n8|190|10|500||sampled\n");
}

TEST(ten_thousand_threads_on_two_cpus_fit_a_screen)
{
    struct fixture *fixture = states_begin("perf", 10000);
    for (int32_t i = 0; i < 10000; i++)
        states_add(fixture, fixture_thread(fixture, 7, 100 + i, "worker"), 0,
                   test_format("r%d %d:2", i / 2 * 2, i % 2));
    fixture_finish(fixture);
    const char *view = THREADS_VIEW();
    CHECK(strlen(view) < 4000);
    CHECK_CONTAINS(view, "and 9,980 more; --limit 0 shows all");
    CHECK_CONTAINS(view, "too few CPUs: on average the threads wanted 5001.0 and got 2.0");
}

TEST(without_states_the_view_says_how_to_get_them)
{
    fixture_finish(reports_begin_solver());
    CHECK_CONTAINS(THREADS_VIEW(), "skopa run -c threading -- PROGRAM");
    CHECK_LACKS(SUMMARY(), "hread");
}

TEST(what_estimated_waits_leave_unseen_is_an_estimate)
{
    struct fixture *fixture = states_begin("perf", 100);
    skopa_track_id thread = fixture_thread(fixture, 7, 7, "app");
    states_add(fixture, thread, 0, "w100");
    states_add_wait(
        fixture, thread,
        (struct known_wait){SKOPA_WAIT_FOR_POLL, "poll", "main", .duration = 1, .weight = 70});
    fixture_finish(fixture);
    CHECK_CONTAINS(process_query(states_export(), WAITS), "\nunseen|||30|estimated");
}

TEST(a_rank_without_samples_has_no_figure_for_spinning)
{
    for (uint32_t rank = 0; rank < 2; rank++) {
        struct fixture *fixture = fixture_begin_rank("run", rank, 2, 0);
        skopa_track_id thread = fixture_thread(fixture, 7, 7, "app");
        states_add(fixture, thread, 0, "0:100");
        if (rank == 0)
            states_add_sample(fixture, thread, 0, "main", 100);
        fixture_finish(fixture);
    }
    CHECK_TEXT(REPORT_QUERY("select rank, spinning_ns from t order by rank", "--view", "threads"),
               "0|0\n1|\n");
}
