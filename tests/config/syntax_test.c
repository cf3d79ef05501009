/* Files as people really save them, and files past the limits. */
#include "config/parse.h"
#include "loading.h"

static const char clean[] =
    "command: [./caf\xc3\xa9, two]\ncollectors:\n  gauge:\n    frequency: 40\n";
static const struct config_request request = {.source = "profile.yaml"};

static void check_same_as_clean(const char *bytes, size_t size)
{
    test_write_bytes("profile.yaml", bytes, size);
    const struct config *config = load_request(request);
    CHECK_TEXT(join(config->command), "./caf\xc3\xa9|two");
    CHECK_EQUAL(settings_find(bind_gauge(config), "frequency")->integer, 40);
}

static const char *repeat(const char *text, size_t count)
{
    skopa_buffer all = {0};
    while (count-- > 0)
        skopa_buffer_add_text(&all, text);
    return test_keep(skopa_buffer_take(&all));
}

static void convert_clean(const char *encoding)
{
    test_write_file("clean.yaml", clean);
    SUCCEED(RUN("iconv", "-f", "UTF-8", "-t", encoding, "-o", "profile.yaml", "clean.yaml"));
}

TEST(other_ways_to_save_a_file_give_the_same_config)
{
    const char *json =
        "{\n\t\"command\": [\"./caf\\u00e9\", \"two\"],\n\t\"collectors\": {\"gauge\": "
        "{\"frequency\": 40}}\n}";
    const char *idle_tabs = "\t# a\ncommand: ./caf\xc3\xa9 two\n\t\r\ncollectors:\n\t \t# b\n"
                            "  gauge: {frequency: 40}\n\t";
    const char *const forms[] = {
        clean,
        test_format("\xef\xbb\xbf%s", clean),
        test_format("---\n%s...\n", clean),
        test_format("# a\n---\n---\n%s---\n# b\n", clean),
        "command: [./caf\xc3\xa9, two]\r\ncollectors:\r\n  gauge:\r\n    frequency: 40\r\n",
        "command: ./caf\xc3\xa9 two # it\rcollectors:\r\r  gauge:  \r    frequency:\t40",
        idle_tabs,
        json,
    };
    for (size_t i = 0; i < SKOPA_COUNT_OF(forms); i++)
        check_same_as_clean(forms[i], strlen(forms[i]));
    convert_clean("UTF-16");
    size_t size;
    const char *bytes = test_read_file("profile.yaml", &size);
    check_same_as_clean(bytes, size);
}

TEST(anchors_and_merge_keys_are_expanded)
{
    const struct settings *settings =
        bind_gauge(load("x-a: &a {frequency: 1, offset: &one 1, label: a}\n"
                        "x-b: &b {frequency: 2, offset: 2, kernel: *one}\n"
                        "collectors:\n  gauge:\n    <<: [*a, *b]\n    label: own\n"));
    CHECK_EQUAL(settings_find(settings, "frequency")->integer, 1);
    CHECK_EQUAL(settings_find(settings, "kernel")->integer, 1);
    CHECK_TEXT(settings_find(settings, "label")->text, "own");
}

