/* The view `pc`, and the summary's part of it. */
#include "pc_fixture.h"
#include "reports.h"

#include <skopa/collector.h>

#define PC(...) REPORT("--view", "pc", __VA_ARGS__).out
#define PC_QUERY(sql, ...) REPORT_QUERY(sql, "--view", "pc", __VA_ARGS__)
#define CHOSEN(pattern) PC_QUERY("select distinct kernel_index from t", "--kernel", pattern)

static const char *usual_view(void)
{
    return REPORT("--view", "pc").out;
}

TEST(pc_shows_each_kernels_stalls_and_instructions)
{
    fixture_finish(fixture_begin_waves());
    CHECK_TEXT(usual_view(),
               "GPU samples (1,000; stochastic, every 1,048,576 cycles)\n"
               "  index  samples  share  issued  main stall            kernel\n"
               "      0      800  80.0%   18.8%  waitcnt 56.2%         gemm\n"
               "      1      200  20.0%   75.0%  ALU dependency 25.0%  relu\n\n"
               "Kernel 0: gemm (800 samples)\n"
               "  samples  share  the wave\n"
               "      150  18.8%  issued\n"
               "      450  56.2%  stalled: waitcnt\n"
               "      150  18.8%  stalled: ALU dependency\n"
               "       50   6.2%  stalled: barrier\n\n"
               "  samples  share  issued  main stall            line      offset  instruction\n"
               "       50   6.2%  100.0%                        k.hip:12  0x100   s_load\n"
               "      400  50.0%    0.0%  waitcnt 100.0%        k.hip:10  0x108   s_waitcnt\n"
               "      300  37.5%   33.3%  ALU dependency 50.0%  k.hip:12  0x110   v_fma\n"
               "       50   6.2%    0.0%  barrier 100.0%        k.hip:14  0x118   s_barrier\n\n"
               "Kernel 1: relu (200 samples)\n"
               "  samples  share  the wave\n"
               "      150  75.0%  issued\n"
               "       50  25.0%  stalled: ALU dependency\n\n"
               "  samples   share  issued  main stall            line      offset  instruction\n"
               "      200  100.0%   75.0%  ALU dependency 25.0%  k.hip:30  0x200   v_max\n");
    CHECK_CONTAINS(PC("--group", "line"),
                   "  samples  share  issued  main stall            line      source\n"
                   "      400  50.0%    0.0%  waitcnt 100.0%        k.hip:10  statement(10);\n"
                   "      350  43.8%   42.9%  ALU dependency 42.9%  k.hip:12  statement(12);\n");
    CHECK_CONTAINS(PC("--from", "500ms"), "      0      200  100.0%   75.0%");
}

TEST(pc_sorts_by_offset_or_count_and_a_limit_keeps_the_hottest)
{
    struct fixture *fixture = fixture_begin_waves();
    FIXTURE_WAVE(fixture, "gemm", 0x120, "s_endpgm", 14, 700, "other");
    fixture_finish(fixture);
    const char *offsets = "select group_concat(printf('%x', offset)) from t";
    const char *lines = "select group_concat(line || '=' || samples) from t";
    CHECK_TEXT(PC_QUERY(offsets, "--kernel", "0"), "100,108,110,118,120\n");
    CHECK_TEXT(PC_QUERY(offsets, "--sort", "count"), "120,108,110,100,118,200\n");
    CHECK_TEXT(PC_QUERY(offsets, "--limit", "2"), "108,120,200\n");
    CHECK_TEXT(PC_QUERY(lines, "--group", "line"), "10=400,12=350,14=750,30=200\n");
    CHECK_TEXT(PC_QUERY(lines, "--group", "line", "--sort", "count"),
               "14=750,10=400,12=350,30=200\n");
    CHECK_CONTAINS(PC("--limit", "2"), "s_endpgm\n  and 3 more; --limit 0 shows all\n");
}

TEST(pc_as_csv_and_json_has_exact_numbers)
{
    fixture_finish(fixture_begin_waves());
    CHECK_TEXT(PC_QUERY("select * from t", "--kernel", "relu"),
               "1|relu|file:///app|512|v_max|/src/k.hip|30|  statement(30);|200|1|0.75|"
               "ALU dependency|0.25\n");
    test_write_file("report.json", PC("--format", "json", "--kernel", "0"));
    CHECK_TEXT(process_query(":memory:",
                             "select key, json_array_length(value), json_extract(value, "
                             "'$[0].samples', '$[0].share', '$[0].stall_reason') from "
                             "json_each(cast(readfile('report.json') as text))"),
               "gpu_sample_kernels|1|[800,0.8,\"waitcnt\"]\n"
               "gpu_sample_instructions|4|[50,0.0625,null]\n"
               "gpu_sample_stalls|3|[450,0.5625,\"waitcnt\"]");
}

