/* skopa list, and the advice for a mistyped command line. */
#include "specimens.h"

static const char *of_plugin(const char *json, const char *name)
{
    return json_query(json, "$", "value->>'kind', value->>'status', value->>'cause'",
                      test_format("value->>'name' = '%s'", name));
}

TEST(list_shows_each_plugin_and_whether_it_works)
{
    specimens_install(ARGUMENTS("sound", "needy", "unlinked", "crashing"));
    const char *json = SUCCEED(SKOPA("list", "plugins", "--format", "json")).out;
    CHECK_TEXT(of_plugin(json, "sound"), "collector|available|");
    CHECK_CONTAINS(of_plugin(json, "needy"), "|unavailable|");
    CHECK_CONTAINS(of_plugin(json, "unlinked"), "|broken|");
    CHECK_TEXT(of_plugin(json, "crashing"), "|broken|it crashed (Aborted) when it was loaded");
    const char *text = SUCCEED(SKOPA("list")).out;
    CHECK_CONTAINS(text, "Listens at doors");
    CHECK_CONTAINS(text, "\n  Install libabsent.so");
}

TEST(list_outlasts_a_plugin_that_hangs_when_loaded)
{
    specimens_install(ARGUMENTS("hanging"));
    CHECK_CONTAINS(
        SUCCEED(SKOPA("list", "plugins", "hanging", "--set", "plugin_timeout=200ms")).out,
        "hanging is broken: it gave no answer within 200ms");
}

TEST(list_describes_the_presets)
{
    CHECK_CONTAINS(
        SUCCEED(SKOPA("list", "presets", "--format", "csv")).out,
        "\nhotspots,pcsample,\"perfetto, html\",\"CPU stacks alone, as a trace and a report.\",");
    CHECK_LACKS(SUCCEED(SKOPA("list", "presets", "over")).out, "hotspots");
}

TEST(list_shows_options_with_the_values_of_a_config)
{
    test_write_file("profile.yaml",
                    test_format("plugin_path: '%s'\ncollectors: {sound: {patience: 0.5s}}",
                                test_stage("tests/specimens")));
    const char *json =
        SUCCEED(SKOPA("list", "options", "sound", "-c", "profile.yaml", "--format", "json")).out;
    CHECK_TEXT(json_query(json, "$",
                          "value->>'plugin', value->>'type', value->>'default', value->>'allowed', "
                          "value->>'help', value->>'value'",
                          "value->>'name' = 'patience'"),
               "sound|duration|2s|1ms to 1min|How long to knock|500ms");
}

TEST(list_shows_events_and_why_some_are_missing)
{
    specimens_install(ARGUMENTS("sound"));
    const char *text = SUCCEED(SKOPA("list", "events", "sound")).out;
    CHECK_CONTAINS(text, "Times, in all, that it opened");
    CHECK_CONTAINS(text, "door-slams and 1 more are missing: no microphone");
    const char *json = SUCCEED(SKOPA("list", "events", "sound", "DOOR-*", "--format", "json")).out;
    CHECK_TEXT(json_query(json, "$", "value->>'name', value->>'status', value->>'reason'", "1"),
               "door-opens|available|\ndoor-slams|missing|no microphone");
    CHECK_CONTAINS(SUCCEED(SKOPA("list", "events", "knock")).out, "KNOCKS");
}

TEST(list_keeps_the_events_that_a_plugin_gave_before_it_crashed)
{
    specimens_install(ARGUMENTS("sound"));
    struct outcome list =
        SKOPA("list", "events", "sound", "--set", "collectors.sound.probe=crashes");
    CHECK_CONTAINS(list.out, "KNOCKS");
    CHECK_CONTAINS(list.err, "skopa: sound: it crashed (Aborted) when it was asked for its events");
}

TEST(list_prints_no_empty_table)
{
    specimens_install(ARGUMENTS("sound"));
    struct outcome list = SKOPA("list", "options", "sound", "pateince");
    CHECK_EQUAL(list.status, 1);
    CHECK_TEXT(list.out, "");
    CHECK_CONTAINS(list.err, "none of the options matches 'pateince'\n  Did you mean 'patience'?");
    CHECK_CONTAINS(SKOPA("list", "options", "suond").err, "Did you mean 'sound'?");
    CHECK_CONTAINS(SKOPA("list", "events", "suond", "door").err, "Did you mean 'sound'?");
}

TEST(a_mistyped_command_line_gets_the_nearest_word)
{
    const char *const cases[][3] = {
        {"lsit", NULL, "Did you mean 'list'?"},
        {"list", "evnets", "Did you mean 'events'?"},
        {"list", "--fromat=csv", "list has no option --fromat\n  Did you mean --format?"},
        {"list", "--form=csv", "list has no option --form\n  Did you mean --format?"},
        {"report", "--fu=main", "Did you mean --function?"},
        {"export", "--qui", "Did you mean --quiet?"},
        {"doctor", "--cpu=zen4", "doctor has no option --cpu"},
        {"help", "lsit", "Did you mean 'list'?"},
        {"list", "\033[2J\nx", "there is no subject '\\x1b[2J\\nx'\n"},
        {"list", "--format=jsno", "Did you mean 'json'?"},
        {"list", "--help=me", "--help takes no value"},
        {"list", "-zq", "list has no option -z"},
        {"doctor", "--format=csv", "text and json"},
        {"doctor", "now", "takes no argument"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        struct outcome outcome = SKOPA(cases[i][0], cases[i][1]);
        CHECK_EQUAL(outcome.status, 2);
        CHECK_CONTAINS(outcome.err, cases[i][2]);
    }
    CHECK_CONTAINS(SUCCEED(SKOPA("list", "--help")).out, "usage: skopa list");
    CHECK_CONTAINS(SUCCEED(SKOPA("doctor", "--help")).out, "usage: skopa doctor");
    CHECK_CONTAINS(SUCCEED(SKOPA("help", "run")).out, "usage: skopa run");
    CHECK_CONTAINS(SKOPA("report", "out", "--form", "csv").err, "has no option --form\n");
    CHECK_CONTAINS(SKOPA("export", "out", "-e", "csv", "-e", "html").err, "may be given once");
}