TEST(an_ambiguous_file_is_refused_with_its_cause_and_line)
{
    const char *const cases[][2] = {
        {"collectors:\n\tgauge:\n", "2:1: this line is indented with a tab"},
        {"env:\n  A: b\n\tC: d\n", "3:1: this line is indented with a tab"},
        {"env:\n  A: 1\n  B: 2\n  A: 3\n",
         "4:3: the key 'A' is given twice\nThe first is on line 2."},
        {"output: a\n---\noutput: b\n", "2:1: a second YAML document"},
        {"", "1:1: this config is empty"},
        {"# nothing\n", "this config is empty"},
        {"```yaml\npreset: hotspots\n```\n", "1:1: this line is a Markdown code fence"},
        {"preset:\xc2\xa0hotspots\noutput: a\n", "1:1: this has a no-break space"},
        {"output: a\npreset:\xc2\xa0hotspots\nenv: {}\n", "2:1: this has a no-break space"},
        {"env:\n \xc2\xa0X: 1\n", "2:2: this has a no-break space"},
        {"command: [x, \xe2\x80\x9cy z\xe2\x80\x9d]\n", "1:14: this has a curly quote"},
        {"collectors:\n  gauge:\n  frequency: 40\n", "belongs under its plugin"},
        {"- a\n", "a config must be a map"},
        {"preset=overview\n", "a colon and a space"},
        {"preset: hotspots\noutput: caf\xe9 x\n", "2:12: this text is not UTF-8"},
        {"output: a\n\x1a", "2:1: the control character 0x1a"},
        {"output: %n-%t\n", "in quotes if it starts with %"},
        {"output: \"C:\\data\"\n", "a backslash"},
        {"command: [ls, *.c]\n", "in quotes if it starts with *"},
        {"command: [a, !b]\n", "in quotes"},
        {"command: [a,\n  b\noutput: c\n", "starts on line 1"},
        {"command: [\"a\\0b\"]\n", "1:11: this value holds a zero byte"},
        {"command: [!!binary AA==]\n", "zero byte"},
        {"x-a: &a [*a]\n", "1:10: no anchor &a"},
        {"env: {<<: text}\n", "<< must be a map"},
        {"regions:\n  -\ta\n", "2:4: this line is indented with a tab"},
        {"regions:\n  a\n  b\n", "2:3: YAML joins these lines, and makes one item of 'a b'"},
        {"regions: 'a', 'b'\n", "quoted items in brackets"},
        {"delay: 0\n\xef\xbb\xbf"
         "env: {}\n",
         "this line starts with a byte order mark"},
        {"env: {[a]: b}\n", "a key must be a single value"},
    };
    for (size_t i = 0; i < SKOPA_COUNT_OF(cases); i++)
        CHECK_CONTAINS(refusal(cases[i][0]), cases[i][1]);
    convert_clean("UTF-16LE");
    CHECK_CONTAINS(refusal_of_request(request), "UTF-16");
}

/* `text` has '\n' between its lines. */
static const char *refusal_when_saved(const char *text, const char *line_end, const char *encoding)
{
    skopa_buffer saved = {0};
    skopa_buffer_add_text(&saved, "\xef\xbb\xbf");
    for (; *text; text++)
        skopa_buffer_add_text(&saved, *text == '\n' ? line_end : (char[]){*text, '\0'});
    test_write_file("clean.yaml", test_keep(skopa_buffer_take(&saved)));
    SUCCEED(RUN("iconv", "-f", "UTF-8", "-t", encoding, "-o", "profile.yaml", "clean.yaml"));
    return refusal_of_request(request);
}

TEST(a_fault_has_the_same_cause_and_line_however_the_file_was_saved)
{
    /* In UTF-16 one byte of U+4E0A is that of a line feed. */
    static const char *const cases[][2] = {
        {"\tenv: {}\n", "1:1: this line is indented with a tab"},
        {"env:\n  A: \xe4\xb8\x8a\n\tC: d\n", "3:1: this line is indented with a tab"},
        {"env:\n  A: \xe4\xb8\x8a\x01\n", "2:7: the control character 0x01"},
        {"output: a\npreset:\xc2\xa0hotspots\nenv: {}\n", "2:1: this has a no-break space"},
        {"# a\n%TAG !a! b\n---\nenv: {}\n", "2:1: a config has no use for a %TAG"},
        {"%YAML 1.1\n---\nenv: {A: a%TAG}\n", "accepted"},
    };
    static const char *const ways[][2] = {
        {"\r", "UTF-8"}, {"\xc2\x85", "UTF-8"}, {"\r\n", "UTF-16LE"}, {"\n", "UTF-16BE"}};
    for (size_t i = 0; i < SKOPA_COUNT_OF(cases); i++) {
        for (size_t way = 0; way < SKOPA_COUNT_OF(ways); way++)
            CHECK_CONTAINS(refusal_when_saved(cases[i][0], ways[way][0], ways[way][1]),
                           cases[i][1]);
    }
}

TEST(an_empty_switch_has_its_default_and_none_has_any_letter_case)
{
    test_write_file("base.yaml", "exporters: {csv: {live: yes}, html: off}\n");
    const struct config *config =
        load("preset: ./base.yaml\nexporters:\n  csv:\n    live:\n  html: {enabled: null}\n");
    REQUIRE(config->exporters.count == 2);
    CHECK(!config->exporters.items[0].live);
    CHECK_EQUAL(load("preset: ./base.yaml\nexporters: None\n")->exporters.count, 0);
}

TEST(a_list_with_commas_may_go_on_over_several_lines)
{
    CHECK_TEXT(join(load("regions: a,\n  b, c\n")->selection.regions), "a|b|c");
    CHECK_TEXT(join(load("regions: a b\n\nenv: {}\n")->selection.regions), "a b");
    CHECK_TEXT(join(load("regions: |\n  a b\n  c\n")->selection.regions), "a b|c");
}

