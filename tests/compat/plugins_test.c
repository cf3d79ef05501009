/* The plugins and the program of v1/vendor, against today's skopa. What they must give follows from
 * their sources. */
#include "../mpi/rank_run.h"

#include <stdlib.h>

static const char *use(const char *kind)
{
    const char *folder = test_stage(test_format("tests/compat/built-%s", kind));
    REQUIRE(setenv("SKOPA_PLUGIN_PATH", folder, 1) == 0);
    test_write_file("plain.yaml", "exporters: [vintage-text]\n"
                                  "collectors: {vintage: {witness: polled}, markers: {}}\n");
    return test_format("%s/marked", folder);
}

static const char *query(const char *sql)
{
    return process_query("out/profile.sqlite", sql);
}

static const char *fact(const char *key)
{
    return query(test_format("SELECT value FROM run WHERE key = 'vintage.%s'", key));
}

static void check_host(void)
{
    CHECK_TEXT(fact("numbers"), "1 7 0.25 2000000 4096");
    CHECK_TEXT(fact("texts"), "1 green 2 b grape syrah");
    CHECK_TEXT(fact("origins"), "0 1 0 1");
    CHECK_TEXT(fact("host"), "0 1 0 1961 1");
    CHECK_TEXT(fact("launch"), "marked 1961 vintage.so");
    CHECK_TEXT(fact("pid"), query("SELECT pid FROM processes WHERE name = 'marked'"));
    CHECK_TEXT(fact("rivals"), "none none");
    CHECK_TEXT(fact("congested"), "0");
    CHECK_TEXT(fact("was_cut"), "1");
    CHECK(!test_exists("polled"));
}

static void check_symbols(void)
{
    CHECK_TEXT(fact("spelt"), "void scale<float>(float*)");
    CHECK_CONTAINS(fact("place"), "vintage_leaf collector.c ");
    CHECK_TEXT(query("SELECT sum(weight_ns), sum(weight_ns * (function = 'vintage_leaf')) "
                     "FROM samples JOIN stack_frames USING (stack_id) WHERE depth = 0"),
               "15|11");
}

static void check_module(void)
{
    CHECK_TEXT(fact("sum"), "500500");
    CHECK_TEXT(fact("text"), "from a thread 13 1");
    CHECK_TEXT(fact("offers"), "found");
    CHECK_TEXT(fact("closed"), "0 2 1 0 1");
    CHECK_TEXT(query("SELECT name, duration, region, grid_x, corr_id FROM kernels"),
               "pour(float*)|5000|launching|64|7");
    CHECK_TEXT(query("SELECT name, duration, size FROM memory_copies"),
               "MEMORY_COPY_HOST_TO_DEVICE|1000|4096");
    CHECK_TEXT(query("SELECT DISTINCT function FROM gpu_launches JOIN stack_frames "
                     "USING (stack_id) WHERE depth = 0"),
               "call_runtime");
    CHECK_TEXT(query("SELECT (SELECT kind FROM gpu_calls), (SELECT size FROM gpu_allocations), "
                     "(SELECT bytes FROM gpu_memory)"),
               "launch|4096|4096");
    CHECK_TEXT(query("SELECT sum(count) FROM losses WHERE reason = 'a message was too large'"),
               "2");
    CHECK_TEXT(query("SELECT sum(count) FROM losses WHERE source = 'vintage'"), "15");
}

static void check_markers(void)
{
    CHECK_TEXT(query("SELECT name, depth FROM regions WHERE name NOT LIKE '_Z%' ORDER BY name"),
               "launching|1\nnamed|1\nouter|0\nrange|\nscope|2");
    CHECK_TEXT(query("SELECT name FROM marks ORDER BY name"), "moment\nnamed moment");
    CHECK_TEXT(query("SELECT name, value FROM mark_counters ORDER BY name"),
               "level|3.0\nnamed level|0.5");
}

static void check_listing(const char *listing)
{
    CHECK_CONTAINS(listing, "cellar book live=0\n");
    CHECK_CONTAINS(listing,
                   "record vintage_spans/1 on lane: duration=20000ns height=- share=12.5%\n"
                   "record vintage_spans/1 on lane: duration=10000ns height=-7m share=12.5%\n");
    CHECK_CONTAINS(listing,
                   "again vintage_spans/1 on lane: duration=10000ns height=-7m share=12.5%\n"
                   "again vintage_spans/1 on lane: duration=20000ns height=- share=12.5%\n");
    const char *note = strstr(listing, "record vintage_notes/2 on ghost: name=outside stack="
                                       "[inner() _Z5innerv ghost.so /lib/ghost.so abcd ghost.c:56 "
                                       "1234 1 2/0][outer - - - - -:0 0 0 1/0]\n");
    REQUIRE(note);
    CHECK_LACKS(note, "record regions/"); /* instants are sorted, and so come last */
    CHECK_CONTAINS(note, "on Cellar: name=inside stack=[cask - - - - cask.c:0 0 0 1/0]\n");
    CHECK_CONTAINS(listing, "subject=GPU copies cause=some were left out\n");
    CHECK_CONTAINS(listing,
                   "count=5 reason=the device overflowed duration_ns=10000ns subject=sens");
    CHECK_CONTAINS(listing, "track ghost (ghost --walk) in -: 1 5000003 5000003 0 5000000 rank=0");
    CHECK_CONTAINS(listing, "track lane (-) in Vintage: 4 4 0 0 0 rank=0 out=0\n");
    CHECK_CONTAINS(listing, "notice vintage|wine|it is old|Run it all the same.\n");
    CHECK_CONTAINS(listing, "notice vintage|wine|a notice of its own subject|\n");
    CHECK_CONTAINS(listing, "notice vintage|sensors|a notice of another subject|\n");
    CHECK_CONTAINS(listing, "fact vintage.sum=500500\n");
    CHECK_CONTAINS(listing, "complete 1\n");
}

