/* Files of events and metrics, as a user writes them. */
#include "harness.h"

#include "common/metrics/expansion.h"

/* The metric `m` of a file, written out; or why it is missing; or the error. */
static const char *expand(const char *text)
{
    static const char *const cores[] = {"neoverse-v1", NULL};
    const struct family family = {.cores = cores};
    const struct kinds kinds = {.count = 1, .items[0].type = PERF_TYPE_RAW};
    char *folder = test_keep(strdup(test_stage("share/skopa/metrics")));
    struct vocabulary vocabulary = {&family, &kinds, kinds.items, .core = "mine", .folder = folder};
    struct expansion expansion = {0};
    skopa_error error;
    test_write_file("mine.metrics", text);
    bool good = model_read_file(&vocabulary.model, vocabulary.folder, "mine.metrics", &error) &&
                expansion_make(&expansion, &vocabulary, model_find(&vocabulary.model, "m"),
                               &(encoding_list){0}, &error);
    const char *answer =
        expansion.reason[0] ? expansion.reason : skopa_buffer_text(&expansion.formula);
    answer = good ? test_format("%s", answer) : test_format("%s\n%s", error.what, error.remedy);
    expansion_free(&expansion);
    model_free(&vocabulary.model);
    model_free(&vocabulary.others);
    return answer;
}

TEST(a_formula_is_written_out_in_events)
{
    CHECK_TEXT(expand("event A 0x1\nevent B 0x2\ndefine W = 4\nmetric part\nformula part = a - b\n"
                      "metric m\nformula m = 1e3 * part / max(W, \"b\") + page-faults\n"),
               "1e3 * (A - B) / max(4, B) + page-faults");
    CHECK_TEXT(expand("event A 0x1\ndefine X = A\nmetric m\nformula m = \"A\"-X\n"), "A- A");
}

TEST(a_file_reads_the_same_however_it_was_saved)
{
    static const char *const texts[] = {
        "\xef\xbb\xbf\r\nevent A 0x1\r\nmetric m\r\nformula m = 2 * A\r\n",
        "event\xc2\xa0 A 0x1\rmetric\xc2\xa0m\rformula m = 2 * A",
        "# mine\n\n\tEVENT\tA\t0X1  # one\n  Metric M\nformula m=2 * a \t\n",
    };
    for (size_t i = 0; i < sizeof texts / sizeof texts[0]; i++)
        CHECK_TEXT(expand(texts[i]), "2 * A");
}

TEST(a_file_can_include_an_installed_one_and_change_its_constants)
{
    CHECK_TEXT(expand("include neoverse-v1\ndefine SLOTS = 3\nmetric m\nformula m = backend_bound"),
               "(100 * STALL_SLOT_BACKEND / (3 * CPU_CYCLES))");
}

TEST(files_that_include_each_other_are_read_once)
{
    test_write_file("other.metrics", "include mine\nevent A 0x1\n");
    CHECK_TEXT(expand("include other\nmetric m\nformula m = A\n"), "A");
}

TEST(a_metric_that_the_core_cannot_give_says_why)
{
    CHECK_TEXT(expand("metric m\nformula m = OP_SPEC / 2\n"),
               "it needs OP_SPEC: not an event of mine");
    CHECK_TEXT(expand("metric m\nmissing retiring no slots\nformula m = retiring\n"),
               "it needs retiring: no slots");
    CHECK_TEXT(expand("metric m\n"), "skopa knows no events of mine that give it");
}

TEST(a_fault_in_a_file_is_told_with_its_line)
{
    static const char *const cases[][2] = {
        {"\r\nevnet A 0x1", "mine.metrics:2: unknown keyword 'evnet'\nDid you mean 'event'?"},
        {"event A 17", "mine.metrics:1: '17' is not a code such as 0x1b"},
        {"event A 0x1 Loads", "'Loads' is not occurs, plenty or -"},
        {"event ipc 0x1", "'ipc' is already the name of a metric"},
        {"metric m % 9..1", "'9..1' is not a range"},
        {"metric m = 1", "a formula has a `formula` line of its own"},
        {"metric m - - m", "'m' is not a metric that comes before this one"},
        {"formula retirng = 1", "unknown metric 'retirng'\nDid you mean 'retiring'?"},
        {"metric m\nformula m = (1", "mine.metrics:2: ')' is missing"},
        {"include nothing", "mine.metrics:1: there is no 'nothing' to include"},
        {"event LOADS 0x1\nmetric m\nformula m = LOAD",
         "mine.metrics:3: unknown event or metric 'LOAD'\nDid you mean 'LOADS'?"},
        {"metric m\ndefine X = m\nformula m = X",
         "mine.metrics:2: m is defined in terms of itself"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++)
        CHECK_CONTAINS(expand(cases[i][0]), cases[i][1]);
}

TEST(a_formula_that_grows_without_measure_is_refused)
{
    const char *text = "metric m\nformula m = X12\ndefine X0 = 1\n";
    for (int i = 0; i < 12; i++)
        text = test_format("%sdefine X%d = X%d + X%d + X%d + X%d\n", text, i + 1, i, i, i, i);
    CHECK_CONTAINS(expand(text),
                   "mine.metrics:2: written out, it nests over 16 formulas deep or passes");
}
