/* `skopa plugin check` on our plugins, and on ones that are broken on purpose. */
#include "amd.h"

#include <glob.h>

static void expect_caught(const char *plugin, const char *faults, const char *const *findings)
{
    struct outcome outcome =
        SKOPA("plugin", "check", test_stage(test_format("tests/broken/%s.so", plugin)), "--set",
              test_format("faults=%s", faults), "--timeout", strstr(faults, "hang") ? "2s" : "30s");
    CHECK_EQUAL(outcome.status, 1);
    CHECK_LACKS(outcome.out, "passed");
    for (; *findings; findings++)
        CHECK_CONTAINS(outcome.out, test_format("broken: %s", *findings));
}

#define CAUGHT(plugin, faults, ...) expect_caught(plugin, faults, ARGUMENTS(__VA_ARGS__))

TEST(no_plugin_of_ours_breaks_a_rule)
{
    glob_t found;
    REQUIRE(glob(test_stage("lib/skopa/*.so"), 0, NULL, &found) == 0);
    REQUIRE(glob(test_stage("examples/*.so"), GLOB_APPEND, NULL, &found) == 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        struct outcome outcome = SKOPA("plugin", "check", found.gl_pathv[i]);
        CHECK_LACKS(outcome.out, "broken:");
        CHECK_EQUAL(outcome.status, 0);
        CHECK(!strstr(outcome.out, "passed") != !strstr(outcome.out, "not checked:"));
    }
    globfree(&found);
}

TEST(amd_gpu_breaks_no_rule_on_the_stand_in_driver)
{
    amd_rig_use_stand_in(AMD_ROCR_5);
    struct outcome outcome = SKOPA("plugin", "check", test_stage("lib/skopa/amd-gpu.so"));
    CHECK_CONTAINS(outcome.out, "tried a whole run");
    CHECK_LACKS(outcome.out, "broken:");
}

TEST(every_rule_that_a_collector_breaks_is_reported)
{
    CAUGHT("unruly", "many+print", "a descriptor from create stays open across exec: /dev/zero",
           "a descriptor from create is still open", "it changed the action of SIGUSR1 in create",
           "it called poll_at in create", "it called poll_at from a thread of its own",
           "a thread from create still runs", "schema unruly_slices is a slice with no field",
           "it printed in stop", "its stop failed without filling the error",
           "the time of a record of unruly_ticks is not on skopa's clock",
           "a record has a string, track or stack that its stream never gave", "its agent module /",
           "it printed in its module", "agents/noisy.so changes errno");
}

TEST(slips_that_would_spoil_the_figures_are_caught)
{
    struct outcome outcome =
        SKOPA("plugin", "check", test_stage("tests/broken/unruly.so"), "--set", "faults=careless");
    CHECK_EQUAL(outcome.status, 1);
    CHECK_CONTAINS(outcome.out, "broken: its probe returned SKOPA_DEGRADED without");
    CHECK_CONTAINS(outcome.out, "broken: unruly_ticks.level is a real, and holds an integer");
    CHECK_CONTAINS(outcome.out,
                   "advice: unruly_ticks.count is an integer, and seems to hold a real");
    CHECK_CONTAINS(outcome.out, "`add` gives one value for each field");
}

TEST(a_mistyped_setting_is_named_as_the_cause_of_a_crash)
{
    for (const char *const *name = ARGUMENTS("unruly", "sloppy"); *name; name++) {
        struct outcome outcome =
            SKOPA("plugin", "check", test_stage(test_format("tests/broken/%s.so", *name)), "--set",
                  "faults=typo");
        CHECK_CONTAINS(outcome.out, "`setting` gave it NULL for 'falts'");
        CHECK_CONTAINS(outcome.out, "Did you mean 'faults'?");
    }
}

/* The recorder writes over its command line, where both of these lie. */
TEST(the_users_program_and_options_reach_the_runs)
{
    struct outcome outcome = SKOPA("plugin", "check", test_stage("tests/broken/unruly.so"), "--set",
                                   "faults=print", "--", "sh", "-c", "echo $0 >> ran", "word");
    CHECK_CONTAINS(outcome.out, "broken: it printed in stop");
    CHECK_TEXT(test_read_file("ran", NULL), "word\nword\nword\n");
}

TEST(a_collector_that_dies_is_caught)
{
    CAUGHT("unruly", "crash", "it crashed in stop");
    CAUGHT("unruly", "exit", "it exited in stop with status 0");
    CAUGHT("unruly", "hang", "it hung in stop");
    CAUGHT("unruly", "trusting", "it crashed in stop");
}

TEST(every_rule_that_an_exporter_breaks_is_reported)
{
    CAUGHT("sloppy", "elsewhere+leak+print", "its finish succeeded, and there is no output",
           "it wrote stray in the working directory", "a descriptor from create is still open",
           "it printed in consume", "it reported success though it could not write");
    CAUGHT("sloppy", "picky", "its consume failed: unknown schema");
    CAUGHT("sloppy", "crash", "it crashed in consume");
}

TEST(each_bad_option_and_stray_symbol_is_named)
{
    CAUGHT("malformed", "none", "option 2 (Loud)", "option 3 (size)",
           "it exports more than skopa_plugin_entry: stray_symbol");
}

TEST(a_mistake_on_the_command_line_is_not_the_plugins)
{
    CHECK_EQUAL(SKOPA("plugin", "check", "absent.so").status, 2);
    struct outcome outcome =
        SKOPA("plugin", "check", test_stage("tests/broken/unruly.so"), "--set", "falts=x");
    CHECK_EQUAL(outcome.status, 2);
    CHECK_CONTAINS(outcome.err, "faults");
}
