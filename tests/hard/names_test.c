/* Names that are hard to quote, from a real program into every output. */
#include "perfetto.h"
#include "profile.h"

#define TEMPLATE "Foo<A, B>::f(char const*)"
#define QUOTES "say \"it's\", \\ then;"
#define BYTES "caf\xe9 \xff\x1b[0m"
/* Tables spell what is not UTF-8, and text for a terminal the control character too. */
#define BYTES_IN_TABLES "caf\\xe9 \\xff\x1b[0m"
#define BYTES_IN_TEXT "caf\\xe9 \\xff\\x1b[0m"

#define ALL_THREE TEMPLATE "\n" BYTES_IN_TABLES "\n" QUOTES
#define ODD(column) "(" column " LIKE 'Foo%' OR " column " LIKE 'caf%' OR " column " LIKE 'say%')"

static void check_text_has_all(const char *text)
{
    CHECK_CONTAINS(text, TEMPLATE);
    CHECK_CONTAINS(text, QUOTES);
    CHECK_CONTAINS(text, BYTES_IN_TEXT);
    CHECK_LACKS(text, "\x1b");
    CHECK_LACKS(text, "\xff");
}

/* Python's own readers are the judges, and they refuse what is not UTF-8. */
static void check_python_reads_all(const char *path, const char *reader)
{
    const char *script = test_format(
        "import csv, json, sys\n"
        "def texts(x):\n"
        "    if isinstance(x, dict): x = list(x.values())\n"
        "    return [t for y in x for t in texts(y)] if isinstance(x, list) else [str(x)]\n"
        "file = open(sys.argv[1], encoding='utf-8', newline='')\n"
        "print(*sorted({t for t in texts(%s) if t[:3] in ('Foo', 'caf', 'say')}), sep='\\n')\n",
        reader);
    CHECK_TEXT(SUCCEED(RUN("python3", "-I", "-S", "-c", script, path)).out, ALL_THREE "\n");
}

#define CSV_READER "list(csv.reader(file, strict=True))"

static void check_view(const char *view)
{
    check_text_has_all(SUCCEED(SKOPA("report", "out", "--view", view)).out);
    test_write_file("view", SUCCEED(SKOPA("report", "out", "--view", view, "--format", "csv")).out);
    check_python_reads_all("view", CSV_READER);
    test_write_file("view",
                    SUCCEED(SKOPA("report", "out", "--view", view, "--format", "json")).out);
    check_python_reads_all("view", "json.load(file)");
}

TEST(odd_function_names_reach_every_output_and_view_whole)
{
    process_needs("objcopy");
    process_needs("python3");
    SUCCEED(RUN("objcopy", "--redefine-sym", "with_quotes=" QUOTES, "--redefine-sym",
                "with_bytes=" BYTES, WORKLOAD("odd_names"), "odd"));
    check_text_has_all(SUCCEED(PROFILE("pcsample: {stack_size: 2KiB}", "./odd")).err);
    CHECK_TEXT(QUERY("SELECT function FROM functions WHERE %s AND self_ns > 5e7 ORDER BY 1",
                     ODD("function")),
               ALL_THREE);
    check_view("functions");
    check_view("callers");
    check_view("source");

    const char *const typed[] = {TEMPLATE, QUOTES, BYTES, BYTES_IN_TABLES, BYTES_IN_TEXT};
    for (size_t i = 0; i < sizeof typed / sizeof *typed; i++) {
        CHECK_CONTAINS(SUCCEED(SKOPA("report", "out", "--function", typed[i])).out, "main");
        CHECK_CONTAINS(
            SUCCEED(SKOPA("report", "out", "--view", "source", "--function", typed[i])).out,
            "/odd_names.cpp");
    }

    SUCCEED(SKOPA("export", "out", "-e", "csv"));
    check_python_reads_all("out/csv/functions.csv", CSV_READER);
    check_python_reads_all("out/csv/stack_frames.csv", CSV_READER);
    PERFETTO_CHECK(
        perfetto_export("out"),
        {"SELECT DISTINCT name FROM stack_profile_frame WHERE " ODD("name") " ORDER BY 1",
         ALL_THREE});
}