TEST(pc_picks_kernels_by_index_text_or_pattern_and_lists_them_otherwise)
{
    struct fixture *fixture = fixture_begin_waves();
    FIXTURE_WAVE(fixture, "scan<3>(float*)", 0x300, "v_add", 40, 20, "other");
    FIXTURE_WAVE(fixture, "\x1b[2J", 0x400, "v_add", 50, 10, "other");
    fixture_finish(fixture);
    CHECK_TEXT(CHOSEN("1"), "1\n");
    CHECK_TEXT(CHOSEN("<3>(float*)"), "2\n");
    CHECK_TEXT(CHOSEN("^(gemm|scan)"), "0\n2\n");
    CHECK_TEXT(CHOSEN("*el?"), "1\n");
    CHECK_CONTAINS(REPORT("--kernel", "2").out,
                   "note: only 20 GPU samples in what was chosen, so the shares are rough\n"
                   "  Run the kernels for longer, or lower collectors.pcsample.gpu_interval "
                   "towards 65536.\n");
    CHECK_CONTAINS(usual_view(), "\nTo look inside another kernel: --kernel INDEX\n");
    CHECK(!strchr(PC("--limit", "0"), '\x1b'));
    const char *const wrong[] = {"4", "18446744073709551616", "conv", "(["};
    for (size_t i = 0; i < SKOPA_COUNT_OF(wrong); i++) {
        struct outcome outcome = SKOPA("report", "run", "--view", "pc", "--kernel", wrong[i]);
        CHECK_EQUAL(outcome.status, 1);
        CHECK_CONTAINS(outcome.err,
                       "    0  gemm\n    1  relu\n    2  scan<3>(float*)\n    3  \\x1b[2J\n");
    }
}

TEST(pc_options_are_checked)
{
    struct outcome outcome = SKOPA("report", "run", "--sort", "cuont");
    CHECK_EQUAL(outcome.status, 2);
    CHECK_CONTAINS(outcome.err, "Did you mean 'count'?");
    outcome = SKOPA("report", "run", "--view", "functions", "--group", "line");
    CHECK_EQUAL(outcome.status, 2);
    CHECK_CONTAINS(outcome.err, "--group goes with --view pc");
    CHECK_EQUAL(SKOPA("report", "run", "--kernel", "").status, 2);
}

TEST(pc_leaves_out_what_host_trap_and_a_build_without_g_do_not_give)
{
    struct fixture *fixture = fixture_begin("run");
    fixture_sampling(fixture, "host_trap", 256, "us");
    FIXTURE_WAVE(fixture, "gemm", 0x108, "s_waitcnt", 0, 100);
    FIXTURE_WAVE(fixture, "gemm", 0x108, "s_waitcnt", 0, 50, .code_object = "memory://8");
    FIXTURE_WAVE(fixture, "gemm", 0x100, "s_load", 0, 50);
    FIXTURE_WAVE(fixture, NULL, SKOPA_MISSING_UNSIGNED, NULL, 0, 50);
    fixture_finish(fixture);
    const char *expected =
        "GPU samples (250; host_trap, every 256 us)\n"
        "  index  samples  share  kernel\n"
        "      0      200  80.0%  gemm\n"
        "      1       50  20.0%  [unknown]\n\n"
        "Kernel 0: gemm (200 samples)\n"
        "  samples  share  offset  instruction\n"
        "       50  25.0%  0x100   s_load\n"
        "      150  75.0%  0x108   s_waitcnt\n\n"
        "Kernel 1: [unknown] (only 50 samples)\n"
        "  samples   share  offset  instruction\n"
        "       50  100.0%          [unknown]\n\n"
        "With host_trap, a sample may lie up to two instructions from the one that waits.\n\n"
        "note: no source lines, so there is only assembly\n"
        "  Compile the kernels with -g, or -lineinfo where their compiler has it, as well as your "
        "usual -O.\n";
    CHECK_TEXT(usual_view(), expected);
    CHECK_TEXT(PC("--group", "line"), expected);
    CHECK(!strstr(PC("--format", "json"), "stall"));
    struct outcome outcome = REPORT("--view", "pc", "--format", "csv");
    CHECK_CONTAINS(outcome.out, "offset,instruction,file,line,source,samples,share");
    CHECK(!strstr(outcome.out, "issued"));
    CHECK_CONTAINS(outcome.err, "with -g");
}

