/* A job's folder read as one run. */
#include "reading.h"

#include <sys/resource.h>

TEST(ranks_come_in_order_on_one_time_line)
{
    fixture_finish(begin_rank(10, 0, 0, "main;solve"));
    fixture_finish(begin_rank(2, 0, 700, "main;wait"));
    fixture_finish(begin_rank(3, 0, 200, "start;main;solve"));
    struct reading job = read_job((struct read_options){0});
    CHECK_TEXT(job.samples, "2:7@710 main;wait 3:7@210 start;main;solve 10:7@10 main;solve ");
    CHECK_TEXT(fact(&job, "start_unix_ns"), "1800000000000000000");
    CHECK_TEXT(fact(&job, "duration_ns"), "710");
    reader_close(job.reader);
    job = read_job((struct read_options){.ranks = "2-3", .from = 100});
    CHECK_TEXT(job.samples, "2:7@510 main;wait ");
    reader_close(job.reader);
}

TEST(equal_stacks_of_two_ranks_are_one_and_equal_pids_are_two)
{
    fixture_finish(begin_rank(0, 2, 0, "main;solve"));
    struct fixture *other = begin_rank(1, 2, 0, "main;wait");
    fixture_sample(other, fixture_thread(other, 7, 7, "app"), 20, "main;solve", 1);
    (void)fixture_stack(other, "main", SKOPA_STACK_CUT);
    fixture_finish(other);
    struct reading job = read_job((struct read_options){0});
    CHECK_EQUAL(job.catalog->count(job.catalog, SKOPA_CATALOG_STACKS), 4);
    CHECK_EQUAL(job.catalog->count(job.catalog, SKOPA_CATALOG_TRACKS), 2 * 3);
    const skopa_track *thread = job.catalog->track(job.catalog, 6);
    CHECK(thread->kind == SKOPA_TRACK_THREAD && thread->parent == 5 && thread->rank == 2);
    CHECK_TEXT(job.catalog->string(job.catalog, job.catalog->track(job.catalog, 4)->name),
               "rank 1");
    reader_close(job.reader);
}

/* Several parcels each, and new stacks and a new name in the last of them. */
static void write_long_rank(uint32_t rank, uint32_t count, int samples)
{
    struct fixture *fixture = begin_rank(rank, count, count - rank, "first");
    skopa_track_id thread = fixture_thread(fixture, 7, 7, "app");
    for (int i = 0; i < samples; i++)
        fixture_cpu_time(fixture, 100, 1, 1);
    fixture_flush(fixture);
    fixture_sample(fixture, thread, 500, test_format("main;last_%u", rank), 1);
    (void)fixture_thread(fixture, 7, 7, "renamed");
    fixture_finish(fixture);
}

TEST(long_ranks_are_given_whole_or_sorted_and_again_with_the_same_ids)
{
    for (uint32_t rank = 0; rank < 3; rank++)
        write_long_rank(rank, 3, 80000);
    struct reading job = read_job((struct read_options){0});
    CHECK_TEXT(job.samples, "0:7@12 first 0:7@502 main;last_0 1:7@11 first 1:7@501 main;last_1 "
                            "2:7@10 first 2:7@500 main;last_2 ");
    CHECK_TEXT(job.catalog->string(job.catalog, job.catalog->track(job.catalog, 3)->name),
               "renamed");
    uint32_t stacks = job.catalog->count(job.catalog, SKOPA_CATALOG_STACKS);
    skopa_error error;
    struct reader *second = reader_reopen(job.reader, &error);
    REQUIRE_OK(second, &error);
    CHECK_TEXT(read_on(second).samples, job.samples);
    CHECK_EQUAL(job.catalog->count(job.catalog, SKOPA_CATALOG_STACKS), stacks);
    reader_close(second);
    reader_close(job.reader);
    struct reading sorted = read_job((struct read_options){
        .sorted_shapes = SKOPA_SHAPE_BIT(SKOPA_SHAPE_SAMPLE), .sort_folder = "."});
    CHECK_TEXT(sorted.samples, "2:7@10 first 1:7@11 first 0:7@12 first 2:7@500 main;last_2 "
                               "1:7@501 main;last_1 0:7@502 main;last_0 ");
    reader_close(sorted.reader);
}

