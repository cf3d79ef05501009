/* Programs that already use ROCTx or NVTX. */
#include "recording.h"

#include <stdlib.h>
#include <unistd.h>

#define ROCTX_USER test_stage("tests/workloads/roctx-user")
#define ROCTX_ANSWERS                                                                              \
    "push outer\n100\npush inner\n101\nstart range\nmark mark\n101\n100\nstop 7001\n11\n"          \
    "mark paused\n22\nmark resumed\n"
#define ROCTX_REGIONS "own|skopa|0|0\ninner|roctx|1|0\nouter|roctx|0|0\nrange|roctx||0"
#define BY_END_SQL "select name, marker_category, depth, open from regions order by end"
#define SHOW(variable) "sh", "-c", test_format("echo \"${%s-unset}\"", variable)

TEST(roctx_is_recorded_pauses_the_run_and_still_reaches_its_library)
{
    CHECK_TEXT(SUCCEED(RUN(ROCTX_USER)).out, ROCTX_ANSWERS);
    CHECK_TEXT(SUCCEED(RUN(MARKERS_RUN(""), ROCTX_USER)).out, ROCTX_ANSWERS);
    CHECK_TEXT(query(BY_END_SQL), ROCTX_REGIONS);
    CHECK_TEXT(query("select name, category from marks order by time_ns"),
               "mark|roctx\nresumed|roctx");
    CHECK_TEXT(losses(), "");
}

TEST(roctx_is_found_in_a_library_that_python_loads_for_itself)
{
    process_needs("/usr/bin/python3");
    struct outcome outcome = SUCCEED(RUN(MARKERS_RUN("roctx: on"), "/usr/bin/python3", "-c",
                                         "import ctypes, sys; ctypes.CDLL(sys.argv[1]).use_roctx()",
                                         test_stage("tests/libraries/libextension.so")));
    CHECK_TEXT(outcome.out, ROCTX_ANSWERS);
    CHECK_TEXT(query(BY_END_SQL), ROCTX_REGIONS);
}

TEST(roctxs_nested_and_overlapping_ranges_can_be_selected)
{
    SUCCEED(RUN(MARKERS_RUN(""), "--set", "regions=inner", ROCTX_USER));
    CHECK_TEXT(query("select name from marks"), "mark");
    SUCCEED(RUN(MARKERS_RUN(""), "--set", "regions=range", ROCTX_USER));
    CHECK_TEXT(query("select name from marks"), "mark");
    CHECK_TEXT(query("select name from regions order by end"), "inner\nouter\nrange");
}

TEST(roctx_can_be_left_out)
{
    CHECK_TEXT(SUCCEED(RUN(MARKERS_RUN("roctx: off"), ROCTX_USER)).out, ROCTX_ANSWERS);
    CHECK_TEXT(query(BY_END_SQL), "own|skopa|0|0");
}

TEST(nothing_is_preloaded_unless_there_is_a_sign_of_roctx)
{
    if (access("/dev/kfd", F_OK) == 0 || access("/opt/rocm", F_OK) == 0 ||
        RUN("grep", "-q", "roctx", "/etc/ld.so.cache").status == 0)
        test_skip("this machine has ROCm");
    CHECK_TEXT(SUCCEED(RUN(MARKERS_RUN(""), SHOW("LD_PRELOAD"))).out, "unset\n");
    setenv("LD_LIBRARY_PATH", test_format("/none::%s", test_stage("tests/libraries")), 1);
    CHECK_CONTAINS(SUCCEED(RUN(MARKERS_RUN(""), SHOW("LD_PRELOAD"))).out, "agents/markers.so");
}

static void build_nvtx_user(void)
{
    if (!test_exists(test_stage("tests/rigs/nvtx/installed")))
        test_needs("NVTX's headers, from tests/rigs/nvtx/install");
    SUCCEED(RUN("gcc", "-O2", "-I", test_stage("tests/rigs/nvtx"), "-o", "nvtx-user",
                test_stage("tests/markers/nvtx_user.c"), "-ldl"));
}

TEST(every_form_of_nvtx_is_recorded_and_each_domain_nests_apart)
{
    build_nvtx_user();
    CHECK_TEXT(SUCCEED(RUN(MARKERS_RUN(""), "./nvtx-user")).out, "0 1 2 2 1 0 0 0 0\n");
    CHECK_TEXT(query(REGIONS_SQL),
               "a|nvtx|0|0\nw\xc3\xa9\xe2\x82\xac\xf0\x9f\x98\x80|nvtx|1|0\nex|nvtx|2|0\n"
               "range a|nvtx||0\nrange w|nvtx||0\nex|nvtx||0\n"
               "first|nvtx:one|0|0\nsecond|nvtx:two|0|1\nwide|nvtx:two||0");
    CHECK_TEXT(query("select name, category from marks order by time_ns"),
               "mark a|nvtx\nmark w|nvtx\n[unnamed]|nvtx\nwide|nvtx:one");
    CHECK_TEXT(losses(), "");
}

TEST(an_nvtx_range_with_a_registered_name_can_be_selected)
{
    build_nvtx_user();
    SUCCEED(RUN(MARKERS_RUN(""), "--set", "regions=first", "./nvtx-user"));
    CHECK_TEXT(query("select name from regions order by start"), "first\nsecond\nwide");
    CHECK_TEXT(query("select name from sqlite_master where name = 'marks'"), "");
}

TEST(another_tools_nvtx_injection_is_kept_and_named_unless_skopa_is_told_to_take_it)
{
    setenv("NVTX_INJECTION64_PATH", "/opt/tool/inject.so", 1);
    struct outcome kept = SUCCEED(RUN(MARKERS_RUN(""), SHOW("NVTX_INJECTION64_PATH")));
    CHECK_TEXT(kept.out, "/opt/tool/inject.so\n");
    CHECK_CONTAINS(kept.err, "NVTX is not recorded: NVTX_INJECTION64_PATH gives it to /opt/tool");
    struct outcome off = SUCCEED(RUN(MARKERS_RUN("nvtx: off"), SHOW("NVTX_INJECTION64_PATH")));
    CHECK_TEXT(off.out, "/opt/tool/inject.so\n");
    CHECK_LACKS(off.err, "NVTX is not recorded");
    CHECK_CONTAINS(SUCCEED(RUN(MARKERS_RUN("nvtx: on"), SHOW("NVTX_INJECTION64_PATH"))).out,
                   "agents/markers.so");
}
