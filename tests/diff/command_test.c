/* skopa diff, on captures whose every figure is known, and on one real program. */
#include "browser.h"
#include "gpu_fixture.h"
#include "slice_fixture.h"

#include <skopa/plugin.h>

#define HOSTILE "</script><img src=x onerror=alert(1)>\x1b[2J"

/* So many samples of a millisecond, in a function that main calls. */
struct cost {
    const char *function;
    uint64_t samples;
    const char *module;   /* or NULL for the program */
    const char *build_id; /* of that module */
};

#define COSTS(...) ((const struct cost[]){__VA_ARGS__, {0}})
#define USUAL(factor, solve)                                                                       \
    COSTS({.function = "parse", .samples = (uint64_t)(4000 * (factor))},                           \
          {.function = "solve", .samples = (uint64_t)((solve) * (factor))},                        \
          {.function = "pack", .samples = (uint64_t)(2950 * (factor))},                            \
          {.function = "rare", .samples = (uint64_t)(50 * (factor))})

static skopa_stack_id push(struct fixture *fixture, skopa_stack_id caller, const char *function,
                           const char *module, const char *build_id)
{
    const skopa_frame_info info = {
        .size = sizeof info, .function = function, .module = module, .build_id = build_id};
    return encoder_stack(fixture->encoder, caller, encoder_frame(fixture->encoder, &info),
                         SKOPA_STACK_COMPLETE);
}

static struct fixture *begin_run(const char *folder, const char *program, const struct cost *costs)
{
    struct fixture *fixture = fixture_begin(folder);
    skopa_track_id thread = fixture_thread(fixture, 7, 8, "main");
    skopa_stack_id root = push(fixture, 0, "main", program, NULL);
    uint64_t time = 0;
    for (; costs && costs->function; costs++) {
        skopa_value values[] = {{0}, {MILLISECOND}, {SKOPA_MISSING_UNSIGNED}};
        values[SKOPA_SAMPLE_STACK].u =
            push(fixture, root, costs->function, costs->module ? costs->module : program,
                 costs->build_id);
        for (uint64_t i = 0; i < costs->samples; i++, time += MILLISECOND)
            fixture_record(fixture, skopa_schema_samples(), thread, time, values);
    }
    encoder_number_fact(fixture->encoder, "exit_status", 0);
    encoder_number_fact(fixture->encoder, "user_ns", time);
    encoder_number_fact(fixture->encoder, "kernel_ns", 0);
    encoder_number_fact(fixture->encoder, "duration_ns", time ? time : 10000 * MILLISECOND);
    return fixture;
}

static void write_run(const char *folder, const struct cost *costs)
{
    fixture_finish(begin_run(folder, "/opt/app", costs));
}

/* Of the table `changes`, as JSON in an outcome. SQLite reads the JSON. */
static const char *query(struct outcome outcome, const char *columns, const char *condition)
{
    test_write_file("diff.json", outcome.out);
    return process_query(
        ":memory:",
        test_format("select %s from (select value->>'kind' kind, value->>'name' name, "
                    "value->>'scope' scope, value->>'verdict' verdict, value->>'change' change, "
                    "value->>'low' low, value->>'high' high, value->>'base_share' base_share, "
                    "value->>'new_share' new_share, value->>'base_value' base_value, "
                    "value->>'new_value' new_value, value->>'new_calls' new_calls, "
                    "value->>'fails' fails "
                    "from json_each(cast(readfile('diff.json') as text), '$.changes')) where %s",
                    columns, condition));
}

static const char *changes(struct outcome outcome)
{
    return query(outcome, "name, verdict, round(100 * change)",
                 "verdict not in ('noise', 'unjudged', 'reference')");
}

#define DIFF(...) SKOPA("diff", "--format", "json", __VA_ARGS__)

