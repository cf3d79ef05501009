/* How presets, a file and the command line merge, and what each key takes. */
#include "loading.h"

#include <sys/stat.h>
#include <unistd.h>

static const struct config *load_with(const char *yaml, const char *const *assignments)
{
    test_write_file("profile.yaml", yaml);
    return load_request(
        (struct config_request){.source = "profile.yaml", .assignments = assignments});
}

static const char *refusal_of_set(const char *assignment)
{
    return refusal_of_request((struct config_request){.assignments = ARGUMENTS(assignment)});
}

static const char *variables(const struct config *config)
{
    const char *text = "";
    for (size_t i = 0; i < config->env.count; i++) {
        const struct config_variable *variable = &config->env.items[i];
        text = variable->value ? test_format("%s%s=%s;", text, variable->name, variable->value)
                               : test_format("%s-%s;", text, variable->name);
    }
    return text;
}

TEST(no_config_means_the_overview_preset)
{
    const struct config *config = load_request((struct config_request){0});
    CHECK_TEXT(names_of(&config->collectors), "pcsample|cpu-perf|markers|amd-gpu");
    CHECK_TEXT(names_of(&config->exporters), "perfetto|html|csv|sqlite");
    CHECK(config->collectors.items[0].from_preset);
    CHECK(config->command == NULL);
    CHECK_TEXT(config->output, "skopa-%n-%t");
    CHECK_EQUAL(config->plugin_timeout, 10000000000);
}

TEST(a_preset_wins_over_a_file_of_its_name)
{
    test_write_file("hotspots", "collectors: [gauge]");
    const struct config *preset = load_request((struct config_request){.source = "hotspots"});
    CHECK_TEXT(names_of(&preset->collectors), "pcsample");
    CHECK_TEXT(names_of(&preset->exporters), "perfetto|html");
    const struct config *file = load_request((struct config_request){.source = "./hotspots"});
    CHECK_TEXT(names_of(&file->collectors), "gauge");
}

TEST(a_file_with_no_preset_runs_only_what_it_lists)
{
    const struct config *config = load("collectors:\n  gauge:\n");
    CHECK_TEXT(names_of(&config->collectors), "gauge");
    CHECK_TEXT(names_of(&config->exporters), "");
    CHECK(!config->collectors.items[0].from_preset);
    CHECK_TEXT(config->collectors.items[0].origin, "profile.yaml:2:3");
}

TEST(set_beats_the_file_which_beats_its_presets)
{
    test_write_file("site.yaml", "preset: hotspots\nplugin_timeout: 3s\nenv: {A: site, B: site}\n"
                                 "collectors: {gauge: {frequency: 1, offset: 1, label: site,\n"
                                 "  events: [a, b], formulas: {x: site, y: site}}}\n");
    const struct config *config =
        load_with("collectors: {gauge: {frequency: 2, offset: 2, events: [c]}}\n"
                  "env: {B: file}\npreset: site.yaml\n",
                  ARGUMENTS("collectors.gauge.frequency=3", "collectors.gauge.formulas.y=a/b",
                            "collectors.gauge.formulas.l1.miss=c", "env.C.D=set"));
    const struct settings *settings = bind_gauge(config);
    CHECK_TEXT(names_of(&config->collectors), "pcsample|gauge");
    CHECK_EQUAL(settings_find(settings, "frequency")->integer, 3);
    CHECK_EQUAL(settings_find(settings, "offset")->integer, 2);
    CHECK_TEXT(settings_find(settings, "label")->text, "site");
    CHECK_TEXT(join(settings_find(settings, "events")->items), "c");
    CHECK_TEXT(join(settings_find(settings, "formulas")->keys), "x|y|l1.miss");
    CHECK_TEXT(join(settings_find(settings, "formulas")->items), "site|a/b|c");
    CHECK_TEXT(variables(config), "A=site;B=file;C.D=set;");
    CHECK_EQUAL(config->plugin_timeout, 3000000000);
}

TEST(set_can_change_the_preset)
{
    const char *const *hotspots = ARGUMENTS("preset=hotspots");
    CHECK_TEXT(names_of(&load_with("preset: overview\ncollectors: gauge", hotspots)->collectors),
               "pcsample|gauge");
    CHECK_TEXT(names_of(&load_request((struct config_request){.assignments = hotspots})->exporters),
               "perfetto|html");
}

TEST(a_collector_is_optional_until_a_later_layer_names_it)
{
    const char *file = "collectors: {gauge: {optional: yes}}";
    const struct config_plugin *kept = load(file)->collectors.items;
    CHECK(kept->optional && kept->from_preset);
    const struct config_plugin *named =
        load_with(file, ARGUMENTS("collectors.gauge.x=1"))->collectors.items;
    CHECK(!named->optional && !named->from_preset);
    CHECK_CONTAINS(refusal("exporters: {csv: {optional: yes}}"),
                   "only a collector can be optional");
}

