/* The command line of `skopa report`, and its failures. */
#include "reports.h"

static void check_failure(struct outcome outcome, int status, const char *complaint)
{
    CHECK_EQUAL(outcome.status, status);
    CHECK_CONTAINS(outcome.err, complaint);
    CHECK_TEXT(outcome.out, "");
}

TEST(wrong_usage_exits_with_2_and_names_the_mistake)
{
    check_failure(SKOPA("report"), 2, "needs a run");
    check_failure(SKOPA("report", "a", "b"), 2, "takes one run");
    check_failure(SKOPA("report", "a/rank-0", "a/rank-1"), 2, "the folder that holds the ranks");
    check_failure(SKOPA("report", "a", "--view", "function"), 2, "Did you mean 'functions'?");
    check_failure(SKOPA("report", "a", "--view"), 2, "--view needs a value");
    check_failure(SKOPA("report", "a", "--format", "xml"), 2, "text, csv, json");
    check_failure(SKOPA("report", "a", "--limit", "-1"), 2, "--limit: '-1' is not a whole");
    check_failure(SKOPA("report", "a", "--from", "3"), 2, "--from: ");
    check_failure(SKOPA("report", "a", "--from", "2s", "--to", "1s"), 2, "later than --from");
    check_failure(SKOPA("report", "a", "--to", "0"), 2, "later than --from");
    check_failure(SKOPA("report", "a", "--view", "counters", "--function", "f"), 2, "callers");
    CHECK_CONTAINS(SUCCEED(SKOPA("report", "--help")).out, "--function NAME");
}

TEST(a_failure_exits_with_1_and_names_the_cause)
{
    check_failure(SKOPA("report", "absent"), 1, "cannot open absent");
    test_write_file("notes.txt", test_format("%0500d", 0));
    check_failure(SKOPA("report", "notes.txt"), 1, "not a skopa capture");
    fixture_finish(reports_begin_solver());
    check_failure(SKOPA("report", "run", "--from", "3s"), 1, "the run, which took 2.00 s");
    check_failure(RUN("sh", "-c", "\"$0\" report run >/dev/full", test_stage("bin/skopa")), 1,
                  "no space left on device");
}

TEST(a_capture_is_read_by_its_own_path_with_options_first)
{
    fixture_finish(reports_begin_solver());
    CHECK_TEXT(SUCCEED(SKOPA("report", "--view=summary", "run/capture.skopa")).out, SUMMARY());
}
