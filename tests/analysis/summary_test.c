/* The summary: what it shows, and what it says when there is nothing to show. */
#include "reports.h"

TEST(the_summary_fits_one_screen)
{
    struct fixture *fixture = reports_begin_solver();
    encoder_number_fact(fixture->encoder, "max_rss_bytes", 12 << 20);
    fixture_event(fixture, "cycles", NULL, "this machine has no PMU", NULL);
    fixture_event(fixture, "task-clock", "ns", NULL, NULL);
    fixture_event(fixture, "instructions", NULL, "this machine has no PMU", NULL);
    fixture_reading(fixture, "task-clock", 0, 1, 1000 * MILLISECOND, 1, 1);
    fixture_reading(fixture, "page-faults", 0, 1, 1234, 1, 1);
    fixture_finish(fixture);
    CHECK_TEXT(SUMMARY(), "Profile of ./solver --size 4096\n"
                          "  exit status 0, peak memory 12.0 MiB\n"
                          "  wall time 2.00 s, CPU time 1.00 s (user 960 ms, kernel 40.0 ms)\n"
                          "\n"
                          "Hottest functions (950 samples, none lost or cut)\n"
                          "   self  total  module     function\n"
                          "  70.0%  75.0%  app        solve\n"
                          "  25.0%  25.0%  libc.so.6  memcpy\n"
                          "   4.0%   4.0%             [kernel]\n"
                          "   1.0%   1.0%             [unsampled]\n"
                          "\n"
                          "Counters\n"
                          "  task-clock   1.00 s\n"
                          "  page-faults   1,234\n"
                          "  missing cycles, instructions: this machine has no PMU\n");
}

TEST(losses_cut_stacks_and_notices_come_with_remedies)
{
    struct fixture *fixture = reports_begin_solver();
    skopa_stack_id cut = fixture_stack(fixture, "deep", SKOPA_STACK_CUT);
    for (int i = 0; i < 50; i++)
        fixture_record(fixture, skopa_schema_samples(), 0, 0, FIXTURE_VALUES({cut}, {1}, {0}));
    fixture_loss(fixture, 1, "pcsample", 1000, "the ring was full", "samples");
    fixture_loss(fixture, 2, "pcsample", 234, "the ring was full", "samples");
    skopa_error notice = {.what = "the collector crashed", .remedy = "Do this.\nOr that."};
    encoder_notice(fixture->encoder, "vendor", &notice);
    encoder_fact(fixture->encoder, "exit_status", "139");
    encoder_fact(fixture->encoder, "signal", "SIGSEGV");
    fixture_abandon(fixture);
    const char *text = SUMMARY();
    CHECK_CONTAINS(text, "exit status 139 (killed by SIGSEGV)");
    CHECK_CONTAINS(text, "Hottest functions (1,000 samples)\n");
    CHECK_CONTAINS(text, "5.0% of the stacks are cut (50)");
    CHECK_CONTAINS(text, "pcsample: 1,234 records were lost: the ring was full\n  Lower ");
    CHECK_CONTAINS(text, "vendor: the collector crashed\n  Do this.\n  Or that.\n");
    CHECK_CONTAINS(text, "the capture is incomplete");
    struct outcome csv = REPORT("--view", "functions", "--format", "csv");
    CHECK_CONTAINS(csv.err, "the capture is incomplete");
    CHECK_LACKS(csv.out, "incomplete");
}

TEST(long_and_hostile_names_keep_to_their_lines)
{
    struct fixture *fixture = reports_begin_solver();
    const char *name = test_format("std::map<%05000d>::find(\x1b[2J\n\xff)", 0);
    encoder_fact(fixture->encoder, "command", name);
    reports_add_samples(fixture, name, 0, 500);
    fixture_finish(fixture);
    const char *text = SUMMARY();
    CHECK_CONTAINS(text, "app        std::map<...>::find(...)\n");
    CHECK_CONTAINS(text, "000>::find(\\x1b[2J\\n\\xff)\n");
    for (const char *line = text; *line; line = strchr(line, '\n') + 1)
        CHECK_BETWEEN(strcspn(line, "\n"), 0, 100);
    CHECK_CONTAINS(REPORT("--view", "functions").out, test_format("<%05000d>", 0));
}

/* The summary of a run with no samples, whose times are in milliseconds. */
static const char *summary_without_samples(const char *method, uint64_t wall, uint64_t user,
                                           uint64_t kernel)
{
    (void)remove("run/capture.skopa");
    struct fixture *fixture = fixture_begin("run");
    if (method)
        encoder_fact(fixture->encoder, "pcsample.method", method);
    reports_set_times(fixture, wall, user, kernel);
    fixture_finish(fixture);
    CHECK_CONTAINS(REPORT("--view", "callers").out, "no samples: ");
    CHECK_CONTAINS(REPORT("--view", "functions").out, "no samples: ");
    const char *text = SUMMARY();
    CHECK_LACKS(text, "Hottest");
    return text;
}

