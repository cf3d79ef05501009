/* The effective config runs again, and other readers of YAML see the same in it. */
#include "config/effective.h"
#include "loading.h"

#include <sys/stat.h>
#include <unistd.h>

#define AWKWARD_WORDS                                                                              \
    "", " ", "no", "null", "~", "~/x", "1.10", "007", "a: b", "#c", "[d", "*e", "%f", "-",         \
        "'\"\\", "line\nbreak\r\t\x1b", "caf\xc3\xa9\xf0\x9f\x94\xa5",                             \
        "\xc2\x85\xe2\x80\xa8\xef\xbb\xbf\xef\xbf\xbf", "\xff", "\xe9z", "\xe9zz", "\xe9zzz"

static const char *write_effective(const struct config *config, const char *path)
{
    skopa_error error;
    const struct settings *settings = bind_gauge(config);
    REQUIRE_OK(effective_write(path, config, &settings, 1, &error), &error);
    return test_format("%s", path);
}

TEST(the_effective_config_gives_the_same_run_from_another_folder)
{
    REQUIRE(setenv("SKOPA_PLUGIN_PATH", "/opt/vendor", 1) == 0);
    test_write_file(
        "profile.yaml",
        "preset: hotspots\nplugin_path: lib\nplugin_timeout: 1.5s\noutput: r/%n-%t\n"
        "env: {A: 007, B: null, C: ''}\ncollectors:\n  gauge: {share: 0.1, method: off,\n"
        "    library: x.so, events: ['a,b'], formulas: {ipc: a / b}, label: 'null'}");
    const struct config *first = load_request((struct config_request){
        .source = "profile.yaml", .command = ARGUMENTS("./solver", AWKWARD_WORDS)});
    const char *path = write_effective(first, absolute("config.yaml"));
    REQUIRE(mkdir("other", 0777) == 0 && chdir("other") == 0 && unsetenv("SKOPA_PLUGIN_PATH") == 0);
    const struct config *second = load_request((struct config_request){.source = path});
    CHECK_TEXT(join(second->command), join(ARGUMENTS(absolute("solver"), AWKWARD_WORDS)));
    CHECK_TEXT(join(second->plugin_path), join(ARGUMENTS(absolute("lib"), "/opt/vendor")));
    CHECK_TEXT(second->output, "r/%n-%t");
    CHECK_EQUAL(second->plugin_timeout, 1500000000);
    CHECK_TEXT(names_of(&second->collectors), "gauge");
    REQUIRE(second->env.count == 3);
    for (size_t i = 0; i < second->env.count; i++)
        CHECK_TEXT(second->env.items[i].value, first->env.items[i].value);
    for (uint32_t i = 0; i < gauge.option_count; i++) {
        const skopa_setting *before = settings_find(bind_gauge(first), gauge.options[i].name);
        const skopa_setting *after = settings_find(bind_gauge(second), gauge.options[i].name);
        CHECK(before->present == after->present && before->chosen == after->chosen);
        CHECK(before->integer == after->integer && before->real == after->real);
        CHECK_TEXT(after->text, before->text);
        CHECK_TEXT(join(after->items), join(before->items));
        CHECK_TEXT(join(after->keys), join(before->keys));
    }
}

TEST(pyyaml_reads_the_same_command_and_the_defaults)
{
    if (RUN("/usr/bin/env", "/usr/bin/python3", "-c", "import yaml").status != 0)
        test_needs("python3-yaml");
    const char *const *command = ARGUMENTS("solver", AWKWARD_WORDS);
    write_effective(load_request((struct config_request){
                        .command = command, .assignments = ARGUMENTS("collectors=gauge")}),
                    "config.yaml");
    const char *script =
        "import sys, yaml\n"
        "config = yaml.safe_load(open('config.yaml', 'rb'))\n"
        "words = [w if type(w) is bytes else w.encode() for w in config['command']]\n"
        "sys.stdout.buffer.write(b'|'.join(words))\n"
        "print(config['collectors'], file=sys.stderr)\n";
    struct outcome python = SUCCEED(RUN("/usr/bin/python3", "-c", script));
    CHECK_TEXT(python.out, join(command));
    CHECK_TEXT(python.err,
               "{'gauge': {'frequency': 999, 'offset': None, 'kernel': False, 'share': 0.5, "
               "'interval': '100ms', 'buffer': '64KiB', 'label': None, 'library': None, "
               "'method': 'auto', 'events': ['cycles', 'instructions'], 'formulas': None}}\n");
}

TEST(running_again_does_not_aim_at_the_first_runs_folder)
{
    write_effective(load("output: \"out\\n-100%%t\"\ncollectors: gauge"), "config.yaml");
    CHECK_TEXT(load_request((struct config_request){.source = "config.yaml"})->output,
               "skopa-%n-%t");
}

TEST(the_effective_config_does_not_follow_a_planted_link)
{
    REQUIRE(symlink("victim", "config.yaml") == 0);
    skopa_error error;
    CHECK(!effective_write("config.yaml", load("collectors: gauge"), NULL, 0, &error));
    CHECK(!test_exists("victim"));
}
