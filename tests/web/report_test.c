/* The HTML report, used in Chromium. */
#include "browser.h"
#include "gpu_counter_fixture.h"
#include "pc_fixture.h"
#include "slice_fixture.h"
#include "states.h"

#define PAGE "run/report.html"
#define HOSTILE "</script><img src=x onerror=alert(1)><!--<script>"
#define LONG_NAME                                                                                  \
    "void mesh::refine<std::vector<double, std::allocator<double> > >(mesh::Grid&, "               \
    "std::vector<double, std::allocator<double> > const&)"
#define APPLY(functor)                                                                             \
    "at::native::apply<at::native::TensorListMetadata, at::native::Scalar, std::" functor          \
    ", float>()"

#define SECTIONS "eval [...document.querySelectorAll('nav a')].map((a) => a.hash).join(' ')"
#define FOCUS "eval document.activeElement.textContent"
#define BRIGHTNESS "eval getComputedStyle(document.body).color.match(/\\d+/)[0] > 127"
#define ROWS(table) "text [data-table='" table "'] tbody tr"

static void export_page(struct fixture *fixture)
{
    fixture_finish(fixture);
    SUCCEED(SKOPA("export", "run", "-e", "html"));
}

TEST(a_reader_finds_the_hot_function_by_mouse_and_by_keyboard)
{
    struct fixture *killed = fixture_begin("killed");
    encoder_fact(killed->encoder, "command", "app");
    fixture_flush(killed);
    fixture_abandon(killed);
    SUCCEED(SKOPA("export", "killed", "-e", "html"));
    SUCCEED(SKOPA("run", "-c", "hotspots", "--set", "exporters.html.live=true", "-o", "real",
                  "--strict", "--", test_stage("tests/workloads/seventy_thirty"), "0.3"));
    struct fixture *gpu = fixture_begin("gpu");
    fixture_gpu(gpu, 0);
    FIXTURE_KERNEL(gpu, APPLY("plus"), 0, 200, .call = 1);
    FIXTURE_KERNEL(gpu, APPLY("minus"), 1000 * MILLISECOND, 100, .call = 2);
    fixture_flush(gpu);
    fixture_abandon(gpu);
    SUCCEED(SKOPA("export", "gpu", "-e", "html"));
    export_page(reports_begin_solver());
    SUCCEED(SKOPA("export", "run", "-e", "html", "-o", "early", "--to", "200ms"));
    BROWSE(PAGE, SEE("eval document.title", "solver --size 4096"),
           SEE(SECTIONS, "#findings #flame #functions #run"),
           SEE("text .tiles > *", "Wall time 2.00 s\nCPU time 1.00 s\nSamples 950\n"
                                  "Exit status 0"),
           SEE("text .what",
               "The hottest function is solve, with 70.0% of the time in its own code. "
               "Then memcpy (25.0%).\nNo record was lost, and no stack cut."),

           DO("click .what a"), SEE("text .chosen", "solve"),
           SEE("text .tiles > *", "Self 70.0% 700 ms\nTotal 75.0% 750 ms"),
           SEE("text [data-side=caller] tbody tr", "100.0% 750 ms main"),
           SEE("text [data-side=function] tbody tr", "6.7% 50.0 ms memcpy"),
           SEE(ROWS("function_lines"), "100.0% 750 ms 700 ms 5 app.c"),
           DO("click [data-side=function] tbody td"),
           SEE("text [data-side=caller] tbody tr", "80.0% 200 ms load\n20.0% 50.0 ms solve"),
           DO("click a :: Show in the flame graph"), SEE("text h1", "Flame graph"),

           DO("click nav a :: Functions"),
           SEE("text td.wide", "solve\nmemcpy\n[kernel]\n[unsampled]\nmain\nload"),
           DO("click th button :: Total time"),
           SEE("text td.wide", "main\nsolve\nmemcpy\nload\n[kernel]\n[unsampled]"),
           DO("click th button :: Total time"),
           SEE("text td.wide", "[unsampled]\n[kernel]\nload\nmemcpy\nsolve\nmain"),

           DO("open " PAGE), DO("key 3"), DO("key /"), DO("type LIBC mem"),
           SEE("text td.wide", "memcpy"), DO("open early/report.html"),
           SEE("eval document.title", "[part] solver --size 4096"),
           SEE_PART("text .tiles > *", "Part of the run 0 ns to 200 ms of 2.00 s"),
           SEE_PART("text .what", "The hottest function is memcpy, with 100.0%"), DO("key Tab"),
           SEE(FOCUS, "memcpy"), DO("key Enter"), SEE(FOCUS, "memcpy"), SEE("text h1", "Functions"),
           DO("key 3"), SEE(FOCUS, "memcpy"), DO("key ArrowDown"), SEE(FOCUS, "load"),

           SEE(BRIGHTNESS, "false"), DO("scheme dark"), SEE(BRIGHTNESS, "true"), DO("key t"),
           SEE(BRIGHTNESS, "false"),

           DO("open real/report.html"), DO("click .what a"), SEE("text .chosen", "seventy"),
           SEE_PART("text [data-side=caller] tbody tr", "main"),

           DO("open gpu/report.html"), SEE(SECTIONS, "#findings #kernels #run"),
           SEE_PART("text .tiles > *", "GPU 0 busy > 0%"), DO("key 2"),
           SEE("text [data-table=kernel_totals] .wide",
               "at::native::apply<...> [plus]\nat::native::apply<...> [minus]"),

           DO("open killed/report.html"), SEE(SECTIONS, "#findings #run"),
           SEE_PART("text .what", "No samples: no collector sampled the program's stacks."),
           SEE_PART("text .what", "incomplete"),
           SEE_PART("text .tiles > *", "not known the capture is incomplete"),
           SEE_NO("text .what", "No record was lost"));
}

