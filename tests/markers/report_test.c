/* The regions' tables and views, from captures with known content and from a real run. */
#include "fixture.h"
#include "recording.h"

#define NONE SKOPA_MISSING_UNSIGNED
#define TOTALS_SQL                                                                                 \
    "select name, count, total_ns, self_ns, min_ns, median_ns, max_ns, open from region_totals"
#define FUNCTIONS_SQL "select region, function, self_ns, samples, share from region_functions"
#define REPORT(...) SUCCEED(SKOPA("report", "out", __VA_ARGS__))

static void add_region(struct fixture *fixture, skopa_track_id thread, const char *name,
                       uint64_t start, uint64_t duration, uint64_t depth)
{
    fixture_record(fixture, skopa_schema_regions(), thread, start,
                   FIXTURE_VALUES(fixture_text(fixture, name), {duration},
                                  fixture_text(fixture, "skopa"), {depth}, {duration == NONE}));
}

/* As a collector writes them: each region after those inside it, and the samples apart. */
static void write_solver(void)
{
    struct fixture *fixture = fixture_begin("out");
    skopa_track_id first = fixture_thread(fixture, 7, 7, "main");
    skopa_track_id second = fixture_thread(fixture, 7, 8, "worker");
    fixture_sample(fixture, first, 50, "main", 10);
    fixture_sample(fixture, first, 150, "main;solve", 10);
    add_region(fixture, first, "step", 200, 100, 1);
    add_region(fixture, first, "step", 450, 50, 2);
    add_region(fixture, first, "step", 400, 300, 1);
    add_region(fixture, first, "fetch", 250, 1000, NONE);
    add_region(fixture, first, "solve", 100, 900, 0);
    add_region(fixture, second, "step", 0, 20, 0);
    add_region(fixture, second, "hang", 600, NONE, 0);
    fixture_sample(fixture, first, 200, "main;solve;dot", 10);
    fixture_sample(fixture, first, 300, "main;solve", 10);
    fixture_sample(fixture, first, 460, "main;solve;dot", 20);
    fixture_sample(fixture, second, 460, "start;other", 10);
    fixture_sample(fixture, second, 5000, "start;spin", 10);
    fixture_finish(fixture);
}

TEST(totals_self_times_and_functions_are_those_of_each_regions_own_thread)
{
    write_solver();
    SUCCEED(SKOPA("export", "out", "-e", "sqlite,csv"));
    CHECK_TEXT(query(TOTALS_SQL), "hang|1||||||1\nfetch|1|1000||1000|1000|1000|0\n"
                                  "solve|1|900|500|900|900|900|0\nstep|4|470|420|20|75|300|0");
    CHECK_TEXT(query(FUNCTIONS_SQL " where region != 'fetch'"),
               "hang|spin|10|1|1.0\nsolve|dot|30|2|0.6\nsolve|solve|20|2|0.4\nstep|dot|30|2|1.0");
    CHECK_TEXT(REPORT("--view", "regions", "--format", "csv").out,
               test_read_file("out/csv/region_totals.csv", NULL));
    CHECK_TEXT(REPORT("--view", "region-functions", "--format", "csv").out,
               test_read_file("out/csv/region_functions.csv", NULL));
    CHECK_CONTAINS(REPORT("--view", "regions", "--format", "json").out,
                   "\"hottest_function\": \"dot\"");
}

TEST(a_window_takes_its_part_of_the_totals_and_whole_durations_for_the_rest)
{
    write_solver();
    SUCCEED(SKOPA("export", "out", "-e", "sqlite", "--from", "250ns", "--to", "440ns"));
    CHECK_TEXT(query(TOTALS_SQL), "fetch|1|190||1000|1000|1000|0\nsolve|1|190|100|900|900|900|0\n"
                                  "step|2|90|90|100|200|300|0");
}