TEST(a_run_with_no_samples_says_why)
{
    CHECK_CONTAINS(summary_without_samples(NULL, 900, 800, 1), "no collector sampled");
    CHECK_CONTAINS(summary_without_samples("off", 900, 800, 1), "skopa run -c hotspots");
    CHECK_CONTAINS(summary_without_samples("perf", 2, 1, 0), "too little to sample");
    CHECK_CONTAINS(summary_without_samples("perf", 0, 0, 0), "too little to sample");
    CHECK_CONTAINS(summary_without_samples("perf", 3000, 1, 1), "waited for the rest");
    CHECK_CONTAINS(summary_without_samples("perf", 900, 1, 800), "mostly in the kernel");
    CHECK_CONTAINS(summary_without_samples("perf", 900, 500, 300), "short-lived threads");
    CHECK_CONTAINS(summary_without_samples("perf", 900, 400, 500), "short-lived threads");
}

TEST(an_empty_window_says_so)
{
    fixture_finish(reports_begin_solver());
    const char *text = REPORT("--from", "1.5s").out;
    CHECK_CONTAINS(text, "from 1.50 s to 2.00 s of 2.00 s");
    CHECK_CONTAINS(text, "none falls in this part of the run");
}

TEST(few_samples_and_much_unsampled_time_are_pointed_out)
{
    struct fixture *fixture = fixture_begin("run");
    reports_add_samples(fixture, "main", 0, 20);
    reports_set_times(fixture, 100, 80, 20);
    fixture_finish(fixture);
    CHECK_CONTAINS(SUMMARY(), "only 20 samples");
    CHECK_CONTAINS(SUMMARY(), "60.0% of the CPU time is in no sample");
}

TEST(time_after_a_recording_stopped_is_not_blamed_on_the_frequency)
{
    struct fixture *fixture = fixture_begin("run");
    reports_add_samples(fixture, "main", 0, 1000);
    reports_set_times(fixture, 2000, 2000, 0);
    fixture_abandon(fixture);
    CHECK_CONTAINS(SUMMARY(), "50.0% of the CPU time is in no sample\n  The recording is incomp");
    CHECK_LACKS(SUMMARY(), "sample faster");
}

TEST(a_hot_function_with_no_symbol_is_told_how_to_get_its_name)
{
    struct fixture *fixture = fixture_begin("run");
    reports_add_samples(fixture, "main;libz.so!libz.so+0x10", 0, 30);
    reports_add_samples(fixture, "main;[vdso]![vdso]+0x40", 30, 100);
    reports_add_samples(fixture, "main;libm.so!libm.so+0x20;solve", 130, 840);
    reports_add_samples(fixture, "main;pack;libz.so!libz.so+0x10", 970, 30);
    reports_set_times(fixture, 1000, 1000, 0);
    fixture_finish(fixture);
    CHECK_CONTAINS(SUMMARY(), "note: a hot function of libz.so has no symbol");
    CHECK_CONTAINS(SUMMARY(), "SKOPA_DEBUG_PATH");
    CHECK_LACKS(REPORT("--to", "900ms").out, "has no symbol");
}

TEST(a_run_in_the_kernel_is_not_told_to_sample_faster)
{
    struct fixture *fixture = fixture_begin("run");
    reports_add_samples(fixture, "main", 0, 4);
    reports_set_times(fixture, 900, 4, 850);
    fixture_finish(fixture);
    CHECK_CONTAINS(SUMMARY(), "most of the CPU time is in the operating system's kernel");
    CHECK_LACKS(SUMMARY(), "sample faster");
}

TEST(the_summary_is_one_document_in_json_and_one_table_in_csv)
{
    struct fixture *fixture = reports_begin_solver();
    fixture_event(fixture, "cycles", NULL, "no \"PMU\"", NULL);
    fixture_loss(fixture, 1, "vendor", 1, "full", NULL);
    fixture_finish(fixture);
    process_needs("sqlite3");
    test_write_file("summary.json", REPORT("--format", "json").out);
    const char *sql = "select j ->> '$.run[0].value', j ->> '$.functions[0].self_ns', "
                      "j ->> '$.counters[0].reason', json_type(j, '$.counters[0].value'), "
                      "j ->> '$.findings[0].kind' "
                      "from (select cast(readfile('summary.json') as text) as j)";
    CHECK_TEXT(SUCCEED(RUN("sqlite3", ":memory:", sql)).out,
               "./solver --size 4096|700000000|no \"PMU\"|null|loss\n");
    CHECK_TEXT(REPORT_QUERY("select section, name, value from t where row = '1' and "
                            "field in ('value', 'self_ns', 'source')",
                            "--view", "summary"),
               "run|command|./solver --size 4096\nfunctions|solve|700000000\n"
               "counters|cycles|\nfindings|loss|vendor\n");
}
