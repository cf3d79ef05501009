/* A plugin's options, checked against its table. */
#include "loading.h"

static const char *with_option(const char *line)
{
    return test_format("collectors:\n  gauge:\n    %s\n", line);
}

static const skopa_setting *setting(const char *name, const char *value)
{
    return settings_find(bind_gauge(load(with_option(test_format("%s: %s", name, value)))), name);
}

TEST(an_option_that_is_not_given_has_its_default_or_no_value)
{
    const struct settings *settings = bind_gauge(load("collectors: [gauge]"));
    const skopa_setting *interval = settings_find(settings, "interval");
    CHECK(interval->present && !interval->chosen);
    CHECK_EQUAL(interval->integer, 100000000);
    CHECK_TEXT(join(settings_find(settings, "events")->items), "cycles|instructions");
    CHECK(!settings_find(settings, "label")->present);
    CHECK_EQUAL(settings_find(settings, "label")->size, sizeof(skopa_setting));
    CHECK(settings_find(settings, "other") == NULL);
    CHECK_EQUAL(setting("frequency", "null")->integer, 999);
}

TEST(only_a_value_other_than_the_default_is_chosen)
{
    CHECK(setting("interval", "1s")->chosen);
    CHECK(setting("label", "'null'")->chosen);
    CHECK(!setting("interval", "0.1s")->chosen);
    CHECK(!setting("events", "[cycles, instructions]")->chosen);
}

TEST(each_type_reads_what_people_write)
{
    const char *const thousands[] = {"4000", "'4000'", "4_000", "04000", "4e3", "4000.0", "0xfa0"};
    for (size_t i = 0; i < SKOPA_COUNT_OF(thousands); i++)
        CHECK_EQUAL(setting("frequency", thousands[i])->integer, 4000);
    CHECK_EQUAL(setting("offset", "9223372036854775807")->integer, INT64_MAX);
    CHECK_EQUAL(setting("offset", "-9223372036854775807")->integer, -INT64_MAX);
    const char *const truths[] = {"true", "True", "yes", "ON", "1"};
    for (size_t i = 0; i < SKOPA_COUNT_OF(truths); i++)
        CHECK_EQUAL(setting("kernel", truths[i])->integer, 1);
    const char *const lists[] = {"[a, b:u]", "a, b:u", "a,b:u,", "\n    - a\n    - b:u"};
    for (size_t i = 0; i < SKOPA_COUNT_OF(lists); i++)
        CHECK_TEXT(join(setting("events", lists[i])->items), "a|b:u");
    CHECK_TEXT(join(setting("events", "['cpu/event=1,umask=2/']")->items), "cpu/event=1,umask=2/");
    CHECK_EQUAL(setting("events", "[]")->count, 0);
    CHECK(setting("share", "0.1")->real == 0.1);
    CHECK_EQUAL(setting("buffer", "4 MiB")->integer, 4194304);
    CHECK_TEXT(setting("label", "1.10")->text, "1.10");
    CHECK_TEXT(setting("library", "~/a b.so")->text, absolute("a b.so"));
    CHECK_TEXT(setting("method", "Timer")->text, "timer");
    CHECK_EQUAL(setting("method", "off")->integer, 3);
    CHECK_EQUAL(setting("method", "false")->integer, 3);
}

TEST(a_wrong_option_gets_its_place_and_a_remedy)
{
    const char *const cases[][2] = {
        {"frequncy: 1", "3:5: gauge has no option 'frequncy'\nDid you mean 'frequency'?"},
        {"enable: no", "Did you mean 'enabled'?"},
        {"frequency: 0", "3:16: frequency: 0 is out of range\nIt must be 1 to 100000."},
        {"frequency: 100001", "out of range"},
        {"frequency: 1.5", "not a whole number"},
        {"frequency: 4kHz", "not a number"},
        {"frequency: 4,000", "not a number"},
        {"frequency: [1]", "3:16: frequency must be a single value, not a list"},
        {"frequency:4000", "a colon and a space"},
        {"{frequency=4000}", "a colon and a space"},
        {"offset: 9223372036854775808", "too large"},
        {"share: 1.01", "out of range"},
        {"share: nan", "not a number"},
        {"kernel: maybe", "'maybe' is not true or false"},
        {"interval: 10", "3:15: interval: '10' needs a unit"},
        {"interval: 2min", "It must be 1ms to 1min."},
        {"method: timr", "3:13: method: there is no choice 'timr'\nDid you mean 'timer'?"},
        {"method: best", "The choices are: auto, perf, timer, off."},
        {"library: ''", "the path is empty"},
        {"events: {a: b}", "events must be a list"},
        {"events: [[a]]", "3:14: an item must be a single value"},
        {"formulas: [a]", "formulas must be a map"},
    };
    for (size_t i = 0; i < SKOPA_COUNT_OF(cases); i++)
        CHECK_CONTAINS(refusal(with_option(cases[i][0])), cases[i][1]);
}

static const char *blame(const char *options, const char *cause)
{
    skopa_error error;
    skopa_fail(&error, SKOPA_ERROR_INVALID, "%s", cause);
    settings_blame(bind_gauge(load(with_option(options))), &error);
    return test_format("%s", error.what);
}

TEST(a_plugins_own_refusal_gets_the_place_of_the_word_that_it_quotes)
{
    CHECK_TEXT(blame("events:\n    - cycles\n    - cycle", "unknown event 'cycle'"),
               "profile.yaml:5:7: unknown event 'cycle'");
    CHECK_TEXT(blame("events: a, b", "unknown event 'b'"), "profile.yaml:3:13: unknown event 'b'");
    CHECK_TEXT(blame("formulas: {x: a, y: (b)/ 2}", "in y: no 'b'"),
               "profile.yaml:3:25: in y: no 'b'");
    CHECK_TEXT(blame("interval: 1ms", "unknown event 's'"), "unknown event 's'");
}
