/* The view `counters`: exact, estimated or missing, and never a zero for what was not counted. */
#include "reports.h"
#include "slice_fixture.h"

#define VALUES "select name, value, low, high, coverage, status from t"
#define SECOND (1000 * MILLISECOND)

TEST(a_counter_that_always_ran_is_exact)
{
    struct fixture *fixture = fixture_begin("run");
    fixture_event(fixture, "cycles", NULL, NULL, "user mode only");
    fixture_event(fixture, "migrations", NULL, NULL, NULL);
    fixture_reading(fixture, "cycles", 0, SECOND, UINT64_C(9007199254740992), 500, 500);
    fixture_reading(fixture, "cycles", SECOND, SECOND, 1, 300, 300);
    fixture_reading(fixture, "migrations", 0, SECOND, 0, 500, 500);
    fixture_finish(fixture);
    CHECK_TEXT(REPORT_QUERY(VALUES, "--view", "counters"),
               "cycles|9007199254740993|9007199254740993|9007199254740993|1|exact\n"
               "migrations|0|0|0|1|exact\n");
    CHECK_CONTAINS(REPORT("--view", "counters").out, "9,007,199,254,740,993  user mode only\n");
}

TEST(a_multiplexed_counter_is_scaled_and_has_no_invented_interval)
{
    struct fixture *fixture = fixture_begin("run");
    fixture_reading(fixture, "cycles", 0, SECOND, 4000000000000, 100 * SECOND, 50 * SECOND);
    fixture_reading(fixture, "cycles", SECOND, SECOND, 0, 100 * SECOND, 0);
    fixture_reading(fixture, "misread", 0, SECOND, 10, 100, 100);
    fixture_reading(fixture, "misread", SECOND, SECOND, SKOPA_MISSING_UNSIGNED, 100, 100);
    fixture_finish(fixture);
    CHECK_TEXT(REPORT_QUERY(VALUES, "--view", "counters"),
               "cycles|16000000000000|||0.25|estimated\nmisread|20|||0.5|estimated\n");
    CHECK_CONTAINS(SUMMARY(),
                   "~16,000,000,000,000  too few slices for an interval, from 25.0% of the time\n");
}

TEST(a_counter_that_never_counted_is_missing_with_its_reason)
{
    struct fixture *fixture = fixture_begin("run");
    fixture_event(fixture, "refused", NULL, NULL, NULL);
    fixture_event(fixture, "refused", NULL, "no such event", NULL);
    fixture_event(fixture, "unread", NULL, NULL, NULL);
    fixture_reading(fixture, "starved", 0, SECOND, 0, 500, 0);
    fixture_reading(fixture, "idle", 0, SECOND, 0, 0, 0);
    fixture_finish(fixture);
    CHECK_TEXT(REPORT_QUERY(VALUES, "--view", "counters"),
               "refused|||||missing\nunread|||||missing\nstarved||||0|missing\nidle|||||missing\n");
    const char *text = REPORT("--view", "counters").out;
    CHECK_CONTAINS(text, "missing refused: no such event\n");
    CHECK_CONTAINS(text, "missing unread: no reading");
    CHECK_CONTAINS(text, "missing starved: it never got a hardware counter");
    CHECK_CONTAINS(text, "missing idle: the program did not run");
}

TEST(a_window_that_splits_a_reading_makes_an_estimate)
{
    struct fixture *fixture = fixture_begin("run");
    for (uint64_t second = 0; second < 3; second++)
        fixture_reading(fixture, "faults", second * SECOND, SECOND, 100U << second, 500, 500);
    reports_set_times(fixture, 3000, 1, 1);
    fixture_finish(fixture);
    CHECK_TEXT(REPORT_QUERY(VALUES, "--view", "counters", "--from", "1s", "--to", "2s"),
               "faults|200|200|200|1|exact\n");
    CHECK_TEXT(REPORT_QUERY(VALUES, "--view", "counters", "--from", "0.5s", "--to", "2.25s"),
               "faults|350|200|700|1|estimated\n");
}

#define PAST_THE_LIMIT "the counters pass the limit of 4096 events, 2048 groups or 4096 metrics"

static void write_events(unsigned count)
{
    struct fixture *fixture = fixture_begin("run");
    for (unsigned i = 0; i < count; i++)
        fixture_reading(fixture, test_format("event_%u", i), 0, SECOND, 1, 500, 500);
    fixture_reading(fixture, "event_0", SECOND, SECOND, 1, 500, 500);
    fixture_finish(fixture);
}

TEST(as_many_events_as_the_limit_get_no_note)
{
    write_events(4096);
    CHECK_LACKS(SUMMARY(), PAST_THE_LIMIT);
}

TEST(events_past_the_limit_are_left_out_with_a_note_and_the_others_stay_whole)
{
    write_events(4097);
    CHECK_TEXT(
        REPORT_QUERY("select count(*), sum(value) from t", "--view", "counters", "--limit", "0"),
        "4096|4097\n");
    CHECK_CONTAINS(REPORT("--view", "counters").out, PAST_THE_LIMIT);
    SUCCEED(SKOPA("export", "run", "-e", "sqlite"));
    CHECK_TEXT(process_query("run/profile.sqlite", "select count(*) from counter_readings"),
               "4098");
}

TEST(a_group_past_the_limit_gets_a_note)
{
    struct fixture *fixture = fixture_begin("run");
    fixture_group(fixture, "core", 2048, "cycles misses");
    fixture_slice(fixture, (struct fixture_slice){.group = 2048, .counts = {10, 1}});
    fixture_finish(fixture);
    CHECK_CONTAINS(SUMMARY(), PAST_THE_LIMIT);
}

TEST(metrics_past_the_limit_are_left_out_with_a_note)
{
    struct fixture *fixture = fixture_begin("run");
    for (unsigned i = 0; i < 4097; i++)
        fixture_metric(
            fixture, "core",
            (struct fixture_metric){.name = test_format("metric_%u", i), .formula = "1"});
    fixture_finish(fixture);
    CHECK_TEXT(REPORT_QUERY("select count(*) from t", "--view", "metrics", "--limit", "0"),
               "4096\n");
    CHECK_CONTAINS(REPORT("--view", "metrics").out, PAST_THE_LIMIT);
}

TEST(a_run_with_no_counters_says_how_to_get_them)
{
    fixture_finish(reports_begin_solver());
    CHECK_CONTAINS(REPORT("--view", "counters").out, "skopa run -c overview");
    struct outcome json = REPORT("--view", "counters", "--format", "json");
    CHECK_TEXT(json.out, "[]\n");
    CHECK_CONTAINS(json.err, "no counters");
}
