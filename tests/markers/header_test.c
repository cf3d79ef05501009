/* <skopa/mark.h> as a file that people copy and build with their own flags, and the collector as
 * part of a preset. */
#include "recording.h"

#include <stdlib.h>

#define PLAIN_REGIONS "scope|skopa|0|0\nnamed|skopa|1|0\nliteral|skopa|2|0\nrange|skopa||0"

static void build_plain(const char *command)
{
    process_needs("g++");
    struct outcome built = SUCCEED(
        RUN("sh", "-c",
            test_format("%s -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wundef -Wcast-qual "
                        "-o plain \"$0\"",
                        command),
            test_stage("tests/markers/plain.c")));
    CHECK_TEXT(built.err, "");
    CHECK_TEXT(SUCCEED(RUN("./plain")).out, "1\n");
    CHECK_TEXT(SUCCEED(RUN(MARKERS_RUN(""), "./plain")).out, "1\n");
}

TEST(the_header_needs_no_macro_and_no_library_in_any_dialect)
{
    static const char *const commands[] = {
        "gcc -std=c99", "gcc -std=c11 -O2 -flto -fno-pie -no-pie",
        "g++ -x c++ -std=c++11 -O2 -Wold-style-cast -Wzero-as-null-pointer-constant"};
    for (size_t i = 0; i < sizeof commands / sizeof *commands; i++) {
        build_plain(commands[i]);
        CHECK_TEXT(query(REGIONS_SQL), PLAIN_REGIONS);
    }
}

TEST(a_static_program_links_without_a_warning_and_runs_unmarked)
{
    build_plain("gcc -std=c99 -static");
    CHECK_TEXT(query(REGIONS_SQL), "");
}

TEST(the_switch_leaves_nothing_of_the_markers)
{
    build_plain("gcc -std=c99 -O2 -DSKOPA_DISABLE");
    CHECK_TEXT(query(REGIONS_SQL), "");
    CHECK_EQUAL(RUN("grep", "-qiE", "literal|skopa|secure_getenv", "plain").status, 1);
}

TEST(a_variable_left_from_another_run_is_harmless)
{
    const char *const paths[] = {test_stage("lib/skopa/agents/markers.so"), "/no/such/module.so",
                                 test_stage("tests/libraries/libmarked.so"), ""};
    for (size_t i = 0; i < sizeof paths / sizeof *paths; i++) {
        setenv("SKOPA_MARKERS", paths[i], 1);
        struct outcome outcome = SUCCEED(RUN(MARKED, "nest"));
        CHECK_TEXT(outcome.out, "errno kept\n");
        CHECK_TEXT(outcome.err, "");
    }
}

TEST(an_exception_ends_its_scopes_and_a_library_shares_the_nesting)
{
    SUCCEED(RUN(MARKERS_RUN(""), test_stage("tests/workloads/scoped")));
    CHECK_TEXT(query(REGIONS_SQL), "template|skopa|0|0\ntemplate|skopa|1|0\nlambda|skopa|2|0\n"
                                   "out|skopa|0|0\nelsewhere|skopa|1|0");
}

TEST(nonsense_from_one_thread_is_counted_and_spares_the_others)
{
    SUCCEED(RUN(MARKERS_RUN(""), test_stage("tests/workloads/scrambler")));
    CHECK_TEXT(query("select name, open from regions where tid = pid"), "sound|0");
    CHECK_CONTAINS(losses(), "the program overwrote a marker before skopa read it");
    SUCCEED(SKOPA("report", "out", "--view", "regions"));
}

TEST(the_default_run_records_markers_and_is_silent_about_a_program_with_none)
{
    CHECK_CONTAINS(SUCCEED(SKOPA("run", "-o", "marked", MARKED, "nest")).err, "\nRegions\n");
    const char *said = SUCCEED(SKOPA("run", "-o", "out", "true")).err;
    CHECK_LACKS(said, "egion");
    CHECK_LACKS(said, "arker");
    CHECK_CONTAINS(query("select value from run where key = 'collectors'"), "markers");
}

TEST(a_presets_markers_alone_do_not_start_a_run_but_named_ones_do)
{
    test_write_file("lone.yaml", "preset: overview\ncollectors: {pcsample: {enabled: false}, "
                                 "cpu-perf: {enabled: false}}\n");
    struct outcome refused = SKOPA("run", "-c", "lone.yaml", "-o", "out", MARKED, "nest");
    CHECK_EQUAL(refused.status, 125);
    CHECK_TEXT(refused.out, "");
    CHECK_CONTAINS(refused.err, "there is no collector to record anything");
    SUCCEED(SKOPA("run", "-c", "lone.yaml", "--set", "collectors.markers.on_full=block", "-o",
                  "out", MARKED, "nest"));
}