/* Level 1 is 10, 30, 5 and 55%, and the first two waver by 2 from round to round. */
static void add_topdown(struct fixture *fixture)
{
    static const char *const names[] = {"frontend_bound", "backend_bound", "bad_speculation",
                                        "retiring"};
    fixture_group(fixture, "v1", 0, "cycles e0 e1");
    fixture_group(fixture, "v1", 1, "cycles e2 e3");
    for (unsigned i = 0; i < 4; i++)
        fixture_metric(fixture, "v1",
                       (struct fixture_metric){names[i], test_format("100 * e%u / cycles", i), "%",
                                               SKOPA_SECTION_TOPDOWN, .description = HOSTILE});
    for (uint64_t turn = 0; turn < 40; turn++) {
        uint64_t shift = turn / 2 % 2 * 4;
        fixture_slice(fixture, (struct fixture_slice){
                                   turn, turn % 2, turn / 2,
                                   .counts = {100000000, (turn % 2 ? 5 : 8 + shift) * 1000000,
                                              (turn % 2 ? 55 : 32 - shift) * 1000000}});
    }
}

static void add_gpu(struct fixture *fixture)
{
    const struct fixture_work work = {HOSTILE, 0, 100 * MILLISECOND, .call = 1};
    fixture_gpu(fixture, 0);
    fixture_gpu_event(fixture, 0, "WAVES", NULL, NULL, NULL);
    fixture_kernel(fixture, work);
    fixture_gpu_reading(fixture, work, "WAVES", 4096);
    FIXTURE_KERNEL(fixture, "relu", 900 * MILLISECOND, 25 * MILLISECOND, .call = 2);
    fixture_sampling(fixture, "stochastic", 1024, "cycles");
    FIXTURE_WAVE(fixture, HOSTILE, 0x100, "s_load", 12, 50, .issued_type = "scalar");
    FIXTURE_WAVE(fixture, HOSTILE, 0x108, "s_waitcnt", 10, 150, "waitcnt");
    FIXTURE_WAVE(fixture, "relu", 0x200, "v_max", 30, 100, .issued_type = "vector");
}