TEST(one_change_does_not_move_the_other_functions)
{
    write_run("base", USUAL(1, 3000));
    write_run("worse", USUAL(1, 3600));
    write_run("better", USUAL(1, 600));
    write_run("slow-machine", USUAL(1.5, 3000));
    write_run("worse-on-it", USUAL(1.5, 3600));
    struct outcome worse = SUCCEED(DIFF("base", "worse"));
    CHECK_TEXT(changes(worse), "solve|grew|20.0");
    CHECK_TEXT(query(worse, "base_share, round(new_share, 4), new_value / 1e6, low > 0, high > .2",
                     "name = 'solve'"),
               "0.3|0.3396|3600.0|1|1");
    CHECK_TEXT(query(worse, "verdict, change, low < 0, high > 0", "name = 'parse'"), "noise|0|1|1");
    CHECK_TEXT(changes(SUCCEED(DIFF("base", "better", "--fail-above", "5%"))),
               "solve|shrank|-80.0");
    CHECK_TEXT(changes(SUCCEED(DIFF("base", "worse-on-it"))), "solve|grew|20.0");
    /* On this machine `solve` takes as long as it did, and the others do not. */
    write_run("worse-on-fast", USUAL(1 / 1.2, 3600));
    CHECK_TEXT(changes(SUCCEED(DIFF("base", "worse-on-fast"))), "solve|grew|20.0");
    struct outcome slow = SUCCEED(DIFF("base", "slow-machine"));
    CHECK_TEXT(changes(slow), "");
    CHECK_CONTAINS(slow.out, "No change beyond noise. The CPU time rose by 50.0%, which these");
    CHECK_TEXT(query(slow, "verdict, change", "name = 'CPU time'"), "unjudged|0.5");

    const char *text = SUCCEED(SKOPA("diff", "base", "worse")).out;
    CHECK_CONTAINS(text, "Beyond noise: the function solve grew by 20.0% against the rest.\n");
    CHECK_CONTAINS(text, "30.0%  34.0%     3.00 s    3.60 s  +20.0%");
    CHECK_CONTAINS(text, "note: with fewer than 3 runs a side only shares are judged");
    CHECK_CONTAINS(text, "a verdict may be a false alarm\n");
    CHECK_LACKS(slow.out, "unconfirmed");
    CHECK_CONTAINS(slow.out, "\"exit_status\": 0,");
    CHECK_CONTAINS(SUCCEED(SKOPA("diff", "base", "base")).out, "No change beyond noise.\n");
    CHECK_CONTAINS(SUCCEED(SKOPA("diff", "base", "worse", "--format", "csv")).out,
                   "\r\nfunction,solve,app,grew,0.");
    /* Only `parse` ran in the first four seconds. */
    CHECK_TEXT(changes(SUCCEED(DIFF("base", "worse", "--to", "4s"))), "");
}

TEST(of_two_functions_the_one_whose_time_moved_has_changed)
{
    write_run("base", COSTS({.function = "large", .samples = 14000},
                            {.function = "small", .samples = 6000}));
    write_run("one", COSTS({.function = "large", .samples = 16800},
                           {.function = "small", .samples = 6000}));
    write_run("other", COSTS({.function = "large", .samples = 14000},
                             {.function = "small", .samples = 5000}));
    CHECK_TEXT(changes(SUCCEED(DIFF("base", "one"))), "large|grew|20.0");
    CHECK_TEXT(changes(SUCCEED(DIFF("base", "other"))), "small|shrank|-17.0");
}

/* Twelve functions by Zipf's law, each at so many percent of its usual time. */
static void write_long_tail(const char *folder, const uint64_t percents[static 12])
{
    struct cost costs[13] = {0};
    for (size_t i = 0; i < 12; i++)
        costs[i] = (struct cost){.function = test_format("f%zu", i),
                                 .samples = 60 * percents[i] / (i + 1)};
    write_run(folder, costs);
}

TEST(a_function_is_not_blamed_for_moving_as_much_as_the_others_do)
{
    write_long_tail("base",
                    (uint64_t[]){100, 100, 100, 100, 100, 100, 100, 100, 100, 100, 100, 100});
    write_long_tail("busy", (uint64_t[]){120, 87, 115, 100, 88, 112, 100, 95, 105, 100, 98, 102});
    write_long_tail("two",
                    (uint64_t[]){125, 125, 100, 100, 100, 100, 100, 100, 100, 100, 100, 100});
    struct outcome busy = SUCCEED(DIFF("base", "busy"));
    CHECK_TEXT(changes(busy), "");
    CHECK_CONTAINS(busy.out, "\"unsteady\"");
    CHECK_TEXT(changes(SUCCEED(DIFF("base", "two"))), "f0|grew|25.0\nf1|grew|25.0");
}

