/* A real OpenMP program, from the recording to the report. */
#include "perfetto.h"
#include "reports.h"

#define DATABASE "run/profile.sqlite"

/* Gives the seconds that the second thread ran without working, by its own account. */
static double record(const char *policy, const char *first, const char *second)
{
    REQUIRE(setenv("OMP_WAIT_POLICY", policy, 1) == 0);
    const char *out = SUCCEED(SKOPA("run", "-c", "threading", "-e", "sqlite", "-o", "run", "--",
                                    test_stage("tests/workloads/openmp_loop"), first, second))
                          .out;
    char *rest;
    double worked = strtod(out, &rest);
    return strtod(rest, NULL) - worked;
}

static double imbalance(void)
{
    return process_query_number(DATABASE, "select imbalance from imbalance where team = 'OpenMP'");
}

/* With 300 and 60, the mean is 180 and the imbalance 40%. */
TEST(a_planted_imbalance_is_found_while_the_idle_thread_spins)
{
    double spun = record("active", "300", "60");
    CHECK_BETWEEN(imbalance(), 0.3, 0.47);
    CHECK_CONTAINS(SUMMARY(), "among 2 OpenMP threads");
    CHECK_BETWEEN(process_query_number(
                      DATABASE, "select spinning_ns / 1e9 from thread_totals where tid != pid"),
                  0.7 * spun - 0.02, 1.3 * spun + 0.02);
}

TEST(a_planted_imbalance_is_found_while_the_idle_thread_sleeps)
{
    record("passive", "300", "60");
    CHECK_BETWEEN(imbalance(), 0.3, 0.47);
    CHECK_CONTAINS(SUMMARY(), "among 2 OpenMP threads");
    CHECK_LACKS(SUMMARY(), "to take locks");
    CHECK_TEXT(process_query(DATABASE, "select count(*) from thread_totals where end_ns - start_ns "
                                       "= running_ns + runnable_ns + waiting_ns + unknown_ns"),
               "2");
    if (strcmp(process_query(DATABASE, "select distinct status from thread_totals"), "exact") != 0)
        return;
    PERFETTO_CHECK(
        perfetto_export("run"),
        {"select tid, sum(dur) from sched join thread using (utid) where tid != 0 group "
         "by 1 order by 1",
         process_query(DATABASE, "select tid, running_ns from thread_totals order by 1")});
}

TEST(a_balanced_loop_is_not_called_uneven)
{
    record("active", "200", "200");
    CHECK_BETWEEN(imbalance(), 0, 0.15);
    CHECK_LACKS(SUMMARY(), "load imbalance");
}
