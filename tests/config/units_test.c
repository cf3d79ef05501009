/* Durations, sizes and "did you mean". */
#include "base/suggest.h"
#include "base/units.h"
#include "process.h"

static uint64_t duration(const char *text)
{
    skopa_error error;
    uint64_t value = 0;
    REQUIRE_OK(units_parse_duration(text, &value, &error), &error);
    return value;
}

static uint64_t size(const char *text)
{
    skopa_error error;
    uint64_t value = 0;
    REQUIRE_OK(units_parse_size(text, &value, &error), &error);
    return value;
}

static const char *complaint(bool (*parse)(const char *, uint64_t *, skopa_error *),
                             const char *text)
{
    skopa_error error;
    uint64_t value;
    return parse(text, &value, &error) ? "accepted"
                                       : test_format("%s\n%s", error.what, error.remedy);
}

static const char *advice(const char *typed, const char *const *known)
{
    skopa_error error = {0};
    suggest_among(typed, known, "names", &error);
    return test_format("%s", error.remedy);
}

TEST(durations_are_exact_in_every_spelling)
{
    CHECK_EQUAL(duration("0"), 0);
    CHECK_EQUAL(duration("7ns"), 7);
    CHECK_EQUAL(duration("250us"), 250000);
    CHECK_EQUAL(duration("250\xc2\xb5s"), 250000);
    CHECK_EQUAL(duration(" 10 MS "), 10000000);
    CHECK_EQUAL(duration("0.29s"), 290000000);
    CHECK_EQUAL(duration(".5 seconds"), 500000000);
    CHECK_EQUAL(duration("1m30s"), 90000000000);
    CHECK_EQUAL(duration("1.5h"), 5400000000000);
    CHECK_EQUAL(duration("9223372036.854775807s"), INT64_MAX);
}

TEST(sizes_tell_binary_from_decimal_units)
{
    CHECK_EQUAL(size("4096"), 4096);
    CHECK_EQUAL(size("64KiB"), 65536);
    CHECK_EQUAL(size("64k"), 65536);
    CHECK_EQUAL(size("64 kB"), 64000);
    CHECK_EQUAL(size("1.5MiB"), 1572864);
    CHECK_EQUAL(size("2G"), 2147483648);
}

TEST(a_wrong_quantity_is_refused_with_its_cause)
{
    CHECK_CONTAINS(complaint(units_parse_duration, "10"), "needs a unit\nWrite 10s");
    CHECK_CONTAINS(complaint(units_parse_duration, "10 mns"), "Did you mean");
    CHECK_CONTAINS(complaint(units_parse_duration, "10 days"), "units are: ns, us, ms, s, min, h.");
    CHECK_CONTAINS(complaint(units_parse_size, "4MiBs"), "Did you mean 'MiB'?");
    const char *const malformed[] = {"", "s", "-1s", "1,5s", "1.2.3s", "1 000ms", "1s 5", "1s-"};
    for (size_t i = 0; i < sizeof malformed / sizeof malformed[0]; i++)
        CHECK_CONTAINS(complaint(units_parse_duration, malformed[i]), "is not a duration");
    CHECK_CONTAINS(complaint(units_parse_duration, "9223372036.854775808s"), "too large");
    CHECK_CONTAINS(complaint(units_parse_size, "99999999999999999999999"), "too large");
    CHECK_CONTAINS(complaint(units_parse_size, "16777216TiB"), "too large");
}

TEST(a_written_quantity_reads_back_the_same)
{
    uint64_t seed = 1;
    for (int i = 0; i < 2000; i++) {
        uint64_t value = test_random(&seed) % 5000;
        for (uint64_t steps = test_random(&seed) % 5; steps > 0; steps--)
            value *= i % 2 ? 1000 : 1024;
        skopa_buffer text = {0};
        units_add_duration(&text, value);
        CHECK_EQUAL(duration(skopa_buffer_text(&text)), value);
        text.size = 0;
        units_add_size(&text, value);
        CHECK_EQUAL(size(skopa_buffer_text(&text)), value);
        skopa_buffer_free(&text);
    }
}

TEST(only_a_near_name_is_suggested)
{
    const char *const *known = ARGUMENTS("csv", "cpu-perf", "frequency", "perfetto");
    CHECK_TEXT(advice("cvs", known), "Did you mean 'csv'?");
    CHECK_TEXT(advice("CPU_PERF", known), "Did you mean 'cpu-perf'?");
    CHECK_TEXT(advice("freq", known), "Did you mean 'frequency'?");
    CHECK_TEXT(advice("perfeto", known), "Did you mean 'perfetto'?");
    CHECK_TEXT(advice("html", known), "The names are: csv, cpu-perf, frequency, perfetto.");
    CHECK_CONTAINS(advice(test_format("%0999d", 0), known), "The names are");
}

TEST(a_long_list_of_names_is_cut_between_names)
{
    struct suggestion suggestion = {.typed = "zzz"};
    for (int i = 0; i < 1000; i++)
        suggest_consider(&suggestion, "event");
    CHECK_TEXT(suggestion.all + strlen(suggestion.all) - strlen(", event, ..."), ", event, ...");
}