/* As in Python: the functions that matter have no time of their own. */
static void write_interpreted_run(const char *folder, uint64_t training)
{
    static const char *const stacks[] = {"main;train;step;step;eval", "main;load;step;eval",
                                         "main;save;eval"};
    const uint64_t counts[] = {training, 4000, 3000};
    struct fixture *fixture = fixture_begin(folder);
    skopa_track_id thread = fixture_thread(fixture, 7, 8, "main");
    for (size_t i = 0; i < SKOPA_COUNT_OF(stacks); i++) {
        skopa_stack_id stack = fixture_stack(fixture, stacks[i], SKOPA_STACK_COMPLETE);
        for (uint64_t time = 0; time < counts[i]; time++)
            fixture_record(fixture, skopa_schema_samples(), thread, time,
                           FIXTURE_VALUES({stack}, {MILLISECOND}, {SKOPA_MISSING_UNSIGNED}));
    }
    fixture_finish(fixture);
}

TEST(total_time_finds_a_caller_and_counts_recursion_once)
{
    write_interpreted_run("base", 3000);
    write_interpreted_run("worse", 3750);
    write_interpreted_run("better", 900);
    CHECK_TEXT(changes(DIFF("base", "worse")), "");
    struct outcome worse = DIFF("base", "worse", "--total");
    CHECK_TEXT(changes(worse), "train|grew|25.0");
    CHECK_TEXT(query(worse, "base_share, new_value / 1e6", "name = 'step'"), "0.7|7750.0");
    struct outcome better = SUCCEED(DIFF("base", "better", "--total", "--fail-above", "5%"));
    CHECK_TEXT(query(better, "name, verdict, round(100 * change)",
                     "name in ('train', 'step', 'load', 'save') order by name"),
               "load|noise|0.0\nsave|noise|0.0\nstep|shrank|-30.0\ntrain|shrank|-70.0");
}

TEST(the_limit_fails_what_grew_by_more_and_is_large_enough)
{
    write_run("base", USUAL(1, 3000));
    write_run("worse", USUAL(1, 3600));
    struct outcome failed = SKOPA("diff", "base", "worse", "--fail-above", "5%");
    CHECK_EQUAL(failed.status, 3);
    CHECK_CONTAINS(failed.out, "\nFailed --fail-above 5%: the function solve grew by 20.0%");
    CHECK_TEXT(query(DIFF("base", "worse", "--fail-above=19.5 %"), "name", "fails"), "solve");
    CHECK_EQUAL(DIFF("base", "worse", "--fail-above", "21%").status, 0);
    CHECK_EQUAL(DIFF("worse", "base", "--fail-above", "0").status, 0);
    CHECK_EQUAL(DIFF("base", "worse", "--fail-above", "5%", "--min-share", "35%").status, 0);
    CHECK_EQUAL(DIFF("base", "worse", "--fail-above", "5%", "--confidence", "99.999%").status, 0);
    CHECK_CONTAINS(SUCCEED(SKOPA("diff", "base", "base", "--fail-above", "5%")).out,
                   "Passed --fail-above 5%. But noise may hide up to +");

    write_run("few",
              COSTS({.function = "parse", .samples = 4000}, {.function = "pack", .samples = 4000}));
    write_run("more",
              COSTS({.function = "parse", .samples = 4000}, {.function = "pack", .samples = 4000},
                    {.function = "added", .samples = 60}));
    CHECK_EQUAL(DIFF("few", "more", "--fail-above", "5%").status, 0);
    failed = DIFF("few", "more", "--fail-above", "500%", "--min-share", "0.5%");
    CHECK_EQUAL(failed.status, 3);
    CHECK_TEXT(changes(failed), "added|grew|");
    CHECK_CONTAINS(failed.out, "the function added is new");
}

TEST(a_limit_is_never_passed_for_want_of_data)
{
    write_run("base", USUAL(0.1, 3000));
    write_run("empty", NULL);
    struct fixture *fixture = begin_run("crashed", "/opt/app", USUAL(0.1, 3000));
    encoder_number_fact(fixture->encoder, "exit_status", 139);
    fixture_finish(fixture);
    fixture = begin_run("killed", "/opt/app", USUAL(0.1, 3000));
    fixture_flush(fixture);
    fixture_abandon(fixture);
    static const char *const cases[][3] = {
        {"empty", "nothing that --fail-above can judge", "empty: it recorded no functions"},
        {"crashed", "different exit statuses", "crashed: its exit status is 139"},
        {"killed", "killed is incomplete", "killed: its capture is incomplete"}};
    for (size_t i = 0; i < SKOPA_COUNT_OF(cases); i++) {
        struct outcome outcome = SKOPA("diff", "base", cases[i][0], "--fail-above", "5%");
        CHECK_EQUAL(outcome.status, 1);
        CHECK_CONTAINS(outcome.err, cases[i][1]);
        CHECK_LACKS(outcome.out, "Passed");
        CHECK_CONTAINS(SUCCEED(SKOPA("diff", "base", cases[i][0])).out, cases[i][2]);
    }
    CHECK_TEXT(query(DIFF("base", "empty"), "verdict, new_value is null", "name = 'solve'"),
               "unjudged|1");
}

