/* A job's GPUs, whose numbers, pids and dispatch ids are each rank's own. */
#include "gpu_counter_fixture.h"
#include "job.h"

#define BUSY                                                                                       \
    "select rank, device, host, ranks, busy_ns / 1000000, observed_ns / 1000000 from gpu_busy"

/* GPU 0 runs `gemm` from the rank's start, while its thread is sampled in a function of its own. */
static struct fixture *begin_on_gpu(uint32_t rank, uint32_t count, const char *host, uint64_t start,
                                    uint64_t busy)
{
    struct fixture *fixture = job_begin_rank(rank, count, host, start);
    fixture_gpu(fixture, 0);
    FIXTURE_KERNEL(fixture, "gemm", 0, MS(busy), .call = 1);
    fixture_sample(fixture, fixture_thread(fixture, 7, 8, NULL), MS(900),
                   test_format("main;work%u", rank), MS(1));
    return fixture;
}

TEST(gpus_of_one_number_on_two_hosts_are_two_each_over_its_own_ranks_time)
{
    fixture_finish(begin_on_gpu(0, 2, "a", 0, 300));
    fixture_finish(begin_on_gpu(1, 2, "b", 50, 100));
    job_export();
    CHECK_TEXT(QUERY(BUSY), "1|0|b|1|100|1000\n0|0|a|1|300|1000");
    CHECK_TEXT(QUERY("select rank, start_ns / 1000000, duration_ns / 1000000, hottest_function, "
                     "sampled_ns from gpu_gaps"),
               "1|150|900|work1|1000000\n0|300|700|work0|1000000");
    CHECK_TEXT(QUERY("select rank, pid, guid, dispatch_id, track from kernels"),
               "0|7|7|1|GPU 0/queue 0\n1|7|10000007|1|GPU 0/queue 0");
    const char *text = REPORT("--view", "kernels").out;
    CHECK_CONTAINS(text, "Longest idle gaps of GPU 0 of rank 1\n");
    CHECK_CONTAINS(text, "GPU 0 of rank 1 was idle 90.0% of the time");
    CHECK_CONTAINS(text, "2 GPUs in all were mostly idle");
}

TEST(a_gpu_that_ranks_share_is_busy_while_any_of_them_uses_it)
{
    struct fixture *fixture = job_begin_rank(0, 3, "a", 0);
    fixture_gpu(fixture, 0);
    fixture_sample(fixture, fixture_thread(fixture, 7, 8, NULL), MS(900), "bystander", MS(50));
    fixture_finish(fixture);
    fixture_finish(begin_on_gpu(1, 3, "a", 100, 300));
    fixture_finish(begin_on_gpu(2, 3, "a", 200, 300));
    job_export();
    CHECK_TEXT(QUERY(BUSY), "1|0|a|2|400|1100");
    CHECK_TEXT(QUERY("select group_concat(name) from gpu_gap_activity"), "work1,work2");
    CHECK_TEXT(QUERY("select calls, total_ns / 1000000 from kernel_totals"), "2|600");
}

TEST(gpus_of_one_host_are_told_apart_by_their_addresses)
{
    for (uint32_t rank = 0; rank < 2; rank++) {
        struct fixture *fixture = job_begin_rank(rank, 2, "a", 0);
        fixture_record(fixture, skopa_schema_gpu_devices(), 0, 0,
                       FIXTURE_VALUES({0}, {0}, {SKOPA_MISSING_UNSIGNED}, {0},
                                      fixture_text(fixture, test_format("0000:0%u:00.0", rank)),
                                      {1}, {1}));
        FIXTURE_KERNEL(fixture, "gemm", 0, MS(300));
        fixture_finish(fixture);
    }
    job_export();
    CHECK_TEXT(QUERY(BUSY), "0|0|a|1|300|1000\n1|0|a|1|300|1000");
}

TEST(a_gpu_is_observed_while_any_of_its_own_ranks_has_selected)
{
    for (uint32_t rank = 0; rank < 3; rank++) {
        struct fixture *fixture =
            begin_on_gpu(rank, 3, rank < 2 ? "a" : "b", 100 * (uint64_t)rank, 10);
        skopa_value values[SKOPA_MAX_FIELDS] = {[SKOPA_SELECTION_DURATION].u = MS(150)};
        encoder_fact(fixture->encoder, "selection", "the region solve");
        fixture_record(fixture, skopa_schema_selection(), 0, 0, values);
        fixture_finish(fixture);
    }
    job_export();
    CHECK_TEXT(QUERY(BUSY), "0|0|a|2|20|250\n2|0|b|1|10|150");
    CHECK_CONTAINS(SUMMARY(), "selected 150 ms");
}

TEST(gpu_counters_are_of_all_gpus_of_one_architecture)
{
    for (uint32_t rank = 0; rank < 2; rank++) {
        struct fixture *fixture = job_begin_rank(rank, 2, "a", 0);
        const struct fixture_work work = {"gemm", 100, 50, .device = rank, .call = 1};
        fixture_gpu(fixture, rank);
        fixture_gpu_event(fixture, rank, "HIT", NULL, NULL, NULL);
        fixture_gpu_event(fixture, rank, "MISS", NULL, NULL, NULL);
        fixture_gpu_event(fixture, rank, "hit_rate", "%", "100 * HIT / (HIT + MISS)", NULL);
        fixture_kernel(fixture, work);
        fixture_gpu_reading(fixture, work, "HIT", rank ? 140 : 10);
        fixture_gpu_reading(fixture, work, "MISS", rank ? 20 : 30);
        fixture_finish(fixture);
    }
    job_export();
    CHECK_TEXT(
        QUERY("select name, mean, dispatches, device, architecture, status from kernel_counters"),
        "hit_rate|75.0|2||gfx90a|exact\nHIT|75.0|2||gfx90a|exact\nMISS|25.0|2||gfx90a|exact");
    CHECK_TEXT(QUERY("select rank, device, agent_abs_index, value from counters_collection where "
                     "is_derived"),
               "0|0|2|25.0\n1|1|3|87.5");
    CHECK_CONTAINS(REPORT("--view", "gpu-counters").out, "gemm (2 on the job's gfx90a GPUs)");
}

TEST(rocprofv3_files_of_equal_pids_stay_apart)
{
    fixture_finish(begin_on_gpu(0, 3, "a", 0, 1));
    fixture_finish(begin_on_gpu(1, 3, "b", 0, 2));
    fixture_finish(begin_on_gpu(2, 3, "a", 0, 3));
    SUCCEED(SKOPA("export", "run", "-e", "csv", "--set", "exporters.csv.layout=rocprofv3", "-o",
                  "out"));
    const char *const stems[] = {"a/7", "b/7", "a/7-rank-2"};
    for (unsigned i = 0; i < 3; i++) {
        CHECK_CONTAINS(test_read_file(test_format("out/csv/%s_kernel_stats.csv", stems[i]), NULL),
                       test_format("\"gemm\",1,%u000000,", i + 1));
        CHECK_TEXT(
            job_query_csv(test_read_file(test_format("out/csv/%s_agent_info.csv", stems[i]), NULL),
                          "select count(*) from t"),
            "1");
    }
}
