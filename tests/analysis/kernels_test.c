/* The view `kernels`, and the summary's part of it. */
#include "gpu_fixture.h"
#include "reports.h"

#define MS(count) ((count)*MILLISECOND)
#define MEBIBYTE (UINT64_C(1) << 20)
#define KERNELS() REPORT("--view", "kernels").out

/* What sqlite3 prints for some members of each row of a table in the view's JSON. */
#define MEMBERS(table, members, ...)                                                               \
    read_members(REPORT("--view", "kernels", "--format", "json", __VA_ARGS__).out, table, members)

static const char *read_members(const char *json, const char *table, const char *members)
{
    test_write_file("report.json", json);
    return process_query(":memory:", test_format("select json_extract(value, %s) from json_each("
                                                 "cast(readfile('report.json') as text), '$.%s')",
                                                 members, table));
}

/* A run of 1 s. GPU 0 copies in 50-100 and 880-900, and has kernels in 100-300 and 700-890. */
static struct fixture *begin_trainer(void)
{
    struct fixture *fixture = fixture_begin("run");
    fixture_gpu(fixture, 1);
    fixture_gpu(fixture, 0);
    FIXTURE_KERNEL(fixture, "gemm", MS(700), MS(190));
    FIXTURE_KERNEL(fixture, "relu", MS(150), MS(20), .queue = 1);
    FIXTURE_KERNEL(fixture, "gemm", MS(100), MS(110));
    FIXTURE_KERNEL(fixture, "norm", MS(200), MS(100), .queue = 1);
    FIXTURE_COPY(fixture, .start = MS(50), MS(50), FIXTURE_HOST, 0, 100 * MEBIBYTE);
    FIXTURE_COPY(fixture, .start = MS(880), MS(20), 0, FIXTURE_HOST, MEBIBYTE);
    fixture_region(fixture, "train", 0, SKOPA_MISSING_UNSIGNED);
    fixture_region(fixture, "load", MS(320), MS(370));
    fixture_region(fixture, "open", MS(330), MS(10));
    fixture_call(fixture, "hipDeviceSynchronize", SKOPA_CALL_KIND_SYNCHRONIZATION, MS(110), MS(195),
                 1);
    fixture_call(fixture, "hipMalloc", SKOPA_CALL_KIND_ALLOCATION, MS(650), MS(30), 2);
    reports_add_samples(fixture, "main;wait", 290, 10);
    reports_add_samples(fixture, "main;load;libz.so+0x10;read", 300, 100);
    reports_add_samples(fixture, "main;load;load;libz.so+0x10;decode", 400, 150);
    reports_add_samples(fixture, "main;log", 550, 100);
    reports_set_times(fixture, 1000, 360, 0);
    return fixture;
}

TEST(kernels_shows_the_ranking_the_copies_the_use_and_the_gaps)
{
    fixture_finish(begin_trainer());
    CHECK_TEXT(KERNELS(),
               "GPU kernels (4 dispatches, 420 ms)\n"
               "  calls    total  share     mean      min      max  kernel\n"
               "      2   300 ms  71.4%   150 ms   110 ms   190 ms  gemm\n"
               "      1   100 ms  23.8%   100 ms   100 ms   100 ms  norm\n"
               "      1  20.0 ms   4.8%  20.0 ms  20.0 ms  20.0 ms  relu\n\n"
               "Memory copies (2 copies, 70.0 ms)\n"
               "  count    total      size   bandwidth  direction\n"
               "      1  50.0 ms   100 MiB  1.95 GiB/s  host to device\n"
               "      1  20.0 ms  1.00 MiB  50.0 MiB/s  device to host\n\n"
               "GPU use over the whole run\n"
               "  GPU   busy      of  kernels   copies  busy from first work to last  name\n"
               "    0  45.0%  1.00 s   390 ms  70.0 ms                         52.9%  Acme X1\n"
               "  1 more GPU has no work in this profile\n\n"
               "Longest idle gaps of GPU 0\n"
               "  400 ms from 300 ms\n"
               "    previous  norm\n"
               "    next      gemm\n"
               "    region    load\n"
               "    GPU calls 30.0 ms in hipMalloc\n"
               "              5.00 ms in hipDeviceSynchronize\n"
               "    CPU       350 ms sampled, mostly inside load\n"
               "              150 ms in decode\n"
               "              100 ms in log\n"
               "              100 ms in read\n"
               "  100 ms from 900 ms\n"
               "    previous  device to host\n"
               "    next      [end]\n"
               "    region    train\n"
               "    CPU       no sample: asleep, in a system call, or too brief to sample\n"
               "  50.0 ms from 0 ns\n"
               "    previous  [start]\n"
               "    next      host to device\n"
               "    region    train\n"
               "    CPU       no sample: asleep, in a system call, or too brief to sample\n\n"
               "note: GPU 0 was idle 55.0% of the time, mostly in a few long gaps\n"
               "  Shorten what the CPU does in them, or overlap it with the GPU's work.\n");
}