TEST(many_ranks_need_few_descriptors_and_no_threads)
{
    for (uint32_t rank = 0; rank < 100; rank++)
        fixture_finish(begin_rank(rank, 100, 0, "main"));
    REQUIRE(setrlimit(RLIMIT_NOFILE, &(struct rlimit){40, 40}) == 0);
    struct reading job = read_job((struct read_options){0});
    CHECK_TEXT(fact(&job, "ranks_read"), "100");
    reader_close(job.reader);
    struct rlimit tasks;
    REQUIRE(getrlimit(RLIMIT_NPROC, &tasks) == 0);
    REQUIRE(setrlimit(RLIMIT_NPROC, &(struct rlimit){0, tasks.rlim_max}) == 0);
    struct reading alone = read_job((struct read_options){0});
    REQUIRE(setrlimit(RLIMIT_NPROC, &tasks) == 0);
    CHECK_TEXT(alone.samples, job.samples);
    reader_close(alone.reader);
}

TEST(arrows_of_different_ranks_do_not_meet)
{
    static const skopa_field fields[] = {
        SKOPA_FIELD("leaves", "", SKOPA_TYPE_UNSIGNED, SKOPA_ROLE_FLOW_OUT),
        SKOPA_FIELD("arrives", "", SKOPA_TYPE_UNSIGNED, SKOPA_ROLE_FLOW_IN)};
    static const skopa_schema schema = SKOPA_SCHEMA("hops", SKOPA_SHAPE_INSTANT, fields);
    for (uint32_t rank = 0; rank < 3; rank++) {
        struct fixture *fixture = fixture_begin_rank("job", rank, 3, 0);
        fixture_record(fixture, &schema, 0, 1, FIXTURE_VALUES({.u = 3 - rank}, {.u = 0}));
        fixture_record(fixture, &schema, 0, 2, FIXTURE_VALUES({.u = 0}, {.u = 3 - rank}));
        fixture_finish(fixture);
    }
    skopa_error error;
    skopa_batch batch;
    struct reader *reader = reader_open("job", &(struct read_options){0}, &error);
    REQUIRE_OK(reader && reader_next(reader, &batch, &error) == READ_BATCH, &error);
    REQUIRE(batch.count == 6);
    for (uint64_t i = 0, before = 0; i < 6; i += 2) {
        const skopa_value *start = skopa_record_values(batch.records[i]);
        CHECK(start[0].u > before && start[1].u == 0);
        CHECK_EQUAL(skopa_record_values(batch.records[i + 1])[1].u, start[0].u);
        before = start[0].u;
    }
    reader_close(reader);
}

TEST(the_facts_of_a_job_are_its_ranks_added_up_or_agreed)
{
    for (uint32_t rank = 0; rank < 3; rank++) {
        struct fixture *fixture = begin_rank(rank, 3, 0, "main");
        encoder_fact(fixture->encoder, "kernel", "6.1");
        encoder_number_fact(fixture->encoder, "cpu_count", 4 + rank);
        encoder_number_fact(fixture->encoder, "user_ns", 100 + rank);
        encoder_number_fact(fixture->encoder, "max_rss_bytes", rank == 1 ? 9 : 2);
        encoder_number_fact(fixture->encoder, "exit_status", rank);
        if (rank > 0)
            encoder_number_fact(fixture->encoder, "kernel_ns", 5);
        fixture_finish(fixture);
    }
    struct reading job = read_job((struct read_options){0});
    static const char *const expected[][2] = {
        {"kernel", "6.1"}, {"cpu_count", "none"},  {"user_ns", "303"},   {"kernel_ns", "none"},
        {"ranks", "0-2"},  {"max_rss_bytes", "9"}, {"exit_status", "1"}, {"complete", "1"},
        {"rank", "none"},  {"host", "node"},       {"host_count", "1"},  {"clock_error_ns", "0"}};
    for (size_t i = 0; i < sizeof expected / sizeof expected[0]; i++)
        CHECK_TEXT(fact(&job, expected[i][0]), expected[i][1]);
    CHECK_TEXT(job.catalog->find_rank_fact(job.catalog, 3, "cpu_count"), "6");
    reader_close(job.reader);
}