/* It has the name of one of the page's own tables. */
static void add_vendor(struct fixture *fixture)
{
    static const skopa_field fields[] = {{"label", NULL, SKOPA_TYPE_STRING, SKOPA_ROLE_NONE, 0},
                                         {"address", NULL, SKOPA_TYPE_UNSIGNED, SKOPA_ROLE_NONE, 0},
                                         {"power", "W", SKOPA_TYPE_REAL, SKOPA_ROLE_NONE, 0}};
    static const skopa_schema schema = SKOPA_SCHEMA("totals", SKOPA_SHAPE_INSTANT, fields);
    for (uint64_t i = 0; i < 1200; i++)
        fixture_record(fixture, &schema, 0, i,
                       FIXTURE_VALUES(fixture_text(fixture, i ? "later" : HOSTILE),
                                      {UINT64_C(18446744073709551557)}, {.real = 1.5}));
}

TEST(every_section_has_its_figures_and_hostile_names_stay_text)
{
    struct fixture *fixture = states_begin_pair("perf");
    encoder_fact(fixture->encoder, "command", "app </title>" HOSTILE);
    reports_add_samples(fixture, "main;app!" HOSTILE, 100, 300);
    reports_add_samples(fixture, "main;" LONG_NAME, 400, 100);
    reports_add_samples(fixture, "main;a\xe2\x80\xae\xff", 500, 50); /* NOLINT: reverses text */
    fixture_region(fixture, HOSTILE, 100 * MILLISECOND, 300 * MILLISECOND);
    fixture_loss(fixture, 0, "acme", 3, HOSTILE, NULL);
    add_topdown(fixture);
    add_gpu(fixture);
    add_vendor(fixture);
    export_page(fixture);
    CHECK_CONTAINS(REPORT("--view", "metrics").out, "~30.0%  28.8 to 31.2");
    BROWSE(
        PAGE, SEE("eval document.title", "app </title>" HOSTILE),
        SEE(SECTIONS, "#findings #flame #functions #threads #topdown #counters #kernels "
                      "#instructions #regions #vendors #run"),
        SEE("text [data-kind=cpu_time] .what",
            "The hottest function is " HOSTILE ", with 66.7% of the time in its own code. Then "
            "mesh::refine<std::vector<double, std::allocator<double> > >(...) (22.2%) and "
            "a\\u202e\\xff (11.1%)."),
        SEE("text [data-kind=loss] .what", "acme: 3 records were lost: " HOSTILE "."),
        SEE_PART("text [data-kind=estimated]", "are estimates"),
        SEE_NO("text .what", "No record was lost"), DO("click .what a :: mesh"),
        SEE("text .chosen", LONG_NAME), DO("key 1"), DO("click .what a :: onerror"),
        SEE("text .chosen", HOSTILE), DO("key 2"),

        DO("key 1"), DO("click [data-kind=waiting] .evidence"), SEE(FOCUS, "Where they waited"),
        SEE_PART(ROWS("wait_totals"), "600 ms lock (futex) pthread_mutex_lock \u2190 update"),
        SEE(ROWS("thread_totals"), "app 7 330 ms 20.0 ms 650 ms 1\n"
                                   "reader 8 190 ms 10.0 ms 500 ms 0"),

        DO("key 1"), DO("click [data-kind=bottleneck] .evidence"),
        SEE("text .topdown p", "The bottleneck is backend_bound, at 30.0%. " HOSTILE),
        SEE("text [data-metric=backend_bound]", "backend_bound ~30.0% 28.8% to 31.2% 50.0%"),
        SEE("eval (() => { const [all, bar, whisker] = ['', 'i', 'b'].map((part) => document"
            ".querySelector(`[data-metric=backend_bound] .gauge ${part}`).getBoundingClientRect());"
            "return [bar.right, whisker.left, whisker.right]"
            ".map((x) => Math.round((x - all.left) / all.width * 100)) })()",
            "30,29,31"),
        DO("key 6"), SEE_PART(ROWS("counters"), "cycles 4,000,000,000"),

        DO("key 7"), SEE_PART(ROWS("kernel_totals"), "80.0% 100 ms " HOSTILE " 1"),
        SEE_PART(ROWS("gpu_gaps"), "0 800 ms 100 ms relu"),
        SEE_PART(ROWS("gpu_gap_activity"), "300 ms CPU samples " HOSTILE),
        SEE_PART(ROWS("kernel_counters"), "WAVES 4,096"),
        DO("click [data-table=kernel_totals] a :: relu"),
        SEE_PART("text .note", "Sampled by stochastic, every 1,024 cycles."),
        SEE(ROWS("gpu_sample_instructions"),
            "100.0% 100 0x200 v_max 100.0% k.hip:30 statement(30);"),
        DO("click [data-table=gpu_sample_kernels] a :: onerror"),
        SEE_PART(ROWS("gpu_sample_instructions"),
                 "75.0% 150 0x108 s_waitcnt 0.0% waitcnt 100.0% k.hip:10"),

        DO("key 9"), SEE_PART(ROWS("region_totals"), "300 ms " HOSTILE),
        DO("click nav a :: tables"), SEE_PART("text th", "power (W)"),
        SEE_PART("text .rest", "15 of 1,000 rows. This page leaves out 200 further rows."),
        DO("click .rest button"), SEE_PART("text .rest", "60 of 1,000"),
        SEE("eval document.activeElement.sectionRowIndex", "15"), DO("key /"), DO("type onerror"),
        SEE(ROWS("vendor:totals"), "0 ns " HOSTILE " 18446744073709551557 1.5"),
        DO("click nav a :: Findings"), DO("click [data-kind=loss] .evidence"),
        SEE(ROWS("losses"), "3 acme " HOSTILE),
        SEE("eval document.querySelectorAll('img').length", "0"));
}