TEST(naming_a_presets_plugin_makes_it_the_users)
{
    const struct config *config =
        load_with("preset: overview", ARGUMENTS("collectors.cpu-perf.x=1"));
    CHECK(config->collectors.items[0].from_preset);
    CHECK(!config->collectors.items[1].from_preset);
    CHECK_TEXT(config->collectors.items[1].origin, "--set collectors.cpu-perf.x=1");
}

TEST(plugins_may_be_a_map_a_list_or_names_with_commas)
{
    const char *const forms[] = {"{a: {}, b: {}}", "\n  a:\n  b: ~", "\n  a: yes\n  b: true",
                                 "[a, b]",         "\n  - a\n  - b", "\n  - a: {}\n  - b:",
                                 "a, b",           "{a, b}"};
    for (size_t i = 0; i < SKOPA_COUNT_OF(forms); i++) {
        const struct config *config =
            load(test_format("preset: hotspots\nexporters: %s", forms[i]));
        CHECK_TEXT(names_of(&config->exporters), "perfetto|html|a|b");
    }
}

TEST(a_presets_plugin_can_be_turned_off_and_on_again)
{
    const char *const forms[] = {"{enabled: false}", "false", "off", "No"};
    for (size_t i = 0; i < SKOPA_COUNT_OF(forms); i++) {
        const char *yaml =
            test_format("preset: overview\nexporters: {csv: %s, other: off}", forms[i]);
        CHECK_TEXT(names_of(&load(yaml)->exporters), "perfetto|html|sqlite");
        CHECK_TEXT(names_of(&load_with(yaml, ARGUMENTS("exporters.csv=on"))->exporters),
                   "perfetto|html|csv|sqlite");
    }
    CHECK_TEXT(names_of(&load("preset: overview\nexporters: []")->exporters), "");
    CHECK_TEXT(refusal("preset: overview\ncollectors:\n  cpu-pref: off"),
               "profile.yaml:3:3: there is no 'cpu-pref' to turn off\nDid you mean 'cpu-perf'?");
}

TEST(the_exporters_flag_replaces_them_but_keeps_their_options)
{
    test_write_file("profile.yaml", "preset: overview\nexporters: {csv: {live: yes}}");
    struct config_request request = {.source = "profile.yaml", .exporters = "csv, pprof"};
    const struct config *config = load_request(request);
    CHECK_TEXT(names_of(&config->exporters), "csv|pprof");
    CHECK(config->exporters.items[0].live && !config->exporters.items[1].live);
    CHECK_TEXT(config->exporters.items[1].origin, "-e");
    request.exporters = "none";
    CHECK_EQUAL(load_request(request)->exporters.count, 0);
}

TEST(flags_beat_the_file_and_are_copied)
{
    test_write_file("profile.yaml", "command: [a]\noutput: b");
    char word[] = "c d";
    const struct config *config = load_request((struct config_request){
        .source = "profile.yaml", .output = word, .command = ARGUMENTS(word, "~")});
    word[0] = 'X';
    CHECK_TEXT(join(config->command), "c d|~");
    CHECK_TEXT(config->output, "c d");
}

TEST(scalars_in_command_and_env_stay_as_typed)
{
    const struct config *config = load("command: [./a, 1.10, 007, no, null, 1e3, '', 12:30]\n"
                                       "env: {A: 1.10, B: 007, C: no, D: '', E: null, F: 'null'}");
    CHECK_TEXT(join(config->command), "./a|1.10|007|no|null|1e3||12:30");
    CHECK_TEXT(variables(config), "A=1.10;B=007;C=no;D=;-E;F=null;");
    CHECK_TEXT(variables(load_with("env: [A=1=2]", ARGUMENTS("env.B=", "env.C=x: #y"))),
               "A=1=2;B=;C=x: #y;");
}

TEST(a_command_in_one_string_is_split_as_the_shell_splits_it)
{
    const char *const lines[] = {
        "a  b\tc",
        "'a b' \"c d\" e\\ f",
        "a'b'\"c\"d '' \"\"",
        "x \"a\\\"b\\\\c\\d\\$\" 'e\\f'",
        "x '$A|*' \"|&;*\" \\; a#b",
        "x ~ ~/a a~ '~/b'",
        "x a \\\n b\\\nc",
    };
    for (size_t i = 0; i < SKOPA_COUNT_OF(lines); i++) {
        const char *expected =
            SUCCEED(RUN("sh", "-c", test_format("printf '%%s|' %s", lines[i]))).out;
        test_write_file("line", lines[i]);
        const char *indented = SUCCEED(RUN("sed", "s/^/  /", "line")).out;
        const struct config *config = load(test_format("command: |\n%s\n", indented));
        CHECK_TEXT(test_format("%s|", join(config->command)), expected);
    }
}

