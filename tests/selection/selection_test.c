/* The selection, end to end, on the scenarios of phases.c. */
#include "../collectors/profile.h"
#include "perfetto.h"

#include <stdlib.h>

#define PHASES WORKLOAD("phases")
#define ALL_COLLECTORS                                                                             \
    "pcsample: {}, cpu-perf: {events: [page-faults, task-clock]}, markers: {on_full: block}"
/* skopa's own first touches of its rings and code. */
#define OWN_FAULTS 60

#define SELECT(keys, ...) (configure(ALL_COLLECTORS, keys), RUN(SKOPA_RUN, __VA_ARGS__))

static void configure(const char *collectors, const char *keys)
{
    profile_configure(collectors);
    test_write_file("profile.yaml",
                    test_format("%s%s\n", test_read_file("profile.yaml", NULL), keys));
}

static const char *marks(void)
{
    return QUERY("SELECT name, count(*) FROM marks GROUP BY name ORDER BY name");
}

static double faults(const char *column)
{
    return NUMBER("SELECT %s FROM counters WHERE name = 'page-faults'", column);
}

static void check_exact_faults(int pages)
{
    CHECK_BETWEEN(faults("value"), pages, pages + OWN_FAULTS);
    CHECK_EQUAL(faults("status = 'exact' AND low = value AND high = value"), 1);
}

/* Three times work_inside, and nothing else. */
static void check_three_visits(void)
{
    CHECK_BETWEEN(profile_seconds_in("wanted"), 0.26, 0.34);
    CHECK_EQUAL(NUMBER("SELECT count(*) FROM functions WHERE function = 'unwanted'"), 0);
    CHECK_TEXT(marks(), "inside|3");
    check_exact_faults(3000);
    CHECK_BETWEEN(NUMBER("SELECT total(self_ns) FROM functions"), 0.3e9, 0.38e9);
    CHECK_BETWEEN(NUMBER("SELECT value FROM counters WHERE name = 'task-clock'"), 0.3e9, 0.38e9);
    CHECK_TEXT(QUERY("SELECT function, self_ns IS NULL FROM functions WHERE function IN "
                     "('[kernel]', '[unsampled]') ORDER BY function"),
               "[kernel]|1\n[unsampled]|0");
}

TEST(regions_keep_what_every_collector_saw_inside_them)
{
    struct outcome outcome = SUCCEED(SELECT("regions: [solve]", PHASES, "regions"));
    check_three_visits();
    CHECK_TEXT(QUERY("SELECT name, count(*) FROM regions GROUP BY name ORDER BY name"),
               "main|1\nsolve|6\nstep|3");
    CHECK_EQUAL(NUMBER("SELECT count(*) FROM selection"), 3);
    CHECK_CONTAINS(outcome.err, "\n  selected ");
    CHECK_CONTAINS(outcome.err, "): inside solve\n");
    PERFETTO_CHECK(perfetto_export("out"),
                   {"select count(*) from slice s join track t on t.id = s.track_id where s.name = "
                    "'selection' and t.name = 'Selection' and dur >= 100000000",
                    "3"});
}

TEST(start_paused_keeps_what_lies_between_resume_and_pause)
{
    struct outcome outcome = SUCCEED(SELECT("start_paused: true", PHASES, "pauses"));
    check_three_visits();
    CHECK_CONTAINS(outcome.err, "): while not paused\n");
}

TEST(regions_are_as_exact_where_perf_events_are_denied)
{
    configure(ALL_COLLECTORS, "regions: [solve]");
    SUCCEED(RUN(WORKLOAD("deny_perf"), "errno", SKOPA_RUN, PHASES, "regions"));
    CHECK_TEXT(QUERY("SELECT value FROM run WHERE key = 'pcsample.method'"), "timer");
    CHECK_TEXT(marks(), "inside|3");
    /* On a busy machine the timer fires seldom, and its weights spill over the edges. */
    CHECK_BETWEEN(profile_seconds_in("wanted"), 0.05, 0.45);
    CHECK_EQUAL(NUMBER("SELECT count(*) FROM functions WHERE function = 'unwanted'"), 0);
    CHECK_BETWEEN(NUMBER("SELECT total(used_ns) FROM cpu_time"), 0.3e9, 0.38e9);
    CHECK_EQUAL(NUMBER("SELECT total(unselected_ns) FROM cpu_time"), 0);
    /* The timer touches new pages of its ring as it samples. */
    CHECK_BETWEEN(faults("value"), 3000, 3500);
    CHECK_EQUAL(faults("status = 'exact'"), 1);
}