TEST(kernels_as_csv_and_json_has_exact_numbers)
{
    fixture_finish(begin_trainer());
    CHECK_TEXT(REPORT_QUERY("select name, calls, total_ns, mean_ns from t", "--view", "kernels",
                            "--limit", "2"),
               "gemm|2|300000000|150000000\nnorm|1|100000000|100000000\n");
    CHECK_TEXT(
        MEMBERS("gpu_busy", "'$.device', '$.busy_ns', '$.span_ns', '$.status'", "--limit", "1"),
        "[0,450000000,850000000,\"exact\"]\n[1,0,null,\"exact\"]");
    CHECK_TEXT(
        MEMBERS("gpu_gap_activity", "'$.gap', '$.kind', '$.name', '$.count'", "--limit", "1"),
        "[1,\"function\",\"decode\",150]\n[1,\"function\",\"log\",100]\n[1,\"function\",\"read\","
        "100]\n"
        "[1,\"call\",\"hipMalloc\",1]\n[1,\"call\",\"hipDeviceSynchronize\",1]");
}

TEST(a_window_takes_its_part_of_each_kernel_and_gap)
{
    fixture_finish(begin_trainer());
    CHECK_TEXT(
        MEMBERS("gpu_busy", "'$.busy_ns', '$.observed_ns'", "--from", "250ms", "--to", "500ms"),
        "[50000000,250000000]\n[0,250000000]");
    CHECK_TEXT(MEMBERS("gpu_gaps", "'$.duration_ns', '$.previous', '$.next', '$.sampled_ns'",
                       "--from", "250ms", "--to", "500ms"),
               "[200000000,\"norm\",null,200000000]");
    CHECK_TEXT(REPORT_QUERY("select name, total_ns, max_ns from t", "--view", "kernels", "--from",
                            "250ms", "--to", "500ms"),
               "norm|50000000|100000000\n");
    CHECK_CONTAINS(REPORT("--view", "kernels", "--from", "950ms").out,
                   "no kernels: none falls in this part of the run");
}

TEST(time_outside_the_selection_is_not_idle)
{
    struct fixture *fixture = fixture_begin("run");
    encoder_fact(fixture->encoder, "selection", "inside step");
    fixture_record(fixture, skopa_schema_selection(), 0, 100, FIXTURE_VALUES({100}));
    fixture_record(fixture, skopa_schema_selection(), 0, 500, FIXTURE_VALUES({100}));
    FIXTURE_KERNEL(fixture, "first", 110, 20);
    FIXTURE_KERNEL(fixture, "late", 250, 40);
    FIXTURE_KERNEL(fixture, "last", 530, 100);
    reports_set_times(fixture, 1, 0, 0);
    fixture_finish(fixture);
    CHECK_TEXT(MEMBERS("gpu_busy", "'$.busy_ns', '$.observed_ns', '$.status'", "--limit", "0"),
               "[160,270,\"lower_bound\"]");
    CHECK_TEXT(MEMBERS("gpu_gaps", "'$.start_ns', '$.duration_ns', '$.previous', '$.next'",
                       "--limit", "0"),
               "[130,70,\"first\",null]\n[500,30,null,\"last\"]\n[100,10,null,\"first\"]");
    CHECK_CONTAINS(KERNELS(), "GPU use over the selected time (lower bounds)\n");
    CHECK_CONTAINS(KERNELS(), "    CPU       not sampled\n");
}

