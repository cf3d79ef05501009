/* <skopa/mark.h> in real processes, through `skopa run`. */
#include "perfetto.h"
#include "recording.h"

#include <signal.h>
#include <stdlib.h>

TEST(regions_nest_across_files_and_scopes)
{
    CHECK_TEXT(SUCCEED(RUN(MARKERS_RUN(""), MARKED, "nest")).out, "errno kept\n");
    CHECK_TEXT(query(REGIONS_SQL), "outer|skopa|0|0\nstep 0|skopa|1|0\nfirst|skopa|2|0\n"
                                   "step 1|skopa|1|0\nelsewhere|skopa|1|0\n[unnamed]|skopa|1|0");
    CHECK_TEXT(query("select m.name, r.name from marks m join regions r using (pid, tid) where "
                     "depth = 1 and time_ns between start and end and end = start + duration"),
               "here|elsewhere\nthere|elsewhere");
    CHECK_TEXT(query("select name, value, tid from mark_counters order by time_ns"),
               "steps|0.0|\nsteps|1.0|\nlevel|-2.5|");
    CHECK_TEXT(losses(), "");
}

TEST(regions_are_nested_slices_in_perfetto)
{
    SUCCEED(RUN(MARKERS_RUN(""), MARKED, "nest"));
    PERFETTO_CHECK(
        perfetto_export("out"),
        {"select s.name, s.depth, p.name, t.name from slice s left join slice p on p.id = "
         "s.parent_id join thread_track k on k.id = s.track_id join thread t using (utid) order by "
         "s.ts",
         "outer|0||marked\nstep 0|1|outer|marked\nfirst|2|step 0|marked\nstep 1|1|outer|marked\n"
         "elsewhere|1|outer|marked\nhere|2|elsewhere|marked\nthere|2|elsewhere|marked\n"
         "[unnamed]|1|outer|marked"},
        {"select t.name, value from counter join process_counter_track t on t.id = track_id "
         "order by ts",
         "steps|0\nsteps|1\nlevel|-2.5"});
}

TEST(a_duration_agrees_with_the_programs_own_clock)
{
    char *rest;
    double inside = strtod(SUCCEED(RUN(MARKERS_RUN(""), MARKED, "sleep")).out, &rest);
    double outside = strtod(rest, NULL);
    CHECK_BETWEEN(query_number("select duration from regions where name = 'sleep'"), inside * 0.999,
                  outside * 1.001);
}

TEST(a_program_that_ends_100000_regions_on_each_of_four_threads_and_is_killed_loses_none)
{
    CHECK_EQUAL(RUN(MARKERS_RUN(""), MARKED, "flood-and-die").status, 128 + SIGKILL);
    CHECK_TEXT(query("select count(*), sum(open), max(depth) from regions group by tid"),
               "100000|0|0\n100000|0|0\n100000|0|0\n100000|0|0");
    CHECK_TEXT(losses(), "");
}

TEST(regions_left_by_a_crash_or_by_their_thread_show_as_open)
{
    CHECK_EQUAL(RUN(MARKERS_RUN(""), MARKED, "crash").status, 128 + SIGKILL);
    CHECK_TEXT(query("select name, depth, open, duration is null, end is null from regions "
                     "order by start"),
               "thread|0|1|1|1\nrange||1|1|1\nouter|0|1|1|1\nended|1|0|0|0\ninner|1|1|1|1");
    CHECK_TEXT(losses(), "");
    PERFETTO_CHECK(perfetto_export("out"),
                   {"select name, dur = -1, extract_arg(arg_set_id, 'debug.open') from slice "
                    "where category = 'regions' order by ts",
                    "thread|1|1\nrange|1|1\nouter|1|1\nended|0|0\ninner|1|1"});
}

TEST(an_end_after_an_exec_does_not_close_a_region_from_before)
{
    SUCCEED(RUN(MARKERS_RUN(""), MARKED, "exec"));
    CHECK_TEXT(query(REGIONS_SQL), "before exec|skopa|0|1\nafter|skopa|0|0");
    CHECK_CONTAINS(losses(), "1|the program ended a region that it had not begun");
}

