/* The csv and sqlite exporters with much to write, and with too little to write it with. */
#include "tables.h"

#define MANY_SAMPLES 100000

static struct outcome export_under(const char *limits, const char *exporters)
{
    return RUN("sh", "-c", test_format("%s; exec \"$0\" export run -e %s", limits, exporters),
               test_stage("bin/skopa"));
}

static struct fixture *begin_many_samples(void)
{
    struct fixture *fixture = fixture_begin("run");
    for (uint64_t i = 1; i <= MANY_SAMPLES; i++)
        fixture_sample(fixture, 0, i, "main", i);
    return fixture;
}

TEST(a_table_larger_than_any_buffer_keeps_every_row_in_order)
{
    tables_export(begin_many_samples());
    CHECK_BOTH("samples", "select count(*), sum(weight_ns), sum(time_ns + 0 = rowid) from samples",
               "100000|5000050000|100000");
}

TEST(text_that_repeats_for_many_rows_changes_in_the_right_one)
{
    static const char *const names[] = {"a", "b", NULL, "", "c", "a"};
    enum { REPEATS = 12345, ROWS = 6 * REPEATS };
    struct fixture *fixture = fixture_begin("run");
    for (uint64_t i = 0; i < ROWS; i++)
        fixture_record(fixture, skopa_schema_marks(), 0, i,
                       FIXTURE_VALUES(fixture_text(fixture, names[i / REPEATS]), {0}));
    tables_export(fixture);
    CHECK_TEXT(process_query(DATABASE, "select quote(name), count(*) from marks "
                                       "group by time_ns / 12345, name"),
               "'a'|12345\n'b'|12345\nNULL|12345\n''|12345\n'c'|12345\n'a'|12345");
}

TEST(many_schemas_need_few_descriptors)
{
    static const skopa_field fields[] = {{"text", NULL, SKOPA_TYPE_STRING, SKOPA_ROLE_NONE, 0}};
    enum { SCHEMAS = 600, ROUNDS = 3 };
    struct fixture *fixture = fixture_begin("run");
    /* Together the rows outgrow what the csv exporter holds in memory, though no one table does. */
    skopa_value text = fixture_text(fixture, test_format("%015000d", 0));
    for (unsigned i = 0; i < SCHEMAS * ROUNDS; i++) {
        const char *name = test_format("vendor_%u", i % SCHEMAS);
        skopa_schema schema = SKOPA_SCHEMA(name, SKOPA_SHAPE_INSTANT, fields);
        fixture_record(fixture, &schema, 0, i, &text);
    }
    fixture_finish(fixture);
    SUCCEED(export_under("ulimit -n 24", "csv,sqlite"));
    CHECK_BOTH("vendor_0", "select time_ns, length(text) from vendor_0",
               "0|15000\n600|15000\n1200|15000");
    CHECK_BOTH("vendor_599", "select time_ns from vendor_599", "599\n1199\n1799");
}

TEST(a_write_that_fails_names_its_cause_and_leaves_no_output)
{
    fixture_finish(begin_many_samples());
    for (const char *const *exporter = ARGUMENTS("csv", "sqlite"); *exporter; exporter++) {
        struct outcome outcome = export_under("ulimit -f 1000", *exporter);
        CHECK_EQUAL(outcome.status, 1);
        CHECK_CONTAINS(outcome.err, "file too large");
        CHECK_CONTAINS(outcome.err, "ulimit -f unlimited");
    }
    CHECK_TEXT(SUCCEED(RUN("ls", "-A", "run")).out, "capture.skopa\n");
}

TEST(a_folder_named_like_a_uri_is_a_folder)
{
    fixture_finish(fixture_begin("run"));
    SUCCEED(SKOPA("export", "run", "-e", "sqlite", "-o", "file:out?mode=memory"));
    CHECK_TEXT(
        process_query("./file:out?mode=memory/profile.sqlite", "select count(*) from samples"),
        "0");
}