TEST(busy_time_and_gaps_agree_with_a_count_of_each_nanosecond)
{
    enum { END = 1000000, WORK = 20000, LONGEST = 200 };
    bool *busy = test_keep(calloc(END + 1, sizeof *busy));
    struct fixture *fixture = fixture_begin("run");
    uint64_t state = 1;
    for (size_t i = 0; i < WORK; i++) {
        uint64_t start = test_random(&state) % (END - LONGEST);
        uint64_t duration = 1 + test_random(&state) % LONGEST;
        memset(busy + start, true, duration);
        if (i % 4 == 0)
            FIXTURE_COPY(fixture, .start = start, duration, i / 4 % 2, 1 - i / 4 % 2, 1);
        else
            FIXTURE_KERNEL(fixture, "work", start, duration, .queue = i % 3);
    }
    reports_set_times(fixture, 1, 0, 0);
    fixture_finish(fixture);
    unsigned total = 0;
    unsigned longest = 0;
    for (unsigned time = 0, idle = 0; time < END; time++) {
        total += busy[time];
        idle = busy[time] ? 0 : idle + 1;
        longest = idle > longest ? idle : longest;
    }
    CHECK_CONTAINS(MEMBERS("gpu_busy", "'$.device', '$.busy_ns', '$.observed_ns'", "--limit", "0"),
                   test_format("[0,%u,1000000]", total));
    const char *gaps = MEMBERS("gpu_gaps", "'$.device', '$.gap', '$.duration_ns'", "--limit", "0");
    CHECK_CONTAINS(gaps, test_format("[0,1,%u]", longest));
    CHECK_CONTAINS(gaps, "[1,10,");
    CHECK_LACKS(gaps, "[0,11,");
}

TEST(a_filter_or_a_loss_makes_busy_time_a_lower_bound)
{
    struct fixture *fixture = begin_trainer();
    for (int i = 0; i < 2; i++)
        fixture_omission(fixture, "GPU work", "kernels were filtered (names like gemm*)");
    fixture_omission(fixture, "sensors", "the fans were not read");
    fixture_loss(fixture, 5, "acme", 3, "full", NULL);
    fixture_abandon(fixture);
    const char *text = KERNELS();
    CHECK_CONTAINS(text,
                   "GPU busy times are lower bounds, and gaps may hold work: kernels were "
                   "filtered (names like gemm*); records were lost; the capture is incomplete\n"
                   "note: acme: 3 records were lost");
    CHECK_LACKS(text, "was idle");
}

TEST(lost_cpu_samples_leave_busy_time_exact)
{
    struct fixture *fixture = begin_trainer();
    fixture_loss(fixture, 5, "pcsample", 3, "full", "samples");
    fixture_finish(fixture);
    CHECK_CONTAINS(KERNELS(), "GPU use over the whole run\n");
}

TEST(with_no_gpu_the_view_gives_the_collectors_reason)
{
    struct fixture *fixture = reports_begin_solver();
    encoder_notice(fixture->encoder, "acme", &(skopa_error){.what = "there is no /dev/acme"});
    fixture_finish(fixture);
    CHECK_TEXT(KERNELS(), "note: no kernels: no collector recorded a GPU; see the notes below\n"
                          "  To trace GPUs: skopa run -c gpu -- PROGRAM\n"
                          "  To see whether this machine allows it: skopa doctor -c gpu\n"
                          "note: acme: there is no /dev/acme\n");
    CHECK_CONTAINS(REPORT("--view", "kernels", "--format", "csv").err, "there is no /dev/acme");
    CHECK_LACKS(SUMMARY(), "GPU");
}