TEST(a_pause_needs_no_config)
{
    struct outcome outcome = SUCCEED(SELECT("", PHASES, "pauses"));
    CHECK_TEXT(marks(), "inside|3");
    CHECK_EQUAL(NUMBER("SELECT count(*) FROM functions WHERE function = 'unwanted'"), 0);
    /* The program's start is selected too, and work_outside would add 3000. */
    CHECK_BETWEEN(faults("value"), 3000, 4000);
    CHECK_EQUAL(faults("status = 'exact'"), 1);
    CHECK_EQUAL(NUMBER("SELECT count(*) FROM selection"), 4);
    CHECK_CONTAINS(outcome.err, "): while not paused\n");
}

TEST(a_pause_holds_inside_a_region)
{
    SUCCEED(SELECT("regions: solve", PHASES, "pause-in-region"));
    check_three_visits();
}

TEST(a_run_that_never_pauses_has_no_selection)
{
    struct outcome outcome = SUCCEED(SELECT("", PHASES, "resume-only"));
    CHECK_LACKS(outcome.err, "selected");
    CHECK_EQUAL(NUMBER("SELECT count(*) FROM sqlite_master WHERE name = 'selection'"), 0);
    CHECK_EQUAL(NUMBER("SELECT self_ns IS NULL FROM functions WHERE function = '[kernel]'"), 0);
}

TEST(the_scope_says_whose_records_a_region_selects)
{
    SUCCEED(SELECT("regions: [solve]\nregion_scope: run", PHASES, "helpers"));
    CHECK_TEXT(marks(), "child|1\ninside|2\nworker|1");
    SUCCEED(SELECT("regions: [solve]\nregion_scope: process", PHASES, "helpers"));
    CHECK_TEXT(marks(), "inside|2\nworker|1");
    CHECK_BETWEEN(profile_seconds_in("unwanted"), 0.08, 0.12);
    SUCCEED(SELECT("regions: [solve]", PHASES, "helpers"));
    CHECK_TEXT(marks(), "inside|2");
    CHECK_EQUAL(NUMBER("SELECT count(*) FROM functions WHERE function = 'unwanted'"), 0);
}

TEST(other_threads_time_is_named_and_never_shown_as_unsampled)
{
    struct outcome outcome = SUCCEED(SELECT("regions: [solve]", PHASES, "helpers"));
    CHECK_BETWEEN(NUMBER("SELECT value FROM run WHERE key = 'selection_others_ns'"), 0.08e9,
                  0.12e9);
    CHECK_EQUAL(NUMBER("SELECT self_ns IS NULL FROM functions WHERE function = '[unsampled]'"), 1);
    CHECK_CONTAINS(outcome.err, "--set region_scope=process");
}

TEST(counters_run_while_any_of_several_threads_is_inside)
{
    SUCCEED(SELECT("regions: [solve]", PHASES, "team", "1"));
    CHECK_BETWEEN(faults("value"), 4000, 4000 + 4 * OWN_FAULTS);
    CHECK_BETWEEN(faults("low"), 4000, faults("value"));
}

TEST(counters_bound_the_truth_when_threads_come_and_go_at_once)
{
    SUCCEED(SELECT("regions: [solve]", PHASES, "team"));
    CHECK(faults("low") <= 4000 + 4 * OWN_FAULTS);
    CHECK(faults("high") >= 4000);
    CHECK_BETWEEN(faults("value"), faults("low"), faults("high"));
}

