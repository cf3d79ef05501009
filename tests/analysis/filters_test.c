/* Reading a part of a run: by process, thread and region. */
#include "reports.h"

#include "gpu_counter_fixture.h"
#include "pc_fixture.h"

#include <skopa/threads.h>

#define MS(count) ((count)*MILLISECOND)
#define FUNCTIONS(...)                                                                             \
    REPORT_QUERY("select group_concat(function || ' ' || (self_ns / 1000000), ', ') from t "       \
                 "where self_ns + 0 > 0",                                                          \
                 "--view", "functions", __VA_ARGS__)

static void add_samples(struct fixture *fixture, skopa_track_id thread, const char *frames,
                        uint64_t from, uint64_t to)
{
    for (uint64_t time = from; time < to; time++)
        fixture_sample(fixture, thread, MS(time), frames, MS(1));
}

/* A run of 1,000 ms, with 1,000 page faults spread evenly.
 *
 *   app (7)     main (8)    load 0-100, relax 200-400 and 600-700, each of those in the region
 * `step` worker (9)  help 300-550 helper (20) helper (20) pack 0-40
 *
 * The region `solve` lasts from 150 to 900, and main runs all the time. */
static struct fixture *begin_run(void)
{
    struct fixture *fixture = fixture_begin("run");
    reports_set_times(fixture, 1000, 690, 100);
    fixture_process(fixture, 7, 0, "sh", NULL);
    fixture_process(fixture, 20, 7, "helper", NULL);
    skopa_track_id main = fixture_thread(fixture, 7, 8, "main");
    add_samples(fixture, main, "main;load", 0, 100);
    add_samples(fixture, main, "main;relax", 200, 400);
    add_samples(fixture, main, "main;relax", 600, 700);
    add_samples(fixture, fixture_thread(fixture, 7, 9, "worker\x1b[2J"), "start;help", 300, 550);
    add_samples(fixture, fixture_thread(fixture, 20, 20, "helper"), "main;pack", 0, 40);
    fixture_record(
        fixture, skopa_schema_thread_states(), main, 0,
        FIXTURE_VALUES(fixture_text(fixture, SKOPA_STATE_RUNNING), {MS(1000)}, {0}, {0}));
    fixture_cpu_time(fixture, 0, MS(1000), MS(790));
    fixture_event(fixture, "page-faults", NULL, NULL, NULL);
    fixture_reading(fixture, "page-faults", 0, MS(1000), 1000, MS(790), MS(790));
    /* As in a real run, the regions and the last name come after the samples that they bear on. */
    fixture_flush(fixture);
    fixture_process(fixture, 7, 0, "app", NULL);
    fixture_region(fixture, "step", MS(200), MS(200));
    fixture_region(fixture, "step", MS(600), MS(100));
    fixture_region(fixture, "solve", MS(150), MS(750));
    return fixture;
}

TEST(processes_and_threads_are_chosen_by_id_name_or_pattern)
{
    fixture_finish(begin_run());
    CHECK_TEXT(FUNCTIONS("--process", "app"), "relax 300, help 250, load 100\n");
    CHECK_TEXT(FUNCTIONS("--process", "20"), "pack 40\n");
    CHECK_TEXT(FUNCTIONS("--thread", "work*"), "help 250\n");
    CHECK_TEXT(FUNCTIONS("--thread", "9,20"), "help 250, pack 40\n");
    CHECK_TEXT(FUNCTIONS("--thread", "9", "--thread", "helper"), "help 250, pack 40\n");
    CHECK_TEXT(FUNCTIONS("--thread", "*", "--process", "helper"), "pack 40\n");
    CHECK_TEXT(FUNCTIONS("--thread", "main", "--from", "50ms", "--to", "300ms"),
               "relax 100, load 50\n");
}

TEST(what_counts_the_whole_program_is_not_charged_to_one_thread)
{
    fixture_finish(begin_run());
    const char *text = REPORT("--thread", "9").out;
    CHECK_CONTAINS(text, "  sampled 250 ms of CPU time with --thread 9\n");
    CHECK_CONTAINS(text, "100.0%  100.0%  app     help\n");
    CHECK_CONTAINS(text, "missing page-faults: counters count all processes and threads together");
    CHECK_CONTAINS(text, "note: filtered by --thread 9; shares are of the sampled time");
    CHECK_LACKS(text, "[unsampled]");
    CHECK_LACKS(text, "[kernel]");
    CHECK_CONTAINS(REPORT("--thread", "9", "--to", "100ms").out,
                   "no samples: none falls in this part of the run\n  Choose more with --process");
}

TEST(a_region_keeps_what_its_thread_did_inside_it)
{
    fixture_finish(begin_run());
    CHECK_TEXT(FUNCTIONS("--region", "step"), "relax 300\n");
    CHECK_TEXT(FUNCTIONS("--region", "s*", "--to", "650ms"), "relax 250\n");
    CHECK_TEXT(FUNCTIONS("--region", "step", "--region-scope", "process"), "relax 300, help 100\n");
    CHECK_TEXT(FUNCTIONS("--region", "step", "--region-scope", "run", "--thread", "9"),
               "help 100\n");
    CHECK_TEXT(REPORT_QUERY("select running_ns from t", "--view", "threads", "--region", "step"),
               "300000000\n");
    CHECK_TEXT(REPORT_QUERY("select value, status, low, high from t", "--view", "counters",
                            "--region", "step"),
               "300|estimated|0|1000\n");
    const char *text = REPORT("--region", "step").out;
    CHECK_CONTAINS(text, "  selected 300 ms: --region step\n");
    CHECK_CONTAINS(text, "counters are those of all threads in that time; 100 ms sampled meanwhile "
                         "on other threads is left out");
    CHECK_LACKS(text, "solve [roctx]");
    CHECK_CONTAINS(REPORT("--region", "solve").out, "  step [roctx]\n");
}

