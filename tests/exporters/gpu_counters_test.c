/* GPU counters in the csv and sqlite exporters. */
#include "gpu_counter_fixture.h"
#include "tables.h"

TEST(each_dispatch_has_its_counters_and_the_metrics_that_they_complete)
{
    tables_export(fixture_begin_gpu_counters());
    CHECK_BOTH(
        "counters_collection",
        "select dispatch_id, kernel_name, counter_name, iif(value = '', null, value + 0.0), "
        "is_derived from counters_collection",
        "1|gemm|HIT|10.0|0\n1|gemm|MISS|30.0|0\n1|gemm|hit_rate|25.0|1\n2|gemm|WAVES|1000.0|0\n"
        "3|gemm|HIT|150.0|0\n3|gemm|MISS|10.0|0\n3|gemm|hit_rate|93.75|1\n"
        "4|gemm|HIT|1000.0|0\n4|gemm|WAVES|3000.0|0\n"
        "5|relu|HIT|0.0|0\n5|relu|MISS|0.0|0\n5|relu|hit_rate||1");
    CHECK_BOTH(
        "counters_collection",
        "select start, end, duration, pid, tid, queue_id, kernel_id, grid_size, grid_size_y,"
        " workgroup_size, lds_block_size, scratch_size, vgpr_count, accum_vgpr_count, sgpr_count,"
        " agent_abs_index, agent_type, stack_id from counters_collection where id + 0 = 4",
        "200|250|50|7|8|3|5|6144|2|64|600|16|32|4|24|2|GPU|2");
    CHECK_BOTH("kernel_counters", "select total, status from kernel_counters where name = 'WAVES'",
               "8000|estimated\n|missing");
}

TEST(interleaved_processes_and_gpus_keep_their_own_counters)
{
    struct fixture *fixture = fixture_begin("run");
    fixture_gpu_event(fixture, 0, "sum", NULL, "A + B", NULL);
    fixture_gpu_event(fixture, 1, "sum", NULL, "2 * (A + B)", NULL);
    const struct fixture_work works[] = {{.name = "k", .call = 1, .queue = 1},
                                         {.name = "k", .call = 1, .queue = 2, .pid = 20},
                                         {.name = "k", .call = 1, .queue = 3, .device = 1},
                                         {.name = "k", .call = 2, .start = 9}};
    for (uint64_t i = 0; i < 3; i++) {
        fixture_kernel(fixture, works[i]);
        fixture_gpu_reading(fixture, works[i], "A", i + 1);
    }
    for (uint64_t i = 0; i < 3; i++)
        fixture_gpu_reading(fixture, works[i], "B", 10 * (i + 1));
    /* Its record of `kernels` was lost. */
    fixture_gpu_reading(fixture, works[3], "A", 4);
    fixture_gpu_reading(fixture, works[3], "B", 40);
    tables_export(fixture);
    CHECK_TEXT(process_query(
                   DATABASE,
                   "select pid, device, queue_id, value from counters_collection where is_derived"),
               "7|0|1|11.0\n20|0|2|22.0\n7|1|3|66.0\n7|0||44.0");
}

TEST(rocprofv3_counter_collection_has_its_columns_and_digits)
{
    fixture_finish(fixture_begin_gpu_counters());
    struct outcome outcome =
        SUCCEED(SKOPA("export", "run", "-e", "csv", "--set", "exporters.csv.layout=rocprofv3"));
    CHECK_CONTAINS(outcome.err, "kernels were serialised");
    const char *text = test_read_file("run/csv/node-1/7_counter_collection.csv", NULL);
    CHECK_CONTAINS(
        text,
        "\"Correlation_Id\",\"Dispatch_Id\",\"Agent_Id\",\"Queue_Id\",\"Process_Id\",\"Thread_Id\","
        "\"Grid_Size\",\"Kernel_Id\",\"Kernel_Name\",\"Workgroup_Size\",\"LDS_Block_Size\","
        "\"Scratch_Size\",\"VGPR_Count\",\"Accum_VGPR_Count\",\"SGPR_Count\",\"Counter_Name\","
        "\"Counter_Value\",\"Start_Timestamp\",\"End_Timestamp\"\n"
        "1,1,\"Agent 2\",3,7,8,6144,5,\"gemm\",64,1024,16,32,4,24,\"HIT\",10.000000,100,150\n");
    CHECK_CONTAINS(text, "\"hit_rate\",93.750000,250,300\n");
    CHECK_CONTAINS(text, "\"MISS\",0.00000000e+00,500,510\n");
    CHECK_CONTAINS(text, "\"hit_rate\",,500,510\n");
}