TEST(clocks_are_trusted_as_far_as_the_two_worst_hosts_allow)
{
    static const uint64_t errors[] = {2000000, 7000000, 7000000, 500000, 0};
    static const char *const hosts[] = {"a", "b", "b", "c", "d"};
    for (uint32_t rank = 0; rank < 5; rank++) {
        struct fixture *fixture = begin_rank(rank, 5, 0, "main");
        encoder_fact(fixture->encoder, "host", hosts[rank]);
        if (errors[rank])
            encoder_number_fact(fixture->encoder, "clock_error_ns", errors[rank]);
        fixture_finish(fixture);
    }
    struct reading job = read_job((struct read_options){.ranks = "0-3"});
    CHECK_TEXT(fact(&job, "clock_error_ns"), "9000000");
    CHECK_CONTAINS(fact(&job, "clocks"), "3 hosts were within 9.0 ms");
    CHECK_TEXT(fact(&job, "host"), "none");
    reader_close(job.reader);
    job = read_job((struct read_options){0});
    CHECK_TEXT(fact(&job, "clock_error_ns"), "none");
    CHECK_CONTAINS(fact(&job, "clocks"), "1 of the 4 hosts are not known to be synchronised");
    reader_close(job.reader);
}

TEST(a_filter_may_fit_in_some_ranks_only)
{
    static const char *const names[] = {"app", "reader", "writer"};
    for (uint32_t rank = 0; rank < 3; rank++) {
        struct fixture *fixture = begin_rank(rank, 3, 0, "main");
        fixture_sample(fixture, fixture_thread(fixture, 7, 8, names[rank]), 20, names[rank], 1);
        fixture_finish(fixture);
    }
    struct reading job =
        read_job((struct read_options){.filter.threads = {{"reader", "writer"}, 2}});
    CHECK_TEXT(job.samples, "1:8@20 reader 2:8@20 writer ");
    CHECK_EQUAL(job.catalog->rank(job.catalog, 1)->state, SKOPA_RANK_FILTERED);
    CHECK(job.catalog->is_left_out(job.catalog, 3) && !job.catalog->is_left_out(job.catalog, 4));
    CHECK_TEXT(fact(&job, "complete"), "1");
    reader_close(job.reader);
    CHECK_CONTAINS(
        refusal_of("job", (struct read_options){.filter.threads = {{"reader", "typo"}, 2}}),
        "--thread 'typo' fits nothing in any chosen rank");
    CHECK_CONTAINS(refusal_of("job", (struct read_options){.filter.threads = {{"typo"}, 1}}),
                   "no thread has the id or name 'typo'");
    CHECK_CONTAINS(refusal_of("job", (struct read_options){.filter.threads = {{"typo"}, 1}}),
                   "That is of rank 0.");
}

TEST(a_notice_of_many_ranks_is_given_once)
{
    for (uint32_t rank = 0; rank < 4; rank++) {
        struct fixture *fixture = begin_rank(rank, 4, 0, "main");
        skopa_error notice;
        skopa_fail(&notice, SKOPA_ERROR_UNSUPPORTED, "no counters");
        encoder_notice(fixture->encoder, "cpu", &notice);
        skopa_fail(&notice, SKOPA_ERROR_LIMIT, "%u were dropped", 999 + rank);
        if (rank != 1)
            encoder_notice(fixture->encoder, "cpu", &notice);
        fixture_finish(fixture);
    }
    struct reading job = read_job((struct read_options){0});
    CHECK_TEXT(job.notices,
               "no counters\nranks 0,2-3, with the numbers of rank 0: 999 were dropped\n");
    reader_close(job.reader);
}

TEST(notices_that_differ_in_a_digit_are_not_lost)
{
    static const char *const texts[] = {"no l1d_cache", "no l2d_cache", "GPU 0 is busy",
                                        "GPU 1 is busy"};
    for (uint32_t rank = 0; rank < 2; rank++) {
        struct fixture *fixture = begin_rank(rank, 2, 0, "main");
        for (size_t i = rank; i < sizeof texts / sizeof *texts; i++) {
            skopa_error notice;
            skopa_fail(&notice, SKOPA_ERROR_UNSUPPORTED, "%s", texts[i]);
            encoder_notice(fixture->encoder, "cpu", &notice);
        }
        fixture_finish(fixture);
    }
    struct reading job = read_job((struct read_options){0});
    CHECK_TEXT(job.notices, "rank 0: no l1d_cache\nno l2d_cache\nGPU 0 is busy\nGPU 1 is busy\n");
    reader_close(job.reader);
}