static const char *left_out(const char *page, const char *table)
{
    const char *at = strstr(page, test_format("{\"name\":\"%s\"", table));
    REQUIRE(at && (at = strstr(at, "\"leftOut\":")));
    return test_format("%lu", strtoul(strchr(at, ':') + 1, NULL, 10));
}

TEST(a_page_keeps_what_is_hottest_and_counts_the_rest)
{
    enum { NAMES = 5000, KEPT = 2000, KEPT_KERNELS = 1000 };
    struct fixture *fixture = fixture_begin("run");
    skopa_track_id thread = fixture_thread(fixture, 7, 7, "app");
    fixture_gpu(fixture, 0);
    for (unsigned i = 0; i < NAMES; i++) {
        const char *name = test_format("f%u_%03000d", i, 0);
        fixture_sample(fixture, thread, i, test_format("main;%s", name), i + 1);
        FIXTURE_KERNEL(fixture, test_format("k%s", name), i * MILLISECOND, i + 1);
    }
    export_page(fixture);
    size_t size;
    const char *page = test_read_file(PAGE, &size);
    /* The names alone are 30 MB. */
    CHECK_BETWEEN(size, 0, 4e6);
    /* `main` has no time of its own, and is kept for its total; [kernel] and [unsampled] are not.
     */
    CHECK_TEXT(left_out(page, "functions"), test_format("%d", NAMES - KEPT + 2));
    CHECK_TEXT(left_out(page, "kernel_totals"), test_format("%d", NAMES - KEPT_KERNELS));
    CHECK(strstr(page, "\"kf4000_") && !strstr(page, "\"kf3999_"));
}

TEST(a_page_that_cannot_be_written_names_the_cause_and_leaves_nothing)
{
    fixture_finish(reports_begin_solver());
    struct outcome outcome =
        RUN("sh", "-c", "ulimit -f 20; exec \"$0\" export run -e html", test_stage("bin/skopa"));
    CHECK_EQUAL(outcome.status, 1);
    CHECK_CONTAINS(outcome.err, "file too large");
    CHECK(!test_exists(PAGE));
}