TEST(a_gpu_collectors_reason_for_no_kernels_comes_first_and_once)
{
    const char *reason = "No GPU kernels were recorded\n"
                         "  acme: skipped: there is no /dev/acme\n"
                         "    Load the driver.\n";
    struct fixture *fixture = reports_begin_solver();
    encoder_notice_about(
        fixture->encoder, "acme", "GPU work",
        &(skopa_error){.what = "skipped: there is no /dev/acme", .remedy = "Load the driver."});
    fixture_finish(fixture);
    CHECK_TEXT(KERNELS(), reason);
    CHECK_CONTAINS(SUMMARY(), test_format("%s\nHottest functions", reason));
    CHECK_LACKS(SUMMARY(), "note: acme");
    CHECK_CONTAINS(REPORT("--format", "json").out, "no_kernels");
}

TEST(a_notice_that_the_view_does_not_show_is_not_pointed_to)
{
    struct fixture *fixture = reports_begin_solver();
    fixture_event(fixture, "cycles", "count", "there is no PMU", NULL);
    encoder_notice(fixture->encoder, "cpu-perf", &(skopa_error){.what = "there is no PMU"});
    fixture_finish(fixture);
    CHECK_CONTAINS(KERNELS(), "no collector recorded a GPU\n");
    CHECK_LACKS(KERNELS(), "PMU");
}

TEST(with_an_unused_gpu_the_view_says_so)
{
    struct fixture *fixture = reports_begin_solver();
    fixture_gpu(fixture, 0);
    fixture_finish(fixture);
    CHECK_TEXT(KERNELS(), "note: no kernels: none was recorded, so the program launched none\n");
}

TEST(the_summary_has_the_top_kernels_and_why_the_gpu_is_idle)
{
    struct fixture *fixture = reports_begin_solver();
    const char *name =
        "void at::native::vectorized_elementwise_kernel<4, at::native::AddFunctor<float>, "
        "at::detail::Array<char*, 3> >(int, at::native::AddFunctor<float>, "
        "at::detail::Array<char*, 3>)";
    for (uint64_t i = 0; i < 200; i++)
        FIXTURE_KERNEL(fixture, name, MS(10 * i), MS(1));
    FIXTURE_KERNEL(fixture, "\x1b[2J", MS(5), MS(1), .device = 1);
    fixture_finish(fixture);
    const char *text = SUMMARY();
    CHECK_CONTAINS(
        text,
        "  200   200 ms  99.5%  1.00 ms  at::native::vectorized_elementwise_kernel<...>(...)\n");
    CHECK_CONTAINS(text, "  \\x1b[2J\n");
    CHECK_CONTAINS(text, "    0  10.0%  2.00 s   200 ms");
    CHECK_CONTAINS(text, "GPU 0 was idle 90.0% of the time, mostly in many short gaps");
    CHECK_CONTAINS(text, "mostly before its first work or after its last");
    CHECK_CONTAINS(KERNELS(), name);
    CHECK_CONTAINS(REPORT("--format", "json").out, "\"kind\": \"idle_gpu\"");
    CHECK_TEXT(read_members(REPORT("--format", "json").out, "gpu_busy", "'$.busy_ns'"),
               "200000000\n1000000");
}

TEST(the_summary_outlives_a_sort_that_has_no_room)
{
    struct fixture *fixture = fixture_begin("run");
    for (uint64_t i = 0; i < 100000; i++)
        FIXTURE_KERNEL(fixture, "gemm", 10 * i, 5);
    fixture_finish(fixture);
    const char *text =
        SUCCEED(RUN("env", "TMPDIR=absent", test_stage("bin/skopa"), "report", "run")).out;
    CHECK_CONTAINS(text, "GPU kernels (100,000 dispatches, 500 us)");
    CHECK_CONTAINS(text, "the GPUs' use is left out: ");
    CHECK_LACKS(text, "GPU use over");

    /* A view that needs the sort says what to do, whatever is wrong with the folder. */
    for (const char *const *cause =
             ARGUMENTS("export TMPDIR=absent", "export TMPDIR=.; ulimit -f 1000");
         *cause; cause++) {
        struct outcome failed =
            RUN("sh", "-c", test_format("%s; exec \"$0\" report run --view kernels", *cause),
                test_stage("bin/skopa"));
        CHECK_EQUAL(failed.status, 1);
        CHECK_CONTAINS(failed.err, " a temporary file in ");
        CHECK_CONTAINS(failed.err, "sorted in TMPDIR");
    }
}
