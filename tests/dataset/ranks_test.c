/* Exporting rank by rank, and merging the ranks' outputs. */
#include "engine.h"

#include <sys/stat.h>

static const char *list(const char *folder)
{
    return SUCCEED(RUN("env", "LC_ALL=C", "ls", "-A", folder)).out;
}

TEST(chosen_ranks_replace_the_dataset_with_a_warning)
{
    job_write("job", 4);
    CHECK_LACKS(SUCCEED(SKOPA("export", "job", "-e", "dataset")).err, "only a part");
    CHECK_TEXT(list("job/dataset/run"), "_columns\nrank=0\nrank=1\nrank=2\nrank=3\n");
    CHECK_CONTAINS(SUCCEED(SKOPA("export", "job/", "-e", "dataset", "--ranks", "1,3")).err,
                   "now hold only a part");
    CHECK_TEXT(list("job/dataset/run"), "_columns\nrank=1\nrank=3\n");
    CHECK_TEXT(list("job"), ".skopa-outputs\ndataset\nrank-0\nrank-1\nrank-2\nrank-3\n");
}

TEST(one_ranks_folder_gives_a_dataset_of_that_rank)
{
    job_write("job", 4);
    SUCCEED(SKOPA("export", "job/rank-3", "-e", "dataset"));
    CHECK_TEXT(list("job/rank-3/dataset/run"), "_columns\nrank=3\n");
}

TEST(a_window_lies_on_the_jobs_time_line)
{
    job_write("job", 5);
    CHECK_CONTAINS(
        SUCCEED(SKOPA("export", "job", "-e", "dataset", "--from", "2ms", "--to", "4ms")).err,
        "the options choose nothing of rank 4\n");
    CHECK_TEXT(engine_ask("job", "SELECT rank, count(*), min(time_ns) FROM samples GROUP BY 1 "
                                 "ORDER BY 1;"),
               "0|2|2000000\n1|2|1000000\n2|2|0\n3|1|0\n");
}

TEST(a_filter_keeps_the_ranks_that_it_fits_and_a_mistyped_one_is_refused)
{
    for (uint32_t rank = 0; rank < 3; rank++) {
        struct fixture *fixture = job_begin_rank("job", rank, 3);
        skopa_track_id thread = fixture_thread(fixture, 7, 9, test_format("io%u", rank));
        fixture_sample(fixture, thread, 0, "write", 1);
        fixture_finish(fixture);
    }
    SUCCEED(SKOPA("export", "job", "-e", "dataset", "--thread", "io0", "--thread", "io2"));
    CHECK_TEXT(list("job/dataset/samples"), "_columns\nrank=0\nrank=2\n");
    struct outcome outcome =
        SKOPA("export", "job", "-e", "dataset", "--thread", "io0", "--thread", "oi2");
    CHECK_EQUAL(outcome.status, 1);
    CHECK_CONTAINS(outcome.err, "'oi2'");
    CHECK(test_exists("job/dataset/samples/rank=2"));
}

static struct outcome record_rank(int rank, const char *setting)
{
    return RUN("env", test_format("PMI_RANK=%d", rank), "PMI_SIZE=2", test_stage("bin/skopa"),
               "run", "-c", "hotspots", "-o", "job", "--force", "-e", "dataset", "--set", setting,
               "--", "true");
}

TEST(a_rank_that_is_recorded_again_replaces_its_own_part)
{
    SUCCEED(record_rank(0, "exporters.dataset.live=true"));
    SUCCEED(record_rank(1, "exporters.dataset.live=false"));
    CHECK_TEXT(list("job/dataset/threads"), "_columns\nrank=0\nrank=1\n");
    CHECK(!test_exists("job/rank-0/dataset"));
    CHECK_TEXT(SUCCEED(record_rank(1, "exporters.dataset.tables=[processes]")).err, "");
    CHECK_TEXT(list("job/dataset/threads"), "_columns\nrank=0\n");
    CHECK_TEXT(list("job/dataset/processes"), "_columns\nrank=0\nrank=1\n");
}

TEST(a_users_own_folder_called_dataset_is_left_alone)
{
    job_write("job", 2);
    REQUIRE(mkdir("job/dataset", 0755) == 0);
    test_write_file("job/dataset/input", "precious");
    const char *refusal = "already has a dataset that skopa did not write";
    CHECK_CONTAINS(SKOPA("export", "job", "-e", "dataset").err, refusal);
    CHECK_CONTAINS(record_rank(1, "exporters.dataset.live=false").err, refusal);
    CHECK_TEXT(list("job/dataset"), "input\n");
}

static struct outcome export_parts(const char *fault, const char *timeout)
{
    return RUN("env", test_format("PARTS_FAULT=%s", fault), test_stage("bin/skopa"), "export",
               "job", "-e", "parts", "--set",
               test_format("plugin_path=[%s]", test_stage("tests/plugins")), "--set",
               test_format("plugin_timeout=%s", timeout));
}

TEST(a_failure_on_one_rank_names_it_and_keeps_the_earlier_output)
{
    job_write("job", 3);
    SUCCEED(export_parts("none", "10s"));
    CHECK_CONTAINS(export_parts("crash", "10s").err, "parts: rank 1: crashed in finish");
    CHECK_CONTAINS(export_parts("hang", "30ms").err, "parts: rank 1: hung in finish");
    struct outcome outcome = export_parts("differ", "10s");
    CHECK_EQUAL(outcome.status, 1);
    CHECK_CONTAINS(outcome.err, "another rank wrote a different job/parts/common\n");
    CHECK_TEXT(list("job"), ".skopa-outputs\nparts\nrank-0\nrank-1\nrank-2\n");
    CHECK_TEXT(test_read_file("job/parts/common", NULL), "a");
}
