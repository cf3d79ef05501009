/* The view `source`. A fixture's frame lies in app.c, on the line that is its name's length. */
#include "reports.h"

#define LINES "select function, file, line, self_ns / 1000000, total_ns / 1000000 from t"

TEST(a_line_has_its_own_time_and_that_of_its_calls_with_recursion_counted_once)
{
    struct fixture *fixture = fixture_begin("run");
    reports_add_samples(fixture, "main;walk;walk;walk", 0, 30);
    reports_add_samples(fixture, "main;walk;visit", 30, 10);
    fixture_finish(fixture);
    CHECK_TEXT(REPORT_QUERY(LINES, "--view", "source", "--function", "walk"),
               "walk|app.c|4|30|40\n");
    CHECK_CONTAINS(SKOPA("report", "run", "--view", "source", "--function", "wlak").err, "'walk'");
}

TEST(source_text_is_shown_where_it_is_found_however_its_lines_end_and_stays_text)
{
    fixture_finish(reports_begin_solver());
    const char *text = REPORT("--view", "source", "--function", "solve").out;
    CHECK_CONTAINS(text, "app.c (not found here; --source-dir");
    CHECK_CONTAINS(text, "93.3%  100.0%  750 ms     5\n");

    SUCCEED(RUN("mkdir", "tree"));
    test_write_file("tree/app.c",
                    "\xef\xbb\xbfone\r\ntwo\r\nthree\rfour\n\tfive\x1b[2J\r\nsix\n\neight");
    text = REPORT("--function", "solve", "--source-dir", "tree").out;
    CHECK_CONTAINS(text, " 3  three\n");
    CHECK_CONTAINS(text, "750 ms     5          five\\x1b[2J\n");
    CHECK_CONTAINS(text, " 6  six\n");
    CHECK_LACKS(text, "two");
    CHECK_LACKS(text, "eight");
    CHECK_CONTAINS(SKOPA("report", "run", "--source-dir", "tre").err, "no folder 'tre'");
}
