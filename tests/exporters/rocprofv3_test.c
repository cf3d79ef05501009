/* The csv exporter's layout `rocprofv3`. The expected text follows rocprofv3's own writer. */
#include "gpu_fixture.h"
#include "tables.h"

#define API_HEADER                                                                                 \
    "\"Domain\",\"Function\",\"Process_Id\",\"Thread_Id\",\"Correlation_Id\",\"Start_Timestamp\"," \
    "\"End_Timestamp\"\n"
#define STATS_HEADER                                                                               \
    "\"Name\",\"Calls\",\"TotalDurationNs\",\"AverageNs\",\"Percentage\",\"MinNs\",\"MaxNs\","     \
    "\"StdDev\"\n"

static struct fixture *begin_on(const char *host)
{
    struct fixture *fixture = fixture_begin("run");
    encoder_fact(fixture->encoder, "host", host);
    fixture_gpu(fixture, 1);
    return fixture;
}

static struct outcome export_files(struct fixture *fixture)
{
    fixture_finish(fixture);
    return SUCCEED(SKOPA("export", "run", "-e", "csv", "--set", "exporters.csv.layout=rocprofv3"));
}

static const char *read_file(const char *name)
{
    return test_read_file(test_format("run/csv/node-1/%s.csv", name), NULL);
}

TEST(rocprofv3_traces_have_its_names_columns_and_words)
{
    struct fixture *fixture = begin_on("node-1");
    FIXTURE_KERNEL(fixture, "gemm(int, int)", 1000, 300, .device = 1, .queue = 4, .call = 9);
    FIXTURE_KERNEL(fixture, "other", 1000, 300, .device = 1, .pid = 20);
    FIXTURE_COPY(fixture, .start = 200, 250, FIXTURE_HOST, 1, 4096, .call = 2);
    fixture_call(fixture, "hipMemcpy", SKOPA_CALL_KIND_COPY, 100, 400, 2);
    fixture_region(fixture, "step", 50, 1000);
    fixture_record(fixture, skopa_schema_marks(), fixture_thread(fixture, 7, 7, NULL), 60,
                   FIXTURE_VALUES(fixture_text(fixture, "here"), {0}));
    struct outcome outcome = export_files(fixture);
    CHECK_TEXT(outcome.err, "");
    CHECK_CONTAINS(outcome.out, " KiB");
    CHECK_TEXT(SUCCEED(RUN("env", "LC_ALL=C", "ls", "-A", "run/csv/node-1")).out,
               "20_agent_info.csv\n20_domain_stats.csv\n20_kernel_stats.csv\n20_kernel_trace.csv\n"
               "7_agent_info.csv\n7_domain_stats.csv\n7_hip_api_stats.csv\n7_hip_api_trace.csv\n"
               "7_kernel_stats.csv\n7_kernel_trace.csv\n7_marker_api_stats.csv\n"
               "7_marker_api_trace.csv\n7_memory_copy_stats.csv\n7_memory_copy_trace.csv\n");
    CHECK_TEXT(
        read_file("7_kernel_trace"),
        "\"Kind\",\"Agent_Id\",\"Queue_Id\",\"Stream_Id\",\"Thread_Id\",\"Dispatch_Id\","
        "\"Kernel_Id\",\"Kernel_Name\",\"Correlation_Id\",\"Start_Timestamp\","
        "\"End_Timestamp\",\"LDS_Block_Size\",\"Scratch_Size\",\"VGPR_Count\","
        "\"Accum_VGPR_Count\",\"SGPR_Count\",\"Workgroup_Size_X\",\"Workgroup_Size_Y\","
        "\"Workgroup_Size_Z\",\"Grid_Size_X\",\"Grid_Size_Y\",\"Grid_Size_Z\"\n"
        "\"KERNEL_DISPATCH\",\"Agent 3\",4,0,8,9,5,\"gemm(int, int)\",9,1000,1300,1024,16,32,"
        "4,24,64,1,1,1024,2,3\n");
    CHECK_TEXT(
        read_file("7_memory_copy_trace"),
        "\"Kind\",\"Direction\",\"Stream_Id\",\"Source_Agent_Id\",\"Destination_Agent_Id\","
        "\"Correlation_Id\",\"Start_Timestamp\",\"End_Timestamp\"\n"
        "\"MEMORY_COPY\",\"MEMORY_COPY_HOST_TO_DEVICE\",0,\"Agent 0\",\"Agent 3\",2,200,450\n");
    CHECK_TEXT(read_file("7_hip_api_trace"),
               API_HEADER "\"HIP_RUNTIME_API\",\"hipMemcpy\",7,8,2,100,500\n");
    CHECK_TEXT(read_file("7_marker_api_trace"),
               API_HEADER "\"MARKER_CORE_RANGE_API\",\"step\",7,8,0,50,1050\n"
                          "\"MARKER_CORE_RANGE_API\",\"here\",7,7,0,60,60\n");
    CHECK_CONTAINS(read_file("7_agent_info"), "\n3,3,\"GPU\",104,\"gfx90a\",\"Acme X1\"\n");
    CHECK_CONTAINS(read_file("7_domain_stats"),
                   STATS_HEADER "\"MARKER_API\",2,1000,500.000000,51.28,0,1000,707.106781\n"
                                "\"HIP_API\",1,400,");
}

TEST(rocprofv3_stats_have_its_precision_even_for_long_kernels)
{
    const uint64_t second = 1000 * MILLISECOND;
    struct fixture *fixture = begin_on("node-1");
    FIXTURE_KERNEL(fixture, "tiny", 0, 3000);
    FIXTURE_KERNEL(fixture, "small", 0, 149997000);
    for (uint64_t i = 0; i < 3; i++)
        FIXTURE_KERNEL(fixture, "long", 0, 10 * second - 50 * MILLISECOND - 2 + 2 * i);
    export_files(fixture);
    CHECK_TEXT(read_file("7_kernel_stats"), STATS_HEADER
               "\"long\",3,29850000000,9950000000.000000,99.50,9949999998,9950000002,2.000000\n"
               "\"small\",1,149997000,149997000.000000,0.5000,149997000,149997000,0.00000000e+00\n"
               "\"tiny\",1,3000,3000.000000,1.000e-05,3000,3000,0.00000000e+00\n");
}

TEST(in_rocprofv3_files_names_stay_text_and_the_host_stays_inside)
{
    struct fixture *fixture = begin_on("../a b");
    fixture_region(fixture, "=say \"hi\",\nbye", 1, 2);
    export_files(fixture);
    CHECK_CONTAINS(test_read_file("run/csv/_._a_b/7_marker_api_trace.csv", NULL),
                   ",\"'=say \"\"hi\"\",\nbye\",7,");
}

TEST(the_rocprofv3_layout_says_what_it_leaves_out)
{
    struct fixture *fixture = begin_on("node-1");
    FIXTURE_KERNEL(fixture, "gemm", 0, 1);
    fixture_region(fixture, "open", 1, SKOPA_MISSING_UNSIGNED);
    fixture_loss(fixture, 5, "acme", 3, "full", NULL);
    const char *said = export_files(fixture).err;
    CHECK_CONTAINS(said, "may not hold all that ran: records were lost");
    CHECK_CONTAINS(said, "regions that never ended: 1");
}

TEST(the_rocprofv3_layout_says_why_it_wrote_nothing)
{
    CHECK_CONTAINS(export_files(begin_on("node-1")).err, "wrote no file: there are no kernels");
}