TEST(a_command_that_needs_a_shell_is_refused_with_advice)
{
    const char *const lines[] = {"a | b",    "a > b", "a && b", "a; b",       "a $B",
                                 "a \"$B\"", "a *.c", "a `b`",  "|\n  a\n  b"};
    for (size_t i = 0; i < SKOPA_COUNT_OF(lines); i++)
        CHECK_CONTAINS(refusal(test_format("command: %s", lines[i])), "needs a shell\nAsk for one");
    CHECK_CONTAINS(refusal("command: a 'b"), "1:10: the command lacks a closing '");
    CHECK_CONTAINS(refusal("command: A=1 ./b"), "under the key env");
    CHECK_CONTAINS(refusal("command: ./a, b"), "Put a list in brackets");
    CHECK_CONTAINS(refusal("command:\n- echo\n- a: b"), "3:3: an argument must be a single value");
}

TEST(relative_paths_start_at_the_file_that_holds_them)
{
    REQUIRE(mkdir("d\xc3\xa9 j", 0777) == 0 && unsetenv("SKOPA_PLUGIN_PATH") == 0);
    test_write_file("d\xc3\xa9 j/a.yaml", "plugin_path: [./lib, ~/mine, /opt]\noutput: out\n"
                                          "command: [./a]\ncollectors: {gauge: {library: x.so}}");
    struct config_request request = {.source = "d\xc3\xa9 j/a.yaml"};
    const struct config *config = load_request(request);
    CHECK_TEXT(join(config->plugin_path),
               join(ARGUMENTS(absolute("d\xc3\xa9 j/lib"), absolute("mine"), "/opt")));
    CHECK_TEXT(settings_find(bind_gauge(config), "library")->text, absolute("d\xc3\xa9 j/x.so"));
    CHECK_TEXT(config->output, "out");
    CHECK_TEXT(join(config->command), "./a");
    request.assignments = ARGUMENTS("collectors.gauge.library=y.so");
    CHECK_TEXT(settings_find(bind_gauge(load_request(request)), "library")->text, absolute("y.so"));
}

TEST(a_config_may_come_through_a_pipe)
{
    int ends[2];
    const char yaml[] = "plugin_path: lib";
    REQUIRE(pipe(ends) == 0 && write(ends[1], yaml, strlen(yaml)) > 0 && close(ends[1]) == 0);
    const char *source = test_format("/dev/fd/%d", ends[0]);
    CHECK_TEXT(load_request((struct config_request){.source = source})->plugin_path[0],
               absolute("lib"));
}

TEST(a_mistake_gets_its_place_and_the_nearest_name)
{
    CHECK_TEXT(refusal("output: a\ncolectors: {}"),
               "profile.yaml:2:1: there is no key 'colectors'\nDid you mean 'collectors'?");
    CHECK_TEXT(refusal("preset: hotspot"),
               "profile.yaml:1:9: there is no preset or file 'hotspot'\nDid you mean 'hotspots'?");
    CHECK_CONTAINS(refusal_of_request((struct config_request){.source = "overveiw"}),
                   "Did you mean 'overview'?");
    CHECK_CONTAINS(refusal_of_request((struct config_request){.source = "."}), "is a directory");
    CHECK_CONTAINS(refusal("plugin_timeout: 5"),
                   "profile.yaml:1:17: plugin_timeout: '5' needs a unit");
    CHECK_CONTAINS(refusal("plugin_timeout: 0"), "at least 1ms");
    CHECK_CONTAINS(refusal("output: a%x"), "profile.yaml:1:9: '%x'");
    CHECK_CONTAINS(refusal("collectors: {a: {live: true}}"), "1:18: only an exporter can be live");
    CHECK_CONTAINS(refusal("exporters: {a: {live: ture}}"), "1:23: live must be true or false");
    CHECK_CONTAINS(refusal("env: {A=1}"), "Write NAME: VALUE");
    CHECK_CONTAINS(refusal_of_set("ouput=x"),
                   "--set ouput=x: there is no key 'ouput'\nDid you mean");
    CHECK_CONTAINS(refusal_of_set("output"), "KEY=VALUE");
    CHECK_CONTAINS(refusal_of_set("command=[a"), "--set command=[a: not valid YAML");
    CHECK_CONTAINS(refusal("preset: profile.yaml"), "in a circle");
}