TEST(a_forked_child_has_its_own_regions_and_its_parents_end_is_counted)
{
    SUCCEED(RUN(MARKERS_RUN(""), MARKED, "fork"));
    CHECK_TEXT(query("select pid = (select value + 0 from run where key = 'pid'), name, depth, "
                     "open from regions order by 1, start"),
               "0|both|0|0\n1|parent|0|0\n1|both|1|0");
    CHECK_CONTAINS(losses(), "1|the program ended a region that it had not begun");
}

TEST(ranges_overlap_and_any_thread_stops_them)
{
    SUCCEED(RUN(MARKERS_RUN(""), MARKED, "overlap"));
    CHECK_TEXT(query("select name, depth, open, tid = pid from regions order by end"),
               "first||0|1\nsecond||0|1\nfrom a thread||0|0");
    CHECK_TEXT(losses(), "");
}

TEST(a_selected_range_that_another_thread_stops_is_left_at_its_own_threads_next_marker)
{
    SUCCEED(RUN(MARKERS_RUN(""), "--set", "regions=second", MARKED, "overlap"));
    CHECK_TEXT(query("select name from regions order by start"), "first\nsecond");
    CHECK_TEXT(query("select name from sqlite_master where name = 'marks'"), "");
}

TEST(a_full_ring_never_pairs_a_begin_with_another_regions_end)
{
    SUCCEED(RUN(MARKERS_RUN("buffer_size: 4KiB"), MARKED, "overflow"));
    CHECK_CONTAINS(losses(), "the program wrote faster than skopa read");
    CHECK_LACKS(losses(), "had not begun");
    CHECK_TEXT(query("select count(*) > 0, sum(open), sum(depth != length(name) - 4) from regions"),
               "1|0|0");
    CHECK_TEXT(
        query("create temp table m(time_ns integer primary key, name); insert or ignore into m "
              "select time_ns, name from marks; select count(*) > 0, "
              "sum(m.name not like r.name || '%') from regions r cross join m on "
              "time_ns > start and time_ns < end"),
        "1|0");
}

TEST(a_region_whose_end_was_dropped_last_is_not_called_open)
{
    SUCCEED(RUN(MARKERS_RUN("buffer_size: 4KiB"), MARKED, "overflow-at-end"));
    CHECK_TEXT(query("select name from regions"), "whole");
    CHECK_CONTAINS(losses(), "2|a region's other end may be among the markers that were dropped");
}

TEST(a_thread_that_blocks_on_a_full_ring_loses_nothing)
{
    SUCCEED(RUN(MARKERS_RUN("buffer_size: 16KiB, on_full: block"), MARKED, "overflow"));
    CHECK_EQUAL(query_number("select count(*) from regions"), 100 * (4 + 16 + 64 + 256));
    CHECK_TEXT(losses(), "");
}

TEST(open_regions_and_ranges_are_bounded_and_the_rest_are_counted)
{
    SUCCEED(RUN(MARKERS_RUN(""), MARKED, "never-end"));
    CHECK_TEXT(query("select name, count(*), sum(open), max(depth) from regions group by name"),
               "deep|4096|1|4095\nendless|100000|100000|");
    CHECK_CONTAINS(losses(), "904|a thread had over 4096 regions open");
    CHECK_CONTAINS(losses(), "10|over 100000 ranges were open at once");
}

TEST(a_full_table_of_names_is_said_and_loses_no_region)
{
    CHECK_CONTAINS(SUCCEED(RUN(MARKERS_RUN(""), MARKED, "exhaust-names")).err,
                   "the table of names filled up");
    CHECK_TEXT(query("select count(*), sum(name = '[name not kept]') > 0 from regions"), "600|1");
}

TEST(threads_come_and_go_and_mark_in_their_destructors)
{
    SUCCEED(RUN(MARKERS_RUN(""), MARKED, "come-and-go"));
    CHECK_TEXT(query("select name, count(*), sum(open) from regions group by name"),
               "brief|201|0\ndestructor|200|0");
    CHECK_TEXT(losses(), "");
}

TEST(a_signal_handlers_region_is_recorded_or_counted_and_spoils_no_other)
{
    long marked = strtol(SUCCEED(RUN(MARKERS_RUN(""), MARKED, "interrupt")).out, NULL, 10);
    CHECK_TEXT(query("select name, count(*), max(depth) from regions where name in ('outer', "
                     "'inner') group by name"),
               "inner|100000|1\nouter|100000|0");
    CHECK_EQUAL(
        query_number("select (select count(*) from regions) + total(count) / 2 from losses"),
        marked);
}
