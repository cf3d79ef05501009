/* Jobs with ranks that are missing, damaged or not theirs. */
#include "reading.h"

#include <sys/stat.h>

TEST(missing_killed_and_damaged_ranks_are_named_and_the_rest_are_read)
{
    fixture_finish(begin_rank(0, 8, 0, "main"));
    struct fixture *killed = begin_rank(1, 8, 0, "early");
    fixture_flush(killed);
    fixture_abandon(killed);
    struct fixture *signalled = begin_rank(2, 8, 0, "crash");
    encoder_fact(signalled->encoder, "signal", "SIGSEGV");
    encoder_fact(signalled->encoder, "exit_status", "139");
    fixture_finish(signalled);
    REQUIRE(mkdir("job/rank-3", 0777) == 0 && mkdir("job/rank-4", 0777) == 0);
    test_write_file("job/rank-4/capture.skopa", "");
    fixture_finish(begin_rank(5, 8, 0, "secret"));
    REQUIRE(chmod("job/rank-5/capture.skopa", 0) == 0);
    struct reading job = read_job((struct read_options){0});
    CHECK_TEXT(job.samples, "0:7@10 main 1:7@10 early 2:7@10 crash ");
    CHECK_CONTAINS(job.notices, "rank 1: incomplete (the recording was killed");
    CHECK_CONTAINS(job.notices, "rank 2: killed by SIGSEGV\n");
    CHECK_CONTAINS(job.notices, "rank 3: missing (no capture in its folder)\n");
    CHECK_CONTAINS(job.notices, "rank 4: missing (an empty or garbled capture)\n");
    CHECK_CONTAINS(job.notices, "rank 5: missing (no permission to read its capture)\n");
    CHECK_CONTAINS(job.notices, "ranks 6-7: missing (no folder)\n");
    CHECK_TEXT(fact(&job, "complete"), "0");
    CHECK_TEXT(fact(&job, "ranks_read"), "3");
    CHECK_TEXT(fact(&job, "signal"), "SIGSEGV");
    reader_close(job.reader);
}

TEST(a_rank_that_was_not_to_record_is_not_missing)
{
    struct fixture *fixture = begin_rank(0, 64, 0, "main");
    encoder_fact(fixture->encoder, "recorded_ranks", "0-:32");
    fixture_finish(fixture);
    struct reading job = read_job((struct read_options){0});
    CHECK_TEXT(job.notices, "rank 32: missing (no folder)\n");
    CHECK_TEXT(fact(&job, "ranks"), "0,32");
    reader_close(job.reader);
}

static void write_launched(uint32_t rank, uint32_t count, uint64_t start, const char *launch)
{
    struct fixture *fixture = begin_rank(rank, count, start, "main");
    encoder_fact(fixture->encoder, "job", launch);
    fixture_finish(fixture);
}

TEST(what_an_earlier_launch_left_is_named_and_left_out)
{
    write_launched(0, 4, 1000, "12");
    write_launched(1, 4, 0, "11.0");
    write_launched(2, 4, 1002, "12.1");
    write_launched(3, 4, 1005, "12.0");
    write_launched(4, 8, 0, "11.0");
    REQUIRE(mkdir("job/rank-01", 0777) == 0 && mkdir("job/rank-old", 0777) == 0);
    struct reading job = read_job((struct read_options){0});
    CHECK_TEXT(job.samples, "0:7@10 main 2:7@12 main 3:7@15 main ");
    CHECK_TEXT(job.notices, "rank 1: missing (a capture of an earlier launch)\n"
                            "rank 4: left out, as the remains of an earlier launch\n");
    reader_close(job.reader);
}

TEST(records_that_disagree_with_a_lower_ranks_table_are_left_out_aloud)
{
    static const skopa_field numbers[] = {SKOPA_FIELD("x", "", SKOPA_TYPE_UNSIGNED, 0)};
    static const skopa_field texts[] = {SKOPA_FIELD("x", "", SKOPA_TYPE_STRING, 0)};
    static const skopa_schema schemas[] = {SKOPA_SCHEMA("own", SKOPA_SHAPE_INSTANT, texts),
                                           SKOPA_SCHEMA("own", SKOPA_SHAPE_INSTANT, numbers)};
    for (uint32_t rank = 0; rank < 2; rank++) {
        struct fixture *fixture = begin_rank(rank, 2, 0, "main");
        fixture_record(fixture, &schemas[rank], 0, 1, FIXTURE_VALUES({.u = rank ? 99999 : 0}));
        fixture_finish(fixture);
    }
    struct reading job = read_job((struct read_options){0});
    CHECK_TEXT(job.samples, "0:7@10 main 1:7@10 main ");
    CHECK_CONTAINS(job.notices, "rank 1: records are left out whose table has other columns");
    reader_close(job.reader);
}

TEST(a_choice_of_ranks_that_gives_nothing_says_what_there_is)
{
    fixture_finish(begin_rank(0, 3, 0, "main"));
    fixture_finish(begin_rank(1, 3, 0, "main"));
    REQUIRE(mkdir("job/rank-2", 0777) == 0);
    CHECK_TEXT(refusal_of("job", (struct read_options){.ranks = "8-9"}),
               "job has none of the ranks 8-9\nIt has ranks 0-2.");
    CHECK_CONTAINS(refusal_of("job", (struct read_options){.ranks = "2"}),
                   "cannot open job/rank-2/capture.skopa");
    CHECK_CONTAINS(refusal_of("job/rank-0/capture.skopa", (struct read_options){.ranks = "0"}),
                   "is one run");
}