TEST(the_view_shows_the_figures_and_the_summary_the_top_regions)
{
    write_solver();
    const char *text = REPORT("--view", "regions").out;
    CHECK_CONTAINS(text, "  count    total    self      min   median      max  open  region\n");
    CHECK_CONTAINS(text, "      4   470 ns  420 ns    20 ns    75 ns   300 ns     0  step\n");
    CHECK_CONTAINS(text, "Inside solve: 50 ns sampled\n  share   time  module  function\n"
                         "  60.0%  30 ns  app     dot\n");
    const char *summary = REPORT("--limit", "3").out;
    CHECK_CONTAINS(summary, "900 ns     0  solve\n  and 1 more; skopa report RUN --view regions");
    CHECK_CONTAINS(REPORT("--format", "json").out, "\"self_ns\": 420");
}

TEST(regions_that_overlap_share_their_threads_time)
{
    struct fixture *fixture = fixture_begin("out");
    skopa_track_id thread = fixture_thread(fixture, 7, 7, "main");
    add_region(fixture, thread, "first", 0, 100, 0);
    add_region(fixture, thread, "second", 60, 70, 0);
    fixture_finish(fixture);
    SUCCEED(SKOPA("export", "out", "-e", "sqlite"));
    CHECK_TEXT(query("select name, self_ns from region_totals"), "first|60\nsecond|70");
}

TEST(a_median_is_exact_up_to_4096_regions_and_within_one_percent_past_that)
{
    struct fixture *fixture = fixture_begin("out");
    skopa_track_id thread = fixture_thread(fixture, 7, 7, "main");
    uint64_t seed = 1;
    for (int i = 0; i < 4097; i++) {
        for (int kind = i == 0; kind < 8; kind++)
            add_region(fixture, thread, test_format("%d", kind), 0,
                       test_random(&seed) >> (kind ? 8 * kind + 2 : 40), NONE);
    }
    fixture_finish(fixture);
    SUCCEED(SKOPA("export", "out", "-e", "sqlite"));
    CHECK_TEXT(query("with ranked as (select name, duration, row_number() over (partition by name "
                     "order by duration) as rank from regions), middle as (select name, "
                     "avg(duration) as median from ranked where rank = 2049 or name = '0' and rank "
                     "= 2048 group by name) select median_status, count(*), max(abs(median_ns - "
                     "median) > iif(name = '0', 0.5, median / 100)) from region_totals join middle "
                     "using (name) group by 1"),
               "estimated|7|0\nexact|1|0");
    CHECK_CONTAINS(REPORT("--view", "regions").out, "a median of over 4096 regions is within 1%");
}

TEST(with_no_regions_the_view_says_how_to_get_some)
{
    fixture_finish(fixture_begin("out"));
    CHECK_CONTAINS(REPORT("--view", "regions").out, "no regions: the program marked none");
    CHECK_CONTAINS(REPORT("--view", "regions", "--format", "json").err, "<skopa/mark.h>");
}

TEST(a_real_runs_samples_fall_in_the_regions_of_their_thread)
{
    SUCCEED(SKOPA("run", "-o", "out", "--set", "exporters.sqlite.live=true", MARKED, "work"));
    if (query_number("select count(*) from samples") == 0)
        test_skip("this machine lets nothing sample");
    CHECK_TEXT(query("select name, hottest_function from region_totals where name != 'idle' order "
                     "by name"),
               "all|work\nbusy|work");
    CHECK(query_number("select self_ns from functions where function = 'work_outside'") > 0);
    CHECK_TEXT(query("select region from region_functions where function = 'work_outside'"), "");
    CHECK_TEXT(query("select sum(samples) from region_functions where region = 'busy'"),
               query("select count(*) from samples join regions using (tid) where name = 'busy' "
                     "and time_ns >= start and time_ns < end"));
    CHECK_TEXT(query("select sum(self_ns) from region_totals"),
               query("select duration from regions where name = 'all'"));
}