TEST(several_runs_a_side_judge_absolute_time_by_their_spread)
{
    static const double factors[] = {0.5, 0.505, 0.495, 0.6, 0.606, 0.594, 0.35, 0.6, 0.85};
    for (size_t i = 0; i < SKOPA_COUNT_OF(factors); i++) {
        struct fixture *fixture =
            begin_run(test_format("%zu", i), "/opt/app", USUAL(factors[i], 3000));
        encoder_number_fact(fixture->encoder, "start_unix_ns",
                            1000 + (i < 6 ? i % 3 * 2 + i / 3 : i));
        fixture_finish(fixture);
    }
    struct outcome steady = DIFF("0", "1", "2", "--vs", "3", "4", "5", "--fail-above", "5%");
    CHECK_EQUAL(steady.status, 3);
    CHECK_TEXT(changes(steady), "wall time|slower|20.0\nCPU time|slower|20.0\nparse|slower|20.0\n"
                                "solve|slower|20.0\npack|slower|20.0");
    CHECK_LACKS(steady.out, "not_interleaved");
    CHECK_LACKS(steady.out, "unconfirmed");
    CHECK_CONTAINS(changes(DIFF("3", "4", "5", "--vs", "0", "1", "2")), "CPU time|faster|-17.0");
    /* The same mean, from runs that differ widely. */
    struct outcome noisy = DIFF("0", "1", "2", "--vs", "6", "7", "8");
    CHECK_TEXT(changes(noisy), "");
    CHECK_CONTAINS(noisy.out, "not_interleaved");
    CHECK_TEXT(changes(DIFF("0", "1", "--vs", "3", "4", "5")), "");
}

TEST(functions_are_matched_across_a_rebuild)
{
    fixture_finish(begin_run(
        "base", "/old/solver",
        COSTS({.function = "solve.isra.0", .samples = 100},
              {.function = "main._omp_fn.0", .samples = 200},
              {.function = "solver+0x10", .samples = 30},
              {.function = "solver+0x90", .samples = 20}, {.function = "moved", .samples = 300},
              {.function = "init", .samples = 10}, {.function = "Job.part", .samples = 5},
              {.function = "Job", .samples = 6}, {"init", 70, "/lib/libm-2.31.so", "aa"},
              {"libz.so.1.2+0x40", 400, "/lib/libz.so.1.2", "bb"},
              {"libc.so.6+0x40", 500, "/lib/libc.so.6", "cc"},
              {"libc.so.6+0x80", 600, "/lib/libc.so.6", "cc"})));
    fixture_finish(begin_run(
        "new", "/new/faster",
        COSTS({.function = "solve.constprop.2.cold", .samples = 100},
              {.function = "main._omp_fn.3", .samples = 200},
              {.function = "faster+0x20", .samples = 50}, {"moved", 300, "/lib/libsplit.so", "dd"},
              {.function = "init", .samples = 10}, {.function = "Job.part", .samples = 5},
              {.function = "Job", .samples = 6}, {"init", 70, "/lib/libm.so.6", "ee"},
              {"libz.so.1.3+0x48", 400, "/lib/libz.so.1.3", "ff"},
              {"libc.so.6+0x40", 500, "/lib/libc.so.6", "cc"},
              {"libc.so.6+0x80", 600, "/lib/libc.so.6", "cc"})));
    struct outcome outcome = SUCCEED(DIFF("base", "new"));
    CHECK_TEXT(query(outcome, "name, scope, base_value = new_value",
                     "kind = 'function' and base_value + new_value > 0"),
               "libc.so.6+0x80|libc.so.6|1\nlibc.so.6+0x40|libc.so.6|1\n[unnamed]|libz.so.1.3|1\n"
               "moved|libsplit.so|1\nmain._omp_fn|faster|1\nsolve|faster|1\ninit|libm.so.6|1\n"
               "[unnamed]|faster|1\ninit|faster|1\nJob|faster|1\nJob.part|faster|1");
    CHECK_CONTAINS(outcome.out, "the functions of libz.so.1.3 that have no name count as one");
    write_run("plain", USUAL(0.1, 3000));
    write_run("linked",
              COSTS({.function = "parse", .samples = 400}, {.function = "solve", .samples = 300},
                    {.function = "pack", .samples = 295},
                    {"libz.so.1+0x40", 400, "/lib/libz.so.1", NULL}));
    CHECK_CONTAINS(SUCCEED(DIFF("plain", "linked")).out, "[unnamed] of libz.so.1 is new");
}

