/* The multiplexer on the real kernel, with software events in the place of hardware ones. */
#include "process.h"

#define DATABASE "out/profile.sqlite"

static struct outcome record(const char *threads, const char *slice)
{
    test_write_file("rotor.yaml", test_format("plugin_path: [%s]\n"
                                              "collectors: {rotor: {slice: %s}}\n"
                                              "exporters: {sqlite: {}}\n",
                                              test_stage("tests/plugins"), slice));
    return SUCCEED(SKOPA("run", "-c", "rotor.yaml", "-o", "out", "--force", "--",
                         test_stage("tests/workloads/faulting"), threads));
}

static double number(const char *sql)
{
    return process_query_number(DATABASE, sql);
}

static double fact(const char *key)
{
    return number(test_format("select value from run where key = '%s'", key));
}

TEST(one_group_counts_at_a_time_and_together_they_miss_almost_nothing)
{
    record("4", "1ms");
    CHECK_EQUAL(number("select count(distinct group_id) from counter_slices"), 3);
    /* The program's start adds some hundreds, and changes of turn lose some. */
    CHECK_BETWEEN(number("select sum(count_1) from counter_slices"), 0.85 * 120000, 121000);
    CHECK_BETWEEN(number("select sum(enabled_ns) from counter_slices") /
                      (fact("user_ns") + fact("kernel_ns")),
                  0.85, 1.25);
    CHECK_EQUAL(number("select count(*) from counter_slices where running_ns > enabled_ns"), 0);
    CHECK_EQUAL(number("select count(*) from (select time_ns + duration_ns >"
                       " lead(time_ns) over (order by time_ns) as overlaps from counter_slices)"
                       " where overlaps"),
                0);
    CHECK_EQUAL(number("select max(n) from (select count(*) as n from counter_slices"
                       " group by round, group_id)"),
                1);
}

TEST(descriptors_do_not_grow_with_threads)
{
    CHECK_TEXT(record("1", "1ms").out, "37\n");
    CHECK_TEXT(record("300", "1ms").out, "37\n");
}

TEST(slices_that_would_cost_too_much_are_lengthened_and_their_length_is_recorded)
{
    record("300", "100us");
    CHECK(fact("rotor.mean_slice_ns") > 200000);
    CHECK_BETWEEN(number("select avg(duration_ns) from counter_slices"), 200000, 1e10);
}

TEST(an_event_that_is_accepted_but_silent_in_the_known_loop_is_missing)
{
    record("1", "1ms");
    CHECK_TEXT(process_query(DATABASE, "select name, reason from counter_events where reason > ''"),
               "faults_2|this machine accepts the event but does not count it");
}