static void check_a_run(const char *kind)
{
    const char *program = use(kind);
    test_write_file("full.yaml", "preset: ./plain.yaml\n"
                                 "env: {VINTAGE_YEAR: 1961}\n"
                                 "collectors: {vintage: {count: 7, pairs: {grape: syrah}}}\n"
                                 "exporters: {sqlite: {}, vintage-text: {title: cellar book}}\n");
    struct outcome run = SUCCEED(SKOPA("run", "--strict", "-c", "full.yaml", "-o", "out", program));
    CHECK_CONTAINS(run.err, "the listing is long");
    check_host();
    check_symbols();
    check_module();
    check_markers();
    check_listing(test_read_file("out/vintage.txt", NULL));
}

TEST(plugins_that_were_built_with_version_1_work)
{
    check_a_run("v1");
}

TEST(the_sources_of_version_1_work_when_built_with_todays_headers)
{
    check_a_run("today");
}

TEST(plugins_that_were_built_with_longer_structs_work)
{
    check_a_run("later");
}

TEST(a_module_of_version_1_can_select_and_its_exporter_can_be_live)
{
    const char *program = use("v1");
    SUCCEED(SKOPA("run", "--strict", "-c", "plain.yaml", "-o", "out", "--set", "regions=cellar",
                  "--set", "exporters.vintage-text.live=true", "sh", "-c",
                  "\"$0\" && until grep -qs ^flushed out/vintage.txt; do sleep 0.1; done",
                  program));
    const char *listing = test_read_file("out/vintage.txt", NULL);
    CHECK_CONTAINS(listing, "listing live=1\n");
    CHECK_CONTAINS(listing, "fact vintage.selected=0101\n");

    test_write_file("out/vintage.log", "a side file");
    SUCCEED(SKOPA("export", "out", "-e", "vintage-text", "--process", "marked"));
    CHECK(!test_exists("out/vintage.log"));
    CHECK_CONTAINS(test_read_file("out/vintage.txt", NULL), " 5000003 0 5000000 rank=0 out=1\n");
}

TEST(a_collector_of_version_1_lists_its_events)
{
    (void)use("v1");
    const char *events =
        SUCCEED(SKOPA("list", "events", "vintage", "--cpu", "oak", "--format", "csv")).out;
    CHECK_CONTAINS(events, "corks");
    CHECK_CONTAINS(events, "none is left");
    CHECK_CONTAINS(events, "0x2a");
    const char *metrics = SUCCEED(SKOPA("list", "metrics", "vintage", "--format", "csv")).out;
    CHECK_CONTAINS(metrics, "2 * corks");
    CHECK_CONTAINS(metrics, "cellar");
    const char *report = SUCCEED(SKOPA("doctor", "-c", "plain.yaml")).out;
    CHECK_CONTAINS(report, "Try a run.");
    CHECK_CONTAINS(report, "oak");
}

TEST(exporters_of_version_1_read_a_job)
{
    const char *program = use("v1");
    SUCCEED(RUN(AS_RANK("compat", 1, 3), test_stage("bin/skopa"), "run", "-o", "job", "-c",
                "plain.yaml", "-e", "none", program));
    SUCCEED(RUN(AS_RANK("compat", 2, 3), test_stage("bin/skopa"), "run", "-o", "job", "-c",
                "plain.yaml", "-e", "none", program));
    SUCCEED(SKOPA("export", "job", "-e", "vintage-text,vintage-ranks"));
    const char *listing = test_read_file("job/vintage.txt", NULL);
    CHECK_CONTAINS(listing, "rank 0: state=3 track=- problem=1 status=-\n"
                            "rank 1: state=1 track=rank 1 problem=0 status=0\n"
                            "rank 2: state=1 track=rank 2 problem=0 status=0\n");
    CHECK_CONTAINS(listing, " 5000003 0 5000000 rank=3 out=0\n");
    CHECK_CONTAINS(test_read_file("job/vintage/lines/rank=1/all.txt", NULL), "fact rank=1\n");
    CHECK_CONTAINS(test_read_file("job/vintage/lines/rank=2/all.txt", NULL), "fact rank=2\n");
}
