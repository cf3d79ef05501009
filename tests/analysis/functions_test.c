/* The views `functions` and `callers`: the call graph, and where the CPU time went. */
#include "reports.h"

#define TIMES "select function, self_ns / 1000000, total_ns / 1000000 from t"
#define CALLS "select function, caller, total_ns / 1000000, round(share, 2) from t"

/* "KERNEL,UNSAMPLED" in nanoseconds; an unknown one is empty. */
#define REMAINDERS(...)                                                                            \
    REPORT_QUERY("select group_concat(self_ns) from (select self_ns from t "                       \
                 "where function like '[%' order by function)",                                    \
                 __VA_ARGS__)

TEST(self_times_add_up_to_the_cpu_time_used)
{
    fixture_finish(reports_begin_solver());
    CHECK_TEXT(REPORT_QUERY(TIMES, "--view", "functions"), "solve|700|750\n"
                                                           "memcpy|250|250\n"
                                                           "[kernel]|40|40\n"
                                                           "[unsampled]|10|10\n"
                                                           "main|0|950\n"
                                                           "load|0|200\n");
    CHECK_TEXT(REPORT_QUERY("select module, samples, self_share, total_share from t", "--view",
                            "functions", "--limit", "1"),
               "app|700|0.7|0.75\n");
    CHECK_CONTAINS(REPORT("--view", "functions", "--limit", "2").out,
                   "  25.0%  250 ms  25.0%  250 ms      250  libc.so.6  memcpy\n  and 4 more;");
}

TEST(recursion_counts_once)
{
    struct fixture *fixture = fixture_begin("run");
    reports_add_samples(fixture, "main;even;odd;even;odd;even", 0, 30);
    reports_add_samples(fixture, "main;even;odd", 30, 10);
    fixture_finish(fixture);
    CHECK_TEXT(REPORT_QUERY(TIMES " where module = 'app'", "--view", "functions"),
               "even|30|40\nodd|10|40\nmain|0|40\n");
    CHECK_TEXT(REPORT_QUERY(CALLS, "--view", "callers"),
               "even|main|40|1.0\neven|odd|30|0.75\nodd|even|40|1.0\nmain|[root]|40|1.0\n");
}

TEST(one_name_in_two_modules_is_two_functions)
{
    struct fixture *fixture = fixture_begin("run");
    reports_add_samples(fixture, "a.so!init", 0, 3);
    reports_add_samples(fixture, "b.so!init", 3, 2);
    fixture_finish(fixture);
    CHECK_TEXT(REPORT_QUERY("select module, total_ns from t", "--function", "init"),
               "a.so|3000000\nb.so|2000000\n");
}

TEST(the_deepest_stack_is_walked)
{
    struct fixture *fixture = fixture_begin("run");
    skopa_frame_info frame = {.size = sizeof frame, .function = "down"};
    skopa_stack_id stack = 0;
    for (int depth = 0; depth < SKOPA_MAX_STACK_DEPTH; depth++) {
        stack = encoder_stack(fixture->encoder, stack, encoder_frame(fixture->encoder, &frame), 0);
        fixture_record(fixture, skopa_schema_samples(), 0, 0,
                       FIXTURE_VALUES({stack}, {MILLISECOND}, {0}));
    }
    fixture_finish(fixture);
    CHECK_TEXT(REPORT_QUERY(TIMES " limit 1", "--view", "functions"), "down|65535|65535\n");
}

TEST(a_sample_with_no_stack_keeps_its_time)
{
    struct fixture *fixture = reports_begin_solver();
    fixture_record(fixture, skopa_schema_samples(), 0, 0,
                   FIXTURE_VALUES({0}, {5 * MILLISECOND}, {0}));
    fixture_finish(fixture);
    CHECK_TEXT(REPORT_QUERY(TIMES " where module = ''", "--view", "functions"),
               "[kernel]|40|40\n[no stack]|5|5\n[unsampled]|5|5\n");
}

TEST(the_kernel_gets_no_more_than_the_samples_leave)
{
    struct fixture *fixture = reports_begin_solver();
    reports_set_times(fixture, 2000, 900, 80);
    fixture_finish(fixture);
    CHECK_TEXT(REMAINDERS("--view", "functions"), "30000000,0\n");
}

TEST(samples_that_exceed_the_cpu_time_leave_nothing_negative)
{
    struct fixture *fixture = reports_begin_solver();
    reports_add_samples(fixture, "main", 950, 100);
    fixture_finish(fixture);
    CHECK_TEXT(REMAINDERS("--view", "functions"), "0,0\n");
    CHECK_TEXT(REPORT_QUERY("select round(sum(self_share), 6) from t", "--view", "functions"),
               "1.0\n");
}

TEST(children_that_nobody_waited_for_count)
{
    struct fixture *fixture = reports_begin_solver();
    fixture_cpu_time(fixture, 1000 * MILLISECOND, 1000 * MILLISECOND, 500 * MILLISECOND);
    fixture_finish(fixture);
    CHECK_TEXT(REMAINDERS("--view", "functions"), "40000000,510000000\n");
    CHECK_CONTAINS(SUMMARY(), "CPU time 1.50 s\n");
}