TEST(pc_shows_lost_and_invalid_samples)
{
    struct fixture *fixture = fixture_begin_waves();
    fixture_loss(fixture, 1, "pcsample", 220, "they were invalid", SKOPA_SUBJECT_GPU_SAMPLES);
    fixture_loss(fixture, 1, "pcsample", 1, "a buffer was full", SKOPA_SUBJECT_GPU_SAMPLES);
    fixture_loss(fixture, 1, "pcsample", 5, "a ring was full", SKOPA_SUBJECT_SAMPLES);
    fixture_finish(fixture);
    const char *text = usual_view();
    CHECK_CONTAINS(text, "GPU samples (1,000, and 221 lost or invalid; stochastic");
    CHECK_CONTAINS(text, "note: pcsample: 220 GPU samples were lost: they were invalid\n"
                         "  The shares are of the other samples.\n"
                         "note: pcsample: 1 GPU sample was lost: a buffer was full\n"
                         "  The shares are of the other samples.\n");
}

TEST(pc_says_how_to_get_gpu_samples)
{
    fixture_finish(reports_begin_solver());
    CHECK_CONTAINS(PC("--kernel", "0"),
                   "note: no GPU samples: no collector sampled a GPU's instructions\n"
                   "  To sample them: skopa run -c gpu-pc -- PROGRAM\n");
    CHECK(!strstr(SUMMARY(), "GPU samples"));
}

TEST(pc_gives_the_collectors_reason_for_no_samples)
{
    struct fixture *fixture = reports_begin_solver();
    skopa_error notice;
    skopa_fail(&notice, SKOPA_OK, "PC sampling needs ROCm 6.2 or later");
    encoder_notice_about(fixture->encoder, "pcsample", SKOPA_SUBJECT_GPU_SAMPLES, &notice);
    fixture_finish(fixture);
    const char *expected = "No GPU samples were recorded\n"
                           "  pcsample: PC sampling needs ROCm 6.2 or later\n";
    CHECK_TEXT(usual_view(), expected);
    CHECK_CONTAINS(SUMMARY(), expected);
    CHECK_CONTAINS(REPORT("--view", "pc", "--format", "json").err, "needs ROCm 6.2");
}

TEST(a_sampled_gpu_with_no_samples_is_said_to_have_none)
{
    struct fixture *fixture = reports_begin_solver();
    fixture_sampling(fixture, "host_trap", 256, "us");
    FIXTURE_KERNEL(fixture, "gemm", 1000, 10);
    fixture_finish(fixture);
    const char *note = "note: no GPU samples: none fell in a kernel\n"
                       "  Run the kernels for longer, or lower collectors.pcsample.gpu_interval.\n";
    CHECK_TEXT(usual_view(), note);
    CHECK_CONTAINS(SUMMARY(), note);
    CHECK_CONTAINS(PC("--from", "1s"), "none falls in this part of the run");
}

TEST(the_summary_gives_a_whole_lines_share_for_a_kernel_with_no_instruction_text)
{
    struct fixture *fixture = reports_begin_solver();
    FIXTURE_WAVE(fixture, "opaque", .offset = 0x100, .line = 5, .count = 40);
    FIXTURE_WAVE(fixture, "opaque", .offset = 0x108, .line = 6, .count = 30);
    FIXTURE_WAVE(fixture, "opaque", .offset = 0x110, .line = 6, .count = 30);
    FIXTURE_WAVE(fixture, "plain", .offset = 0x200, .instruction = "v_max", .count = 10);
    fixture_finish(fixture);
    CHECK_CONTAINS(SUMMARY(), "  60.0% of kernel 0 is in k.hip:6\n");
}

TEST(the_summary_points_at_the_view_and_keeps_gpu_samples_out_of_the_cpus)
{
    struct fixture *fixture = fixture_begin_waves();
    reports_add_samples(fixture, "main;wait", 0, 50);
    fixture_region(fixture, "step", 0, 1000 * MILLISECOND);
    reports_set_times(fixture, 1000, 50, 0);
    fixture_finish(fixture);
    const char *summary = SUMMARY();
    CHECK_CONTAINS(summary, "Hottest functions (50 samples");
    CHECK_CONTAINS(summary, "only 50 CPU samples");
    CHECK_CONTAINS(summary, "      1      200  20.0%   75.0%  ALU dependency 25.0%  relu\n"
                            "  50.0% of kernel 0 is at s_waitcnt, in k.hip:10\n"
                            "  For instructions and lines: skopa report RUN --view pc\n");
    CHECK_TEXT(REPORT_QUERY("select function, total_ns from t where total_ns + 0 > 0 order by 1",
                            "--view", "functions"),
               "main|50000000\nwait|50000000\n");
    CHECK_TEXT(
        reports_query(
            REPORT("--format", "csv").out,
            "select name, value from t where section = 'gpu_sample_kernels' and field = 'samples'"),
        "0|800\n1|200\n");
    CHECK_CONTAINS(REPORT("--format", "json").out, "\"gpu_sample_kernels\": [");
    CHECK(!strstr(REPORT("--view", "regions").out, "s_waitcnt"));
}