static void write_gpu_run(const char *folder, const char *gemm, uint64_t factor)
{
    struct fixture *fixture = begin_run(folder, "/opt/app", NULL);
    (void)fixture_gpu(fixture, 0);
    for (uint64_t i = 0; i < 50; i++) {
        uint64_t start = i * 100 * MILLISECOND;
        FIXTURE_KERNEL(fixture, gemm, start, factor * MILLISECOND);
        FIXTURE_KERNEL(fixture, "norm", start, 10 * MILLISECOND);
        FIXTURE_KERNEL(fixture, "relu", start, 5 * MILLISECOND);
        fixture_region(fixture, "step", start, 2 * factor * MILLISECOND);
        fixture_region(fixture, "load", start + 50 * MILLISECOND, 30 * MILLISECOND);
    }
    /* One stall, which tells nothing of the other dispatches. */
    FIXTURE_KERNEL(fixture, "relu", 0, factor == 10 ? 0 : 100 * MILLISECOND);
    fixture_event(fixture, "cycles", NULL, NULL, NULL);
    fixture_event(fixture, "instructions", NULL, NULL, NULL);
    fixture_reading(fixture, "cycles", 0, 1000, factor * 1000, 1000, 1000);
    fixture_reading(fixture, "instructions", 0, 1000, 30000, 1000, 1000);
    fixture_metric(fixture, NULL,
                   (struct fixture_metric){.name = "ipc", .formula = "instructions / cycles"});
    fixture_metric(fixture, NULL,
                   (struct fixture_metric){.name = "work", .formula = "instructions / 1000"});
    fixture_finish(fixture);
}

TEST(kernels_regions_and_metrics_are_compared)
{
    write_gpu_run("base", "gemm.kd", 10);
    write_gpu_run("new", "gemm", 15);
    struct outcome outcome = DIFF("base", "new", "--fail-above", "5%");
    CHECK_EQUAL(outcome.status, 3);
    CHECK_TEXT(query(outcome, "kind, name, verdict, new_value, new_calls, fails",
                     "verdict not in ('noise', 'unjudged', 'reference')"),
               "kernel|gemm|grew|750000000|50|1\nregion|step|grew|1500000000|50|1\n"
               "metric|ipc|lower|2||0");
    CHECK_TEXT(query(outcome, "verdict", "name in ('relu', 'work')"), "noise\nnoise");
    CHECK_TEXT(query(outcome, "verdict, change", "name = 'cycles'"), "unjudged|0.5");
}

static void write_mixed_run(const char *folder, uint64_t percent)
{
    struct fixture *fixture = begin_run(folder, "/opt/app", NULL);
    (void)fixture_gpu(fixture, 0);
    for (uint64_t i = 0; i < 160; i++) {
        uint64_t start = i * 50 * MILLISECOND;
        FIXTURE_KERNEL(fixture, "gemm", start, (i % 2 ? 20 : 1) * MILLISECOND * percent / 100);
        FIXTURE_KERNEL(fixture, "norm", start, 10 * MILLISECOND);
        FIXTURE_KERNEL(fixture, "relu", start, 5 * MILLISECOND);
    }
    fixture_finish(fixture);
}

TEST(the_sizes_that_a_kernel_is_called_with_are_not_noise)
{
    write_mixed_run("base", 100);
    write_mixed_run("new", 120);
    CHECK_TEXT(changes(SUCCEED(DIFF("base", "new"))), "gemm|grew|20.0");
}