TEST(a_region_is_cut_to_what_the_run_itself_selected)
{
    struct fixture *fixture = begin_run();
    encoder_fact(fixture->encoder, "selection", "until 650 ms");
    fixture_record(fixture, skopa_schema_selection(), 0, 0, FIXTURE_VALUES({MS(650)}));
    fixture_finish(fixture);
    CHECK_CONTAINS(REPORT("--region", "step").out,
                   "  selected 250 ms: until 650 ms, and --region step\n");
}

TEST(gpu_work_goes_with_its_launch)
{
    struct fixture *fixture = begin_run();
    fixture_gpu(fixture, 0);
    fixture_thread(fixture, 20, 21, "launcher");
    /* The first runs after its region has ended, and the second during one that it is not of. */
    FIXTURE_KERNEL(fixture, "inside", MS(450), MS(10), .call = 3);
    FIXTURE_KERNEL(fixture, "outside", MS(250), MS(10), .call = 4);
    FIXTURE_KERNEL(fixture, "foreign", MS(300), MS(10), .pid = 20);
    fixture_sampling(fixture, "host_trap", 1, "us");
    FIXTURE_WAVE(fixture, "inside", 0x10, "v_add", .count = 5, .time = MS(455));
    fixture_launch(fixture, "inside", MS(390), 3);
    fixture_launch(fixture, "outside", MS(190), 4);
    fixture_finish(fixture);
#define KERNELS(...)                                                                               \
    REPORT_QUERY("select group_concat(name) from t", "--view", "kernels", __VA_ARGS__)
    CHECK_TEXT(KERNELS("--region", "step"), "inside\n");
    CHECK_TEXT(KERNELS("--thread", "main"), "inside,outside\n");
    CHECK_TEXT(KERNELS("--process", "helper"), "foreign\n");
    CHECK_CONTAINS(REPORT("--view", "pc", "--region", "step").out, "GPU samples (5;");
    CHECK_CONTAINS(REPORT("--view", "pc", "--thread", "9").out, "none falls in this part");
    const char *text = REPORT("--view", "kernels", "--process", "helper").out;
    CHECK_CONTAINS(text, "(lower bounds)");
    CHECK_LACKS(text, "was idle");
}

static const char *refusal(struct outcome outcome, int status)
{
    CHECK_EQUAL(outcome.status, status);
    CHECK_TEXT(outcome.out, "");
    return outcome.err;
}

TEST(a_filter_that_fits_nothing_names_what_there_is)
{
    fixture_finish(begin_run());
    CHECK_TEXT(refusal(SKOPA("report", "run", "--process", "app", "--process", "sh"), 1),
               "skopa: no process has the id or name 'sh'\n"
               "  The processes are: app (7), helper (20).\n");
    CHECK_CONTAINS(refusal(SKOPA("report", "run", "--process", "7", "--thread", "20"), 1),
                   "The threads are: main (8), worker?[2J (9).\n");
    CHECK_CONTAINS(refusal(SKOPA("report", "run", "--region", "output"), 1),
                   "The regions are: step, solve.\n");
    CHECK_CONTAINS(refusal(SKOPA("report", "run", "--region", "step", "--thread", "9"), 1),
                   "--region-scope run");
    CHECK_CONTAINS(refusal(SKOPA("report", "run", "--thread", ""), 2), "the name is empty");
    CHECK_CONTAINS(refusal(SKOPA("report", "run", "--region-scope", "run"), 2), "with --region");
    CHECK_CONTAINS(refusal(SKOPA("export", "run", "-e", "csv", "--thread", "10"), 1), "main (8)");
    CHECK(!test_exists("run/csv"));
}

TEST(an_export_takes_the_same_filters_and_says_when_a_part_replaces_the_whole)
{
    fixture_finish(begin_run());
    struct outcome apart =
        SUCCEED(SKOPA("export", "run", "-e", "sqlite", "--region", "step", "-o", "part"));
    CHECK_TEXT(apart.err, "");
    CHECK_TEXT(process_query("part/profile.sqlite", "select count(*), min(tid), max(tid), "
                                                    "(select value from run where key = 'filter'), "
                                                    "(select sum(duration_ns) from selection) "
                                                    "from samples"),
               "300|8|8|--region step|300000000");
    SUCCEED(SKOPA("export", "run", "-e", "sqlite", "--thread", "9", "-o", "one"));
    CHECK_TEXT(process_query("one/profile.sqlite", "select pid from processes"), "7");
    CHECK_TEXT(process_query("one/profile.sqlite", "select tid from threads"), "9");
    SUCCEED(SKOPA("export", "run", "-e", "sqlite", "--process", "app", "-o", "two"));
    CHECK_TEXT(process_query("two/profile.sqlite", "select tid from threads"), "8\n9");
    CHECK_CONTAINS(SUCCEED(SKOPA("export", "run", "-e", "csv", "--from", "1ms")).err,
                   "hold only a part of the run");
    CHECK_TEXT(SUCCEED(SKOPA("export", "run", "-e", "csv")).err, "");
}