TEST(a_comma_after_a_dash_needs_quotes)
{
    CHECK_CONTAINS(refusal("regions:\n- c\n- a, b\n"), "3:3: YAML makes one item of 'a, b'");
    CHECK_CONTAINS(refusal("plugin_path:\n- a,b\n"), "2:3: YAML makes one item");
    CHECK_CONTAINS(refusal("collectors:\n gauge:\n  events:\n  - a, b\n"), "4:5: YAML makes one");
    CHECK_TEXT(join(load("regions:\n- c\n- 'a, b'\n")->selection.regions), "c|a, b");
    CHECK_TEXT(join(load("command:\n- cut\n- -f1,2\n")->command), "cut|-f1,2");
}

TEST(a_text_is_not_split_into_more_than_a_list_may_hold)
{
    const char *words = repeat("a ", NODE_MAX_PARTS + 1);
    const char *items = repeat("a,", NODE_MAX_PARTS + 1);
    CHECK_CONTAINS(refusal(test_format("command: %s", words)), "1:10: a list may have at most");
    CHECK_CONTAINS(refusal(test_format("regions: %s", items)), "1:10: a config may have at most");
    const char *half = repeat("a,", PARSE_MAX_VALUES / 2);
    CHECK_CONTAINS(refusal(test_format("x-a: %s\nx-b: %s", half, half)),
                   "2:6: a config may have at most 200000 values");
    CHECK_TEXT(refusal(test_format("plugin_path: %s", repeat("a,", 256))), "accepted");
    CHECK_CONTAINS(refusal(test_format("plugin_path: %s", repeat("a,", 257))),
                   "at most 256 folders");
}

TEST(a_file_past_a_limit_is_refused)
{
    CHECK_CONTAINS(refusal(repeat("#", PARSE_MAX_BYTES + 1)), "larger than 4194304 bytes");
    CHECK_CONTAINS(refusal(repeat("[", 1000000)), "at most 32 levels");
    CHECK_CONTAINS(refusal(repeat("- ", 1000000)), "at most 32 levels");
    CHECK_CONTAINS(refusal(repeat("- a\n", PARSE_MAX_VALUES)), "at most 200000 values");
    skopa_buffer keys = {0};
    for (int i = 0; i <= PARSE_MAX_KEYS; i++)
        skopa_buffer_printf(&keys, "x-%d: 1\n", i);
    CHECK_CONTAINS(refusal(test_keep(skopa_buffer_take(&keys))),
                   "2001:1: a config may have at most 2000 keys");
    CHECK_TEXT(refusal(test_format("command: [%s]", repeat("a, ", 100000))), "accepted");
}

TEST(aliases_cannot_expand_past_the_limits)
{
    const char *wide = "x-0: &0 [a]\n";
    const char *deep = wide;
    for (int i = 1; i < 40; i++) {
        wide =
            test_format("%sx-%d: &%d [%s]\n", wide, i, i, repeat(test_format("*%d, ", i - 1), 9));
        deep = test_format("%sx-%d: &%d [*%d]\n", deep, i, i, i - 1);
    }
    CHECK_CONTAINS(refusal(wide), "at most 200000 values");
    CHECK_CONTAINS(refusal(deep), "at most 32 levels");
    CHECK_CONTAINS(
        refusal(test_format("x-a: &a %s\ncommand: [%s]", repeat("a", 100000), repeat("*a, ", 50))),
        "at most 4194304 bytes");
}

TEST(any_damage_to_a_file_gives_a_config_or_a_place)
{
    static const char original[] =
        "x-a: &a {frequency: 4e1, events: 'a, b', interval: 1m0s, formulas: {x: y}}\n"
        "command: ./a \"b c\" ~/d\nenv: [A=1]\noutput: o-%q{A}\nplugin_path: a, b\n"
        "collectors:\n  - gauge: {<<: *a, method: off, label: !!binary YQ==}\n"
        "exporters: {csv: {live: no}, b: off}\n";
    static const char marks[] = " \n\t:,-[]{}&*!|>'\"%#~\\<?0a\xff";
    CHECK_TEXT(refusal(original), "accepted");
    uint64_t seed = 1;
    for (int round = 0; round < 3000; round++) {
        char damaged[sizeof original];
        memcpy(damaged, original, sizeof original);
        for (int i = 0; i <= round % 3; i++)
            damaged[test_random(&seed) % strlen(original)] =
                marks[test_random(&seed) % sizeof marks];
        const char *result = refusal(damaged);
        if (strcmp(result, "accepted") != 0)
            CHECK_CONTAINS(result, "profile.yaml:");
    }
}
