/* What the tests of the csv and sqlite exporters share. */
#include "tables.h"

void tables_export(struct fixture *fixture)
{
    fixture_finish(fixture);
    SUCCEED(SKOPA("export", "run", "-e", "csv,sqlite"));
}

const char *tables_query_csv(const char *table, const char *sql)
{
    process_needs("sqlite3");
    const char *import = test_format(".import --csv run/csv/%s.csv %s", table, table);
    struct outcome outcome = SUCCEED(RUN("sqlite3", "-bail", ":memory:", import, sql));
    CHECK_TEXT(outcome.err, "");
    size_t length = strlen(outcome.out);
    return test_format("%.*s", (int)(length ? length - 1 : 0), outcome.out);
}
