/* The view `counters`: exact, estimated or missing, and never a zero for what was not counted. */
#include "reports.h"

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

TEST(a_run_with_no_counters_says_how_to_get_them)
{
    fixture_finish(reports_begin_solver());
    CHECK_CONTAINS(REPORT("--view", "counters").out, "skopa run -c overview");
    struct outcome json = REPORT("--view", "counters", "--format", "json");
    CHECK_TEXT(json.out, "[]\n");
    CHECK_CONTAINS(json.err, "no counters");
}
