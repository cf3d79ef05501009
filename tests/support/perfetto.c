/* Runs the rig's query tool. */
#include "perfetto.h"

#define MAX_QUERIES 32
#define END_OF_ROWS "\f\n"

/* Perfetto only informs of packets that it skips for want of interned data. */
static const struct perfetto_query no_faults = {
    "select name, value from stats"
    " where value > 0 and (severity != 'info' or name = 'tokenizer_skipped_packets')",
    ""};

/* Checks the rows that `output` begins with, and returns what follows them. */
static const char *check_rows(const char *output, const struct perfetto_query *query,
                              const char *file, unsigned line)
{
    const char *end = strstr(output, END_OF_ROWS);
    REQUIRE(end);
    int length = end > output ? (int)(end - output) - 1 : 0;
    test_check_text(test_format("%.*s", length, output), query->rows, query->sql, file, line);
    return end + strlen(END_OF_ROWS);
}

void perfetto_check(const char *trace, const struct perfetto_query *queries, const char *file,
                    unsigned line)
{
    if (!test_exists(test_stage("tests/rigs/perfetto/installed")))
        test_needs("Perfetto's trace processor, which tests/rigs/perfetto/install gets with "
                   "micromamba");
    process_needs("node");
    const char *arguments[MAX_QUERIES + 5] = {"node", test_stage("tests/rigs/perfetto/query.js"),
                                              trace, no_faults.sql};
    for (size_t i = 0; queries[i].sql; i++) {
        REQUIRE(i < MAX_QUERIES);
        arguments[4 + i] = queries[i].sql;
    }
    const char *output = process_require_success(process_run(arguments), file, line).out;
    output = check_rows(output, &no_faults, file, line);
    for (size_t i = 0; queries[i].sql; i++)
        output = check_rows(output, &queries[i], file, line);
}

const char *perfetto_export(const char *run)
{
    SUCCEED(SKOPA("export", run, "-e", "perfetto"));
    return test_format("%s/trace.pftrace", run);
}
