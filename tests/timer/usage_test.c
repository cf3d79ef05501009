/* CPU time, faults and switches where perf events are denied. */
#include "locked.h"

#include <skopa/util/proc.h>

#include <signal.h>

static double counted(const char *event)
{
    CHECK_TEXT(QUERY("SELECT status, note FROM counters WHERE name = '%s'", event),
               "exact|from /proc and wait4");
    return NUMBER("SELECT value FROM counters WHERE name = '%s'", event);
}

TEST(cpu_time_has_the_children_and_is_spread_over_the_run)
{
    const char *burner = WORKLOAD("seventy_thirty");
    const char *script = test_format("%s 0.4; %s 0.4; sleep 0.3", burner, burner);
    struct outcome outcome =
        SUCCEED(LOCKED("pcsample: {}, cpu-perf: {}", WORKLOAD("timed"), "sh", "-c", script));
    double used = strtod(outcome.out, NULL);
    CHECK_BETWEEN(NUMBER("SELECT total(used_ns) FROM cpu_time"), 0.99 * used, 1.05 * used);
    CHECK_BETWEEN(counted("task-clock"), 0.99 * used, 1.05 * used);
    CHECK(NUMBER("SELECT max(used_ns) FROM cpu_time") < 0.39e9);
}

TEST(a_child_that_outlives_the_program_is_counted_so_far)
{
    const char *script =
        test_format("(%s 0.4; touch done; exec sleep 1) & until [ -e done ]; do sleep 0.1; done",
                    WORKLOAD("seventy_thirty"));
    SUCCEED(LOCKED("cpu-perf: {}", "sh", "-c", script));
    CHECK_BETWEEN(counted("task-clock"), 0.38e9, 0.8e9);
}

TEST(faults_and_switches_are_counted)
{
    const char *script =
        test_format("%s 7000; %s switch; true", WORKLOAD("touch_pages"), WORKLOAD("task_user"));
    SUCCEED(
        LOCKED("cpu-perf: {events: [page-faults, minor-faults, major-faults, context-switches]}",
               "sh", "-c", script));
    CHECK_BETWEEN(counted("page-faults"), 3 * 7000, 3 * 7000 + 1000);
    CHECK_EQUAL(counted("page-faults"), counted("minor-faults") + counted("major-faults"));
    CHECK_BETWEEN(counted("context-switches"), 450, 1500);
}

static const char *missing_because(const char *event)
{
    return QUERY("SELECT reason FROM counters WHERE status = 'missing' AND name = '%s'", event);
}

TEST(events_that_proc_does_not_keep_are_missing_with_the_reason)
{
    SUCCEED(LOCKED("cpu-perf: {events: [task-clock, cycles, 'page-faults:u']}", "true"));
    CHECK_CONTAINS(missing_because("page-faults:u"), "seccomp");
    const char *reason = missing_because("cycles");
    CHECK(strstr(reason, "seccomp") || strstr(reason, "no hardware counters"));
}

TEST(a_name_with_parentheses_and_spaces_does_not_shift_the_fields_of_stat)
{
    skopa_proc_stat stat = {0};
    CHECK(
        skopa_proc_parse_stat("7 (a) R 1 (b) S 4 5 6 7 -1 64 10 11 12 13 14 15 16 17 -18 19 20 21 "
                              "22 23 24 25 26 27 28 29 30 31 32 33\n",
                              2, &stat));
    CHECK_TEXT(stat.name, "a) R 1 (b");
    CHECK(stat.parent == 4 && stat.is_fork && stat.minor_faults == 21 && stat.user_time == 28);
    CHECK(stat.children_time == 66 && stat.code_start == 26 && stat.blocked == 32);
    CHECK(!skopa_proc_parse_stat("7 (a) S 4 5", 2, &stat));
}

TEST(both_ways_to_find_descendants_find_a_grandchild)
{
    struct process child = process_start(ARGUMENTS("sh", "-c", "sleep 60 & echo $! started; wait"));
    long grandchild = strtol(process_await_text(child.out_path, "started"), NULL, 10);
    skopa_proc_ids found[2] = {{0}};
    skopa_proc_list_descendants(&found[0]);
    skopa_proc_search_children(getpid(), &found[1]);
    REQUIRE(kill(-child.pid, SIGKILL) == 0);
    for (size_t i = 0; i < 2; i++) {
        CHECK(found[i].count == 2 && found[i].items[0] == child.pid &&
              found[i].items[1] == grandchild);
        SKOPA_ARRAY_FREE(&found[i]);
    }
}
