/* A job's folder holds one launch. */
#include "rank_run.h"

#include <stdio.h>
#include <unistd.h>

#define EARLIER "out holds an earlier run\n  Replace it with --force"

static void record_job(const char *launch, int size, const char *option)
{
    struct process ranks[8];
    for (int rank = size - 1; rank >= 0; rank--)
        ranks[rank] = process_start(
            ARGUMENTS(AS_RANK(launch, rank, size), TICKER_RUN, option, "echo", launch));
    for (int rank = 0; rank < size; rank++)
        SUCCEED(process_wait(ranks[rank]));
}

TEST(a_larger_job_adds_no_rank_to_an_earlier_one)
{
    record_job("first", 2, "-q");
    struct process others[] = {
        process_start(ARGUMENTS(AS_RANK("second", 1, 3), TICKER_RUN, "true")),
        process_start(ARGUMENTS(AS_RANK("second", 2, 3), TICKER_RUN, "true"))};
    CHECK_CONTAINS(RUN(AS_RANK("second", 0, 3), TICKER_RUN, "true").err, EARLIER);
    CHECK_EQUAL(process_wait(others[0]).status, 125);
    CHECK_EQUAL(process_wait(others[1]).status, 125);
    CHECK_TEXT(list_folder("out"), "rank-0\nrank-1\n");
}

TEST(a_folder_whose_ranks_were_removed_by_hand_is_free)
{
    record_job("first", 2, "-q");
    SUCCEED(RUN("rm", "-r", "out/rank-0", "out/rank-1"));
    record_job("second", 3, "-q");
    CHECK_TEXT(list_folder("out"), "rank-0\nrank-1\nrank-2\n");
}

TEST(force_leaves_nothing_of_a_larger_job_but_the_users_files)
{
    record_job("first", 5, "-q");
    SUCCEED(SKOPA("export", "-c", ticker_config(), "out"));
    test_write_file("out/rank-3/notes.txt", "mine");
    REQUIRE(rename("out/rank-4", "kept") == 0 && symlink("../kept", "out/rank-4") == 0);
    record_job("second", 2, "--force");
    CHECK_TEXT(list_folder("out"), "rank-0\nrank-1\nrank-3\n");
    CHECK_TEXT(list_folder("out/rank-3"), "notes.txt\n");
    CHECK(test_exists("kept/capture.skopa"));
    CHECK_CONTAINS(test_read_file("out/rank-1/tally.txt", NULL), "command=echo second");
}

TEST(a_job_and_a_plain_run_replace_each_other_only_with_force)
{
    record_job("first", 2, "-q");
    CHECK_CONTAINS(RUN(TICKER_RUN, "true").err, EARLIER);
    SUCCEED(RUN(TICKER_RUN, "--force", "true"));
    CHECK_TEXT(list_folder("out"), "capture.skopa\nconfig.yaml\ntally.txt\n");
    CHECK_CONTAINS(RUN(AS_RANK("second", 0, 1), TICKER_RUN, "true").err, EARLIER);
    record_job("third", 2, "--force");
    CHECK_TEXT(list_folder("out"), "rank-0\nrank-1\n");
}

TEST(a_rank_whose_program_cannot_be_executed_leaves_no_folder)
{
    /* Linux refuses to execute a file that is open for writing, and only the exec finds that. */
    SUCCEED(RUN("cp", "/bin/true", "busy"));
    FILE *writing = fopen("busy", "ae");
    REQUIRE(writing);
    CHECK_EQUAL(RUN(AS_RANK("first", 0, 1), TICKER_RUN, "./busy").status, 126);
    CHECK(!test_exists("out"));
    (void)fclose(writing);
}

TEST(a_presets_exporters_are_left_for_the_whole_job)
{
    SUCCEED(RUN(AS_RANK("first", 1, 2), test_stage("bin/skopa"), "run", "-o", "out", "--set",
                "exporters.folded={}", "true"));
    CHECK_TEXT(list_folder("out/rank-1"), "capture.skopa\nconfig.yaml\nstacks.folded\n");
}
