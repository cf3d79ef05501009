/* Time by source line, from a real run. */
#include "profile.h"

TEST(the_source_view_puts_a_functions_time_on_its_hot_lines)
{
    const char *lines = SUCCEED(PROFILE("pcsample: {}", WORKLOAD("two_lines"))).out;
    test_write_file("lines.csv", SUCCEED(SKOPA("report", "out", "--view", "source", "--function",
                                               "work", "--format", "csv"))
                                     .out);
    const char *hottest = "select group_concat(line) from (select line from t"
                          " where share + 0 > 0.08 order by share + 0 desc)";
    CHECK_TEXT(SUCCEED(RUN("sqlite3", "", ".import --csv lines.csv t", hottest)).out,
               test_format("%s\n", lines));
}

TEST(the_source_view_of_a_stripped_function_says_how_to_get_lines)
{
    SUCCEED(RUN("strip", "-g", "-o", "stripped", WORKLOAD("two_lines")));
    SUCCEED(PROFILE("pcsample: {}", "./stripped"));
    CHECK_CONTAINS(SUCCEED(SKOPA("report", "out", "--view", "source", "--function", "work")).out,
                   "has no source line. Build with -g");
}
