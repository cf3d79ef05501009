/* cpu-perf against workloads that know their own counts. */
#include "profile.h"

#include <linux/perf_event.h>
#include <stdlib.h>

#if defined(__x86_64__)
#define SOME_PMU "skx"
#define BYGONE_EVENT "netburst::global_power_events:RUNNING"
#else
#define SOME_PMU "arm_n1"
#define BYGONE_EVENT "arm_xgene::CPU_CYCLES"
#endif

static double value_of(const char *name)
{
    return NUMBER("SELECT value FROM counters WHERE name = '%s'", name);
}

static const char *column_of(const char *column, const char *name)
{
    return QUERY("SELECT %s FROM counters WHERE name = '%s'", column, name);
}

static void check_missing(const char *name, const char *reason)
{
    CHECK_TEXT(column_of("status, value IS NULL", name), "missing|1");
    CHECK_CONTAINS(column_of("reason", name), reason);
}

static bool may_count_the_kernel(void)
{
    return profile_can_open(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES, true);
}

TEST(page_faults_are_those_of_the_program_its_thread_and_its_child)
{
    const char *config = "cpu-perf: {events: [page-faults], interval: 1ms}";
    SUCCEED(PROFILE(config, WORKLOAD("touch_pages"), "0"));
    double overhead = value_of("page-faults");
    SUCCEED(PROFILE(config, WORKLOAD("touch_pages"), "20000"));
    CHECK_BETWEEN(value_of("page-faults") - overhead, 60000 - 30, 60000 + 30);
    CHECK_TEXT(column_of("status", "page-faults"), "exact");
    CHECK_TEXT(column_of("note", "page-faults"), may_count_the_kernel() ? "" : "user mode only");
    CHECK(NUMBER("SELECT count(*) FROM counter_readings") > 1);
}

TEST(task_clock_is_the_cpu_time_with_the_kernels_share)
{
    struct outcome outcome =
        SUCCEED(PROFILE("cpu-perf: {}", WORKLOAD("timed"), "dd", "if=/dev/urandom", "of=/dev/null",
                        "bs=1M", "count=200"));
    double used = strtod(outcome.out, NULL);
    CHECK_BETWEEN(value_of("task-clock"), 0.9 * used, 1.1 * used);
    CHECK_TEXT(column_of("unit, note", "task-clock"), "ns|");
}

TEST(readings_do_not_overlap_and_skip_idle_time)
{
    SUCCEED(PROFILE("cpu-perf: {events: [task-clock], interval: 10ms}", "sh", "-c",
                    "\"$0\" 0.3; sleep 1", WORKLOAD("seventy_thirty")));
    CHECK(NUMBER("SELECT count(*) FROM counter_readings") > 5);
    CHECK_EQUAL(NUMBER("SELECT count(*) FROM counter_readings a JOIN counter_readings b ON "
                       "a.time_ns < b.time_ns AND b.time_ns < a.time_ns + a.duration_ns"),
                0);
    CHECK(NUMBER("SELECT value - (SELECT total(duration_ns) FROM counter_readings) FROM run "
                 "WHERE key = 'duration_ns'") > 0.5e9);
    CHECK_BETWEEN(value_of("task-clock"), 0.3e9, 0.4e9);
}

TEST(aliases_and_libpfm4_names_in_any_case_count_the_same)
{
    SUCCEED(PROFILE("cpu-perf: {events: ['Page-Faults:U', 'page-faults:u', 'faults:u', "
                    "'perf::perf_count_sw_page_faults:u=1:period=7']}",
                    WORKLOAD("touch_pages"), "1000"));
    CHECK_TEXT(QUERY("SELECT count(*), count(DISTINCT value) FROM counters"), "3|1");
    CHECK_BETWEEN(value_of("page-faults:u"), 3000, 3500);
}

TEST(context_switches_are_true_or_missing_and_never_zero)
{
    SUCCEED(PROFILE("cpu-perf: {events: [context-switches, 'cs:u', 'page-faults:k']}", "sh", "-c",
                    "for i in 1 2 3 4 5; do sleep 0.01; done"));
    check_missing("cs:u", "only in the kernel");
    if (may_count_the_kernel()) {
        CHECK(value_of("context-switches") >= 5);
    } else {
        check_missing("context-switches", "perf_event_paranoid");
        check_missing("page-faults:k", "perf_event_paranoid");
    }
}

TEST(hardware_events_are_counted_or_missing_as_the_kernel_has_them)
{
    SUCCEED(PROFILE("cpu-perf: {}", WORKLOAD("seventy_thirty"), "0.2"));
    if (profile_can_open(PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES, false))
        CHECK_TEXT(column_of("value > 1e7 OR reason LIKE '%does not count%'", "cycles"), "1");
    else
        check_missing("cycles", "PMU");
    CHECK(value_of("page-faults") > 0);
}

TEST(a_missing_event_never_stops_the_run)
{
    profile_stand_in("no-cycles");
    struct outcome outcome = PROFILE("cpu-perf: {events: [cycles]}", "sh", "-c", "exit 7");
    CHECK_EQUAL(outcome.status, 7);
    CHECK_CONTAINS(outcome.err, "missing cycles: ");
    CHECK_TEXT(column_of("status, value IS NULL", "cycles"), "missing|1");
}

TEST(cycles_that_stand_still_are_missing)
{
    profile_stand_in("dead-cycles");
    SUCCEED(PROFILE("cpu-perf: {events: [cycles]}", "true"));
    check_missing("cycles", "does not count it");
}

TEST(a_pmu_that_cannot_count_in_guests_is_used_all_the_same)
{
    profile_stand_in("host-cycles");
    SUCCEED(PROFILE("cpu-perf: {events: [cycles]}", "true"));
    CHECK_TEXT(QUERY("SELECT value > 0 FROM counters WHERE name = 'cycles'"), "1");
}

TEST(an_event_of_another_processor_is_missing)
{
    const char *event = BYGONE_EVENT;
    SUCCEED(PROFILE(test_format("cpu-perf: {events: ['%s']}", event), "true"));
    check_missing(event, "other processors");
}

TEST(an_unknown_event_is_refused_before_the_program_starts)
{
    struct outcome outcome = PROFILE("cpu-perf: {events: [cycles, instrcutions]}", "touch", "ran");
    CHECK_EQUAL(outcome.status, 125);
    CHECK_CONTAINS(outcome.err, "profile.yaml:1:42: unknown event 'instrcutions'");
    CHECK_CONTAINS(outcome.err, "Did you mean 'instructions'?");
    CHECK(!test_exists("ran"));
}

TEST(libpfm4_is_loaded_only_for_its_own_names)
{
    const char *script = "cat /proc/$PPID/maps";
    const char *maps = SUCCEED(PROFILE("cpu-perf: {}", "sh", "-c", script)).out;
    CHECK_CONTAINS(maps, "cpu-perf.so");
    CHECK_LACKS(maps, "libpfm");
    CHECK_CONTAINS(SUCCEED(PROFILE("cpu-perf: {events: ['perf::faults']}", "sh", "-c", script)).out,
                   "libpfm");
}

TEST(the_list_of_events_has_the_aliases_and_the_processors_own)
{
    profile_configure("");
    REQUIRE(setenv("LIBPFM_FORCE_PMU", SOME_PMU, 1) == 0);
    const char *list = SUCCEED(SKOPA("list", "events")).out;
    CHECK_CONTAINS(list, "task-clock");
    CHECK_CONTAINS(list, "L1-dcache-load-misses");
    CHECK_CONTAINS(list, "::INST_RETIRED");
}