TEST(wrong_usage_names_its_remedy)
{
    write_run("a", USUAL(0.01, 3000));
    write_run("-b", USUAL(0.01, 3000));
    CHECK_EQUAL(SKOPA("diff", "a", "--", "-b").status, 0);
    const struct {
        struct outcome outcome;
        int status;
        const char *message;
    } cases[] = {
        {SKOPA("diff"), 2, "needs two runs"},
        {SKOPA("diff", "a"), 2, "needs two runs"},
        {SKOPA("diff", "a", "a", "a"), 2, "--vs must stand between"},
        {SKOPA("diff", "a", "a", "--vs"), 2, "a run after it"},
        {SKOPA("diff", "a", "--vs", "a", "--vs", "a"), 2, "only two sides"},
        {SKOPA("diff", "a", "a", "--fail-above", "0.05"), 2, "as in 5%"},
        {SKOPA("diff", "a", "a", "--fail-above", "-5%"), 2, "not a percentage"},
        {SKOPA("diff", "a", "a", "--fail-above", "nan%"), 2, "not a percentage"},
        {SKOPA("diff", "a", "a", "--confidence", "100%"), 2, "from 50% to 99.999%"},
        {SKOPA("diff", "a", "a", "--min-share", "2%"), 2, "goes with --fail-above"},
        {SKOPA("diff", "--html", "a/capture.skopa", "a", "a"), 2, "no name for the page"},
        {SKOPA("diff", "a", "a", "--html", "none/x.html"), 1, "cannot create none/x.html"},
        {SKOPA("diff", "a", "absent"), 1, "absent"},
        {SKOPA("diff", "a", "a/", "--vs", "./-b"), 1, "a/: it is the same run as a"},
    };
    for (size_t i = 0; i < SKOPA_COUNT_OF(cases); i++) {
        CHECK_EQUAL(cases[i].outcome.status, cases[i].status);
        CHECK_CONTAINS(cases[i].outcome.err, cases[i].message);
    }
}

TEST(the_page_marks_the_change_and_keeps_names_as_text)
{
    write_run("base", COSTS({.function = "parse.isra.0", .samples = 6000},
                            {.function = HOSTILE, .samples = 4000}));
    fixture_finish(begin_run(
        "new", "/opt/renamed",
        COSTS({.function = "parse", .samples = 6000}, {.function = HOSTILE, .samples = 6000})));
    CHECK_LACKS(SUCCEED(SKOPA("diff", "base", "new", "--html", "diff.html")).out, "\x1b");
    BROWSE("diff.html",
           SEE_PART("text #conclusion", "</script><img src=x onerror=alert(1)>\\u001b[2J grew by "
                                        "50.0%"),
           SEE("eval document.images.length", "0"), SEE("text td strong", "grew"),
           SEE("eval skopa.rows('flame_changes').map((row) => Object.values(row).slice(-3)"
               ".map((each) => +each.toFixed(2))).sort().join(' ')",
               "0.4,0.5,1 0.6,0.5,0 1,1,0 1,1,0"),
           DO("click td a :: parse"), SEE("text h1", "Flame graph"));
}

static void record(const char *folder, const char *program, const char *percent)
{
    (void)SUCCEED(SKOPA("run", "-q", "-c", "hotspots", "-e", "csv", "-o", folder, "--set",
                        "collectors.pcsample.frequency=10000", "--", program, "clock", "14",
                        percent));
}

/* The workload keeps its proportions by the CPU's clock, so load on the machine cannot move them.
 * It does move the time that reading the clock takes, so only the four functions are looked at. */
TEST(a_planted_regression_is_found_and_none_between_like_runs)
{
    (void)SUCCEED(RUN("cp", test_stage("tests/workloads/planted"), "rebuilt"));
    record("one", test_stage("tests/workloads/planted"), "0");
    if (!strstr(SUCCEED(SKOPA("report", "one", "--format", "csv")).out, "method,value,perf"))
        test_skip("without perf events, a timer gives too few samples in so short a run");
    record("two", test_stage("tests/workloads/planted"), "0");
    record("worse", "./rebuilt", "20");
    const char *condition =
        "verdict in ('grew', 'shrank') and name in ('parse', 'solve', 'pack', 'verify')";
    CHECK_TEXT(query(SUCCEED(DIFF("one", "two")), "name", condition), "");
    struct outcome outcome = DIFF("one", "worse", "--fail-above", "5%");
    CHECK_EQUAL(outcome.status, 3);
    CHECK_TEXT(query(outcome, "name, scope, verdict, low < 0.2, high > 0.2", condition),
               "solve|rebuilt|grew|1|1");
}