TEST(a_thread_that_ends_leaves_its_regions)
{
    SUCCEED(SELECT("regions: [solve]\nregion_scope: run", PHASES, "thread-ends"));
    CHECK_TEXT(marks(), "inside|1");
    check_exact_faults(1000);
}

TEST(a_process_that_is_killed_leaves_its_regions)
{
    SUCCEED(SELECT("regions: [solve]\nregion_scope: run", PHASES, "child-dies"));
    CHECK_TEXT(marks(), "inside|1");
    CHECK_BETWEEN(faults("value"), 1000, 2000);
    CHECK_EQUAL(faults("status = 'exact'"), 1);
}

TEST(countless_short_visits_keep_exact_records_and_bound_the_counters)
{
    struct outcome outcome = SUCCEED(SELECT("regions: [solve]", PHASES, "visits", "100000"));
    CHECK_TEXT(marks(), "inside|100000");
    CHECK_EQUAL(NUMBER("SELECT count(*) FROM selection"), 100000);
    CHECK_EQUAL(NUMBER("SELECT count(*) FROM losses WHERE source != 'pcsample'"), 0);
    CHECK_EQUAL(faults("status = 'estimated' AND coverage < 1"), 1);
    CHECK_BETWEEN(faults("value"), faults("low"), faults("high"));
    CHECK(faults("high") >= 1000);
    CHECK(faults("low") <= 1000 + OWN_FAULTS);
    CHECK_EQUAL(NUMBER("SELECT self_ns IS NULL FROM functions WHERE function = '[unsampled]'"), 1);
    CHECK_CONTAINS(outcome.err, "between ");
}

TEST(a_stopped_skopa_holds_the_program_up_once)
{
    struct outcome outcome = SUCCEED(SELECT("regions: [solve]", PHASES, "unanswered"));
    /* There are twenty edges. */
    CHECK_BETWEEN(strtol(outcome.out, NULL, 10), 1, 2);
    CHECK_TEXT(marks(), "inside|10");
}

TEST(a_module_can_ask_whether_its_thread_is_selected)
{
    CHECK_TEXT(SUCCEED(SELECT("", PHASES, "questions")).out, "yyyynyy");
    CHECK_TEXT(SUCCEED(SELECT("regions: solve", PHASES, "questions")).out, "nynnnyn");
    CHECK_TEXT(SUCCEED(SELECT("regions: solve\nregion_scope: process", PHASES, "questions")).out,
               "nyynnyn");
    CHECK_TEXT(SUCCEED(SELECT("regions: solve\nregion_scope: run", PHASES, "questions")).out,
               "nyyynyn");
    CHECK_TEXT(SUCCEED(SELECT("delay: 1h", PHASES, "questions")).out, "nnnnnnn");
}

static void check_window(const char *collectors)
{
    configure(collectors, "delay: 150ms\nduration: 250ms");
    struct outcome outcome = RUN(SKOPA_RUN, PHASES, "steady", "100");
    CHECK_EQUAL(outcome.status, 7);
    CHECK_TEXT(outcome.out, "done\n");
    CHECK_CONTAINS(outcome.err, ": after a delay of 150ms, within a duration of 250ms\n");
    CHECK_LACKS(outcome.err, "left processes running");
    CHECK_TEXT(QUERY("SELECT value FROM run WHERE key IN ('complete', 'exit_status') ORDER BY key"),
               "1\n7");
    CHECK_TEXT(
        QUERY("SELECT count(*), start_ns >= 150e6, duration_ns >= 250e6, start_ns + duration_ns "
              "< (SELECT value + 0 FROM run WHERE key = 'duration_ns') FROM selection"),
        "1|1|1|1");
    CHECK_TEXT(QUERY("SELECT count(*) > 0, min(s.time_ns - w.start_ns BETWEEN 0 AND w.duration_ns) "
                     "FROM samples s, selection w"),
               "1|1");
    CHECK_TEXT(QUERY("SELECT min(r.time_ns) >= w.start_ns, max(r.time_ns + r.duration_ns) <= "
                     "w.start_ns + w.duration_ns FROM counter_readings r, selection w"),
               "1|1");
    CHECK_TEXT(QUERY("SELECT status FROM counters WHERE name = 'task-clock'"), "exact");
    double used = NUMBER("SELECT value FROM counters WHERE name = 'task-clock'");
    CHECK_BETWEEN(NUMBER("SELECT total(weight_ns) FROM samples"), 0.8 * used, 1.2 * used);
}

