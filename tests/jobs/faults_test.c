/* Jobs with ranks that are missing, damaged or not theirs. */
#include "process.h"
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

TEST(a_rank_that_died_before_the_filter_could_fit_is_still_named)
{
    struct fixture *crashed = begin_rank(0, 3, 0, "main");
    encoder_fact(crashed->encoder, "selection", "its own");
    fixture_flush(crashed);
    encoder_fact(crashed->encoder, "signal", "SIGSEGV");
    encoder_fact(crashed->encoder, "exit_status", "139");
    fixture_finish(crashed);
    struct fixture *whole = begin_rank(1, 3, 0, "main");
    fixture_sample(whole, fixture_thread(whole, 7, 8, "worker"), 20, "help", 1);
    encoder_fact(whole->encoder, "exit_status", "0");
    fixture_finish(whole);
    struct fixture *killed = begin_rank(2, 3, 0, "main");
    fixture_flush(killed);
    fixture_abandon(killed);
    struct reading job = read_job((struct read_options){.filter.threads = {{"worker"}, 1}});
    CHECK_TEXT(job.samples, "1:8@20 help ");
    CHECK_CONTAINS(job.notices, "rank 0: killed by SIGSEGV\n");
    CHECK_CONTAINS(job.notices, "rank 2: incomplete (the recording was killed");
    CHECK_TEXT(fact(&job, "exit_status"), "139");
    CHECK_TEXT(fact(&job, "complete"), "0");
    CHECK_TEXT(fact(&job, "ranks_read"), "1");
    CHECK_TEXT(fact(&job, "selection"), "none");
    reader_close(job.reader);
}

TEST(a_capture_that_was_copied_onto_its_own_end_is_read_once_in_each_reading)
{
    fixture_finish(begin_rank(0, 2, 0, "main"));
    fixture_finish(begin_rank(1, 2, 0, "main"));
    SUCCEED(RUN("sh", "-c", "cd job/rank-0 && cp capture.skopa copy && cat copy >>capture.skopa"));
    struct reading job = read_job((struct read_options){0});
    CHECK_TEXT(job.samples, "0:7@10 main 1:7@10 main ");
    CHECK_CONTAINS(job.notices, "rank 0: incomplete");
    skopa_error error;
    struct reader *again = reader_reopen(job.reader, &error);
    REQUIRE_OK(again, &error);
    CHECK_TEXT(read_on(again).samples, job.samples);
    reader_close(again);
    reader_close(job.reader);
}

/* Rank 1 begins 5 ns after rank 0, and loses its first chunk. */
static struct reading read_with_lost_beginning(void (*end)(struct fixture *))
{
    for (uint32_t rank = 0; rank < 2; rank++) {
        struct fixture *fixture = fixture_begin_rank("job", rank, 8, UINT64_C(5) * rank);
        encoder_fact(fixture->encoder, "recorded_ranks", "0-1");
        fixture_flush(fixture);
        fixture_sample(fixture, fixture_thread(fixture, 7, 7, "app"), 10, "main", 1);
        (rank ? end : fixture_finish)(fixture);
    }
    SUCCEED(RUN("sh", "-c", "printf damage | dd of=job/rank-1/capture.skopa conv=notrunc"));
    return read_job((struct read_options){0});
}

TEST(a_rank_whose_beginning_is_damaged_keeps_its_place_and_is_named_once)
{
    struct reading job = read_with_lost_beginning(fixture_finish);
    CHECK_TEXT(job.samples, "0:7@10 main 1:7@15 main ");
    CHECK_TEXT(job.notices, "rank 1: incomplete (a part of the recording is lost)\n");
    reader_close(job.reader);
}

TEST(a_rank_whose_beginning_has_no_copy_is_not_taken_for_an_earlier_launch)
{
    struct reading job = read_with_lost_beginning(fixture_abandon);
    CHECK_TEXT(job.samples, "0:7@10 main 1:7@10 main ");
    CHECK_CONTAINS(job.notices, "rank 1: its start is lost, so it is placed at the job's time 0");
    CHECK_CONTAINS(fact(&job, "clocks"), "The start of rank 1 is not known");
    reader_close(job.reader);
}
