/* What `skopa plugin new` writes and refuses. tutorial_test.c builds what it writes. */
#include "process.h"

TEST(the_copy_keeps_nothing_of_the_examples_name)
{
    SUCCEED(SKOPA("plugin", "new", "acme-one"));
    SUCCEED(SKOPA("plugin", "new", "--exporter", "acme-two"));
    CHECK_CONTAINS(test_read_file("acme-one/plugin.c", NULL), "\"acme_one_readings\"");
    CHECK_CONTAINS(test_read_file("acme-two/plugin.c", NULL), "\"acme-two.txt\"");
    CHECK_EQUAL(
        RUN("grep", "-rE", "load[-_]average|record[-_]counts", "acme-one", "acme-two").status, 1);
}

TEST(the_example_collector_is_under_80_lines)
{
    int lines = 0;
    for (const char *at =
             test_read_file(test_stage("share/skopa/templates/load-average/plugin.c"), NULL);
         *at; at++)
        lines += *at == '\n';
    CHECK_BETWEEN(lines, 1, 79);
}

TEST(a_name_that_would_not_work_is_refused_with_the_reason)
{
    static const char *const cases[][2] = {
        {"", "Use a lower-case letter"},
        {"Acme", "Use a lower-case letter"},
        {"3d", "Use a lower-case letter"},
        {"acme gpu", "Use a lower-case letter"},
        {"acme.so", "Use a lower-case letter"},
        {"plugins/acme", "Give no path"},
        {"test", "such as my-test"},
        {"csv", "has a plugin named 'csv' already"},
        {"a-name-of-55-characters-which-is-longer-than-one-can-be", "at most 54"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        struct outcome outcome = SKOPA("plugin", "new", cases[i][0]);
        CHECK_EQUAL(outcome.status, 2);
        CHECK_CONTAINS(outcome.err, cases[i][1]);
        CHECK(!test_exists(cases[i][0]));
    }
    CHECK_CONTAINS(SKOPA("plugin", "new").err, "one name");
    CHECK_CONTAINS(SKOPA("plugin", "new", "acme", "exporter").err, "one name");
}

TEST(nothing_that_exists_is_written_to)
{
    SUCCEED(RUN("sh", "-c",
                "mkdir folder; echo mine | tee file > folder/plugin.c; ln -s nowhere link"));
    static const char *const names[] = {"folder", "file", "link"};
    for (size_t i = 0; i < sizeof names / sizeof names[0]; i++) {
        struct outcome outcome = SKOPA("plugin", "new", names[i]);
        CHECK_EQUAL(outcome.status, 1);
        CHECK_CONTAINS(outcome.err, test_format("%s exists already", names[i]));
    }
    CHECK_TEXT(SUCCEED(RUN("sh", "-c", "cat file folder/*")).out, "mine\nmine\n");
    CHECK(!test_exists("nowhere"));
}

TEST(a_project_that_cannot_be_finished_is_removed)
{
    struct outcome outcome =
        RUN("prlimit", "--fsize=1500", test_stage("bin/skopa"), "plugin", "new", "acme");
    CHECK_EQUAL(outcome.status, 1);
    CHECK_CONTAINS(outcome.err, "cannot write acme/plugin.c: file too large");
    CHECK(!test_exists("acme"));
}