TEST(delay_and_duration_cut_exactly_and_the_program_runs_on)
{
    check_window("pcsample: {}, cpu-perf: {events: [task-clock]}");
    check_window(ALL_COLLECTORS);
}

TEST(a_region_that_never_came_gets_its_near_miss)
{
    struct outcome outcome = SUCCEED(SELECT("regions: [slove, unheard]", PHASES, "thread-ends"));
    CHECK_CONTAINS(outcome.err, "no part of the run was selected");
    CHECK_CONTAINS(outcome.err, "entered no region 'slove'");
    CHECK_CONTAINS(outcome.err, "Did you mean 'solve'?");
    CHECK_CONTAINS(outcome.err, "entered no region 'unheard'");
    CHECK_EQUAL(faults("status = 'missing'"), 1);
    CHECK_EQUAL(NUMBER("SELECT count(*) FROM samples"), 0);
}

TEST(a_run_that_was_never_resumed_says_so)
{
    CHECK_CONTAINS(SUCCEED(SELECT("start_paused: yes", "true")).err, "never resumed it");
    CHECK_LACKS(SUCCEED(SELECT("start_paused: yes", PHASES, "resume-only")).err, "never resumed");
}

TEST(a_delay_longer_than_the_run_says_so)
{
    struct outcome outcome = SUCCEED(SKOPA("run", "-o", "out", "--delay", "1h", "true"));
    CHECK_CONTAINS(outcome.err, "the program ended before the delay did");
    CHECK_CONTAINS(outcome.err, "Shorten --delay");
}

TEST(what_no_collector_can_report_is_refused_before_the_program_starts)
{
    for (const char *const *keys = ARGUMENTS("regions: [solve]", "start_paused: true"); *keys;
         keys++) {
        configure("pcsample: {}", *keys);
        struct outcome outcome = RUN(SKOPA_RUN, "touch", "ran");
        CHECK_EQUAL(outcome.status, 125);
        CHECK_CONTAINS(outcome.err, "no collector of this run reports that");
        CHECK(!test_exists("ran") && !test_exists("out"));
    }
}

TEST(the_effective_config_repeats_the_selection_and_flags_beat_the_file)
{
    configure("markers: {}",
              "regions: ['a, b', solve]\nregion_scope: run\nstart_paused: on\ndelay: 1h");
    SUCCEED(SKOPA("run", "-c", "profile.yaml", "-o", "out", "--delay", "2s", "--duration=1min",
                  "true"));
    SUCCEED(SKOPA("run", "-c", "out/config.yaml", "-o", "again"));
    CHECK_TEXT(
        process_query("again/profile.sqlite", "SELECT value FROM run WHERE key = 'selection'"),
        "while any thread is inside a, b or solve, while not paused, after a delay of 2s, "
        "within a duration of 1min");
}

TEST(wrong_values_are_refused_with_their_cause)
{
    static const char *const cases[][2] = {{"--delay=5", "unit"},
                                           {"--duration=-1s", "--duration"},
                                           {"--set=region_scope=proces", "Did you mean 'process'?"},
                                           {"--set=start_paused=maybe", "not true or false"},
                                           {"--set=regions=[a, a]", "'a' is named twice"},
                                           {"--set=regions=['']", "1 to 1024 bytes"},
                                           {"--set=regions={a: b}", "regions"}};
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        struct outcome outcome = SKOPA("run", cases[i][0], "true");
        CHECK_EQUAL(outcome.status, 125);
        CHECK_CONTAINS(outcome.err, cases[i][1]);
    }
}