TEST(a_killed_recording_does_not_know_the_kernel_share)
{
    struct fixture *fixture = fixture_begin("run");
    reports_add_samples(fixture, "main", 0, 80);
    fixture_flush(fixture);
    CHECK_TEXT(REMAINDERS("--view", "functions"), ",\n");
    CHECK_CONTAINS(SUMMARY(), "the shares are of the sampled time alone");
    fixture_cpu_time(fixture, 0, 100 * MILLISECOND, 100 * MILLISECOND);
    fixture_abandon(fixture);
    CHECK_TEXT(REMAINDERS("--view", "functions"), ",20000000\n");
    CHECK_CONTAINS(SUMMARY(), "the kernel's share is not known, so [unsampled] includes it");
}

TEST(a_window_is_reconciled_with_its_own_cpu_time)
{
    fixture_finish(reports_begin_solver());
    CHECK_TEXT(REPORT_QUERY(TIMES " where self_ns + 0 > 0", "--view", "functions", "--from",
                            "880ms", "--to", "0.96s"),
               "memcpy|50|50\nsolve|20|70\n[unsampled]|10|10\n");
    CHECK_TEXT(REMAINDERS("--view", "functions", "--from", "880ms"), ",50000000\n");
}

TEST(a_schema_that_only_has_a_published_name_is_not_misread)
{
    static const skopa_field fields[] = {
        {"volts", NULL, SKOPA_TYPE_UNSIGNED, SKOPA_ROLE_VALUE, 0},
        {"amperes", NULL, SKOPA_TYPE_UNSIGNED, SKOPA_ROLE_VALUE, 0},
        {"watts", NULL, SKOPA_TYPE_UNSIGNED, SKOPA_ROLE_VALUE, 0}};
    struct fixture *fixture = fixture_begin("run");
    for (const char *const *name = ARGUMENTS("samples", "cpu_time", "losses", "counter_readings");
         *name; name++) {
        skopa_schema schema = SKOPA_SCHEMA(*name, SKOPA_SHAPE_COUNTER, fields);
        fixture_record(fixture, &schema, 0, 0, FIXTURE_VALUES({230}, {UINT32_MAX}, {1}));
    }
    reports_set_times(fixture, 10, 3, 2);
    fixture_finish(fixture);
    CHECK_TEXT(REPORT_QUERY(TIMES, "--view", "functions"), "[unsampled]|3|3\n[kernel]|2|2\n");
    CHECK_LACKS(SUMMARY(), "lost");
    CHECK_LACKS(SUMMARY(), "Counters");
}

TEST(callers_share_a_function_between_them)
{
    struct fixture *fixture = reports_begin_solver();
    skopa_stack_id cut = fixture_stack(fixture, "libc.so.6!memcpy", SKOPA_STACK_CUT);
    fixture_record(fixture, skopa_schema_samples(), 0, 0,
                   FIXTURE_VALUES({cut}, {250 * MILLISECOND}, {0}));
    fixture_finish(fixture);
    CHECK_TEXT(REPORT_QUERY(CALLS, "--view", "callers", "--function", "memcpy"),
               "memcpy|[cut]|250|0.5\nmemcpy|load|200|0.4\nmemcpy|solve|50|0.1\n");
    /* `solve` has 750 ms in all. */
    CHECK_TEXT(
        REPORT_QUERY("select caller, substr(caller_share, 1, 5) from t", "--function", "memcpy"),
        "[cut]|\nload|1\nsolve|0.066\n");
    const char *text = REPORT("--view", "callers").out;
    CHECK_CONTAINS(text, "memcpy in libc.so.6: self 41.7%, total 41.7%\n");
    CHECK_CONTAINS(text, "  40.0%   200 ms  app     load\n");
}

TEST(a_function_is_found_without_its_parameters_and_near_misses_are_suggested)
{
    struct fixture *fixture = reports_begin_solver();
    reports_add_samples(fixture, "main;Grid<A, B>::relax(char const*)", 0, 1);
    fixture_finish(fixture);
    CHECK_CONTAINS(REPORT("--function", "Grid<A, B>::relax").out, "app     main\n");
    struct outcome part = SKOPA("report", "run", "--function", "relax");
    CHECK_EQUAL(part.status, 1);
    CHECK_CONTAINS(part.err, "Did you mean 'Grid<A, B>::relax(char const*)'?");
    CHECK_CONTAINS(SKOPA("report", "run", "--function", "mempcy").err, "Did you mean 'memcpy'?");
    CHECK_LACKS(SKOPA("report", "run", "--function", "unheard_of").err, "Did you mean");
}

TEST(a_function_is_found_by_its_mangled_symbol)
{
    struct fixture *fixture = fixture_begin("run");
    skopa_frame_info frame = {.size = sizeof frame, .function = "f(int)", .symbol = "_Z1fi"};
    skopa_stack_id stack =
        encoder_stack(fixture->encoder, 0, encoder_frame(fixture->encoder, &frame), 0);
    fixture_record(fixture, skopa_schema_samples(), 0, 0, FIXTURE_VALUES({stack}, {1}, {0}));
    fixture_finish(fixture);
    CHECK_TEXT(REPORT_QUERY("select function from t", "--function", "_Z1fi"), "f(int)\n");
}
