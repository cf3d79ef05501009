/* Sampling by function on the real kernel, with software events in the place of hardware ones. */
#include "process.h"

#include <skopa/plugin.h>

#include <sched.h>
#include <stdlib.h>
#include <sys/utsname.h>
#include <unistd.h>

#define DATABASE "out/profile.sqlite"

static const char *seesaw(int threads, int rounds)
{
    return test_format("%s %s %d %d", test_stage("tests/workloads/seesaw"),
                       test_stage("tests/workloads/seesaw.so"), threads, rounds);
}

/* `limits` is shell that runs before skopa, and `before` more of the config's collectors. */
static struct outcome record(const char *limits, const char *before, const char *method,
                             const char *script)
{
    test_write_file("apportioner.yaml",
                    test_format("plugin_path: [%s]\n"
                                "collectors: {%s apportioner: {by_function: true,"
                                " by_function_method: %s}}\n"
                                "exporters: {sqlite: {}, csv: {}}\n",
                                test_stage("tests/plugins"), before, method));
    return SUCCEED(
        RUN("sh", "-c",
            test_format("%s exec \"$0\" run -c apportioner.yaml -o out --force -- sh -c \"$1\"",
                        limits),
            test_stage("bin/skopa"), script));
}

static double number(const char *sql)
{
    return process_query_number(DATABASE, sql);
}

static const char *fact(const char *key)
{
    return process_query(DATABASE,
                         test_format("select value from run where key = 'apportioner.%s'", key));
}

static double faults_in(const char *function)
{
    return number(test_format("select value from function_metrics where function = '%s'"
                              " and module = 'seesaw.so' and name = 'faults'",
                              function));
}

/* The clock runs on in the kernel, where no sample is taken, and the machine is noisy. */
static void check_faults(struct outcome outcome)
{
    double known = strtod(outcome.out, NULL);
    CHECK_BETWEEN(faults_in("faulting"), 0.7 * known, 1.3 * known);
    CHECK_BETWEEN(faults_in("calm"), 0, 0.05 * known);
}

static bool can_inherit(void)
{
    struct utsname names;
    char *rest;
    REQUIRE(uname(&names) == 0);
    long major = strtol(names.release, &rest, 10);
    return major > 6 || (major == 6 && strtol(rest + 1, NULL, 10) >= 12);
}

TEST(faults_are_charged_to_the_one_of_two_alternating_functions_that_takes_them)
{
    check_faults(record("", "", "auto", seesaw(4, 100)));
    if (can_inherit())
        CHECK_TEXT(fact("function_method"), "inherited");
    CHECK_BETWEEN(number("select coverage from function_metrics"
                         " where function = 'faulting' and name = 'fault_rate'"),
                  0.02, 0.95);
    CHECK_CONTAINS(test_read_file("out/csv/function_metrics.csv", NULL),
                   "faulting,seesaw.so,fault_rate,");
    CHECK_EQUAL(number("select count(*) from samples"), 0);
}

TEST(groups_on_single_threads_reach_a_child_and_state_their_coverage)
{
    check_faults(record("", "", "threads", test_format("%s; true", seesaw(4, 120))));
    CHECK_TEXT(fact("function_method"), "threads");
    CHECK_BETWEEN(strtod(fact("function_thread_coverage_percent"), NULL), 30, 100);
}

TEST(under_a_low_descriptor_limit_threads_share_a_few_groups_and_all_are_scaled_for)
{
    long cpus = strtol(SUCCEED(RUN("nproc", "--all")).out, NULL, 10);
    /* On one CPU, so that the run is long enough for seats to change hands. With many more threads,
     * each would wait so long for that CPU that it lost its seat as idle before it ran. */
    const char *script = test_format("taskset -c %d %s", sched_getcpu(), seesaw(10, 60));
    check_faults(record(test_format("ulimit -n %ld;", 8 * cpus + 48), "", "threads", script));
    double limit = strtod(fact("function_thread_limit"), NULL);
    CHECK_BETWEEN(limit, 6, 6 + (double)cpus);
    CHECK(number("select count(distinct tid) from counter_samples where count_0 > 0") > limit);
}

TEST(short_children_and_their_loaded_code_are_named_with_or_without_pcsample)
{
    const char *const others[] = {"", "pcsample: {method: perf},", "pcsample: {method: timer},"};
    for (size_t i = 0; i < SKOPA_COUNT_OF(others); i++) {
        record("", others[i], "auto", test_format("for i in $(seq 20); do %s; done", seesaw(1, 5)));
        CHECK(number("select count(distinct pid) from counter_samples join stack_frames"
                     " using (stack_id) where function in ('faulting', 'calm')") >= 8);
        CHECK_EQUAL(number("select count(*) from counter_samples join stack_frames"
                           " using (stack_id) where module is null"),
                    0);
        CHECK_EQUAL(number("select count(*) - count(distinct pid) from processes"), 0);
    }
}

/* Other processes of the same user may hold the allowance for a while. */
static bool both_get_rings(const char *method)
{
    for (int attempt = 0; attempt < 10; attempt++) {
        record("ulimit -l 0;", "pcsample: {method: perf, optional: true},", method, seesaw(1, 60));
        if (number("select count(*) from samples") > 0 &&
            number("select count(value) from function_metrics where name = 'faults'") > 0)
            return true;
        sleep(1);
    }
    return false;
}

TEST(pcsample_leaves_locked_memory_for_the_counters_rings)
{
    CHECK(both_get_rings("auto"));
    CHECK(both_get_rings("threads"));
}
