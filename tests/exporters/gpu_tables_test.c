/* The tables of GPU work, and the queries that people write for AMD's rocpd. */
#include "gpu_fixture.h"
#include "tables.h"

static struct fixture *begin_gpu_run(void)
{
    struct fixture *fixture = fixture_begin("run");
    fixture_gpu(fixture, 0);
    fixture_gpu(fixture, 1);
    fixture_call(fixture, "hipLaunchKernel", SKOPA_CALL_KIND_LAUNCH, 900, 50, 1);
    fixture_launch(fixture, "gemm", 920, 1);
    FIXTURE_KERNEL(fixture, "gemm", 1000, 3001, .device = 1, .queue = 4, .call = 1,
                   .region = "step");
    FIXTURE_KERNEL(fixture, "gemm", 5000, 4500, .pid = 20);
    FIXTURE_KERNEL(fixture, "=axpy", 6000, 2499);
    fixture_call(fixture, "hipMemcpy", SKOPA_CALL_KIND_COPY, 100, 400, 2);
    FIXTURE_COPY(fixture, .start = 200, 250, FIXTURE_HOST, 1, 4096, .call = 2, .region = "step");
    fixture_region(fixture, "step", 50, 1000);
    encoder_number_fact(fixture->encoder, "duration_ns", 10000);
    return fixture;
}

TEST(kernels_and_copies_have_the_columns_and_words_of_rocpd)
{
    tables_export(begin_gpu_run());
    CHECK_BOTH(
        "kernels",
        "select id, name, start, end, duration, pid, tid, region, category, agent_abs_index,"
        " agent_log_index, agent_type_index, agent_type, queue_id, stream_id, corr_id, grid_x,"
        " workgroup_x, lds_size, scratch_size, sgpr_count, track from kernels limit 2",
        "1|gemm|1000|4001|3001|7|8|step|KERNEL_DISPATCH|3|3|1|GPU|4||1|1024|64|600|16|24|"
        "GPU 1/queue 4\n"
        "2|gemm|5000|9500|4500|20|21||KERNEL_DISPATCH|2|2|0|GPU|0|||1024|64|600|16|24|"
        "GPU 0/queue 0");
    CHECK_BOTH("memory_copies",
               "select name, category, start, end, size, pid, tid, region_name, src_agent_type,"
               " src_agent_abs_index, dst_agent_type, dst_agent_abs_index, dst_agent_type_index"
               " from memory_copies",
               "MEMORY_COPY_HOST_TO_DEVICE|MEMORY_COPY|200|450|4096|7|8|step|CPU|0|GPU|3|1");
    CHECK_BOTH("memory_copies",
               "select src_device, dst_device, src_gpu, dst_gpu from memory_copies",
               "CPU|gfx90a||1");
    CHECK_BOTH("gpu_launches", "select time_ns, pid, tid, name, corr_id from gpu_launches",
               "920|7|8|gemm|1");
    CHECK_BOTH("gpu_devices", "select device, architecture from gpu_devices", "0|gfx90a\n1|gfx90a");
}

TEST(top_kernels_is_in_microseconds)
{
    tables_export(begin_gpu_run());
    CHECK_TEXT(process_query(DATABASE, "select * from top_kernels"),
               "gemm|2|7.501|3.75|75.01\n=axpy|1|2.499|2.499|24.99");
    CHECK_CONTAINS(test_read_file("run/csv/top_kernels.csv", NULL), "\r\n'=axpy,1,2.499,");
}

TEST(regions_holds_the_calls_and_joins_them_to_their_work)
{
    tables_export(begin_gpu_run());
    CHECK_BOTH("regions", "select name, category, start, end, tid, stack_id from regions",
               "hipLaunchKernel|HIP_RUNTIME_API_EXT|900|950|8|1\n"
               "hipMemcpy|HIP_RUNTIME_API_EXT|100|500|8|2\nstep|MARKER_CORE_RANGE_API|50|1050|8|");
    CHECK_BOTH("regions",
               "select name, marker_category from regions where category like 'MARKER_%'",
               "step|roctx");
    CHECK_TEXT(process_query(DATABASE,
                             "select R.name, K.name, K.start - R.end from regions R join kernels K"
                             " on K.stack_id = R.stack_id and K.guid = R.guid"
                             " where R.category like 'HIP_%'"),
               "hipLaunchKernel|gemm|50");
    CHECK_BOTH("region_totals", "select name from region_totals", "step");
    CHECK_LACKS(SUCCEED(SKOPA("report", "run", "--view", "regions")).out, "hip");
}

TEST(the_exporters_hold_the_tables_of_the_report)
{
    tables_export(begin_gpu_run());
    CHECK_BOTH("kernel_totals",
               "select calls, total_ns, mean_ns, min_ns, max_ns from kernel_totals",
               "2|7501|3750|3001|4500\n1|2499|2499|2499|2499");
    CHECK_BOTH("copy_totals", "select direction, bytes from copy_totals", "host to device|4096");
    CHECK_BOTH("gpu_busy", "select device, busy_ns, observed_ns, status from gpu_busy",
               "0|4500|10000|exact\n1|3251|10000|exact");
    CHECK_BOTH("gpu_gaps",
               "select start_ns, duration_ns, previous, next, region, longest_call"
               " from gpu_gaps where device = 1 and gap = 2",
               "450|550|host to device|gemm|step|hipLaunchKernel");
}

TEST(a_gpu_run_with_no_work_still_answers_the_queries)
{
    struct fixture *fixture = fixture_begin("run");
    fixture_record(fixture, skopa_schema_gpu_memory(), fixture_gpu(fixture, 0), 5,
                   FIXTURE_VALUES(fixture_text(fixture, "app"), {64}, {7}, {0}));
    tables_export(fixture);
    CHECK_BOTH("kernels", "select count(\"end\") from kernels", "0");
    CHECK_BOTH("memory_copies", "select count(size) from memory_copies", "0");
    CHECK_BOTH("top_kernels", "select count(total_calls) from top_kernels", "0");
    CHECK_COLUMNS("gpu_memory", "time_ns,pid,tid,track,name,bytes,device");
    CHECK_BOTH("gpu_memory", "select * from gpu_memory", "5|7||GPU 0|app|64|0");
}
