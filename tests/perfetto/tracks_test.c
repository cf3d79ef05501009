/* Processes, threads, and the tree of other tracks. */
#include "perfetto.h"
#include "spans.h"

#define THREADS                                                                                    \
    "select pid, p.name, tid, t.name from thread t join process p using (upid) where pid > 0"      \
    " order by 1, 2, 3, 4"

static skopa_track_id bear(struct fixture *fixture, skopa_track_id process, uint64_t number,
                           const char *name)
{
    skopa_track_info info = {.size = sizeof info,
                             .kind = process ? SKOPA_TRACK_THREAD : SKOPA_TRACK_PROCESS,
                             .parent = process,
                             .flags = SKOPA_TRACK_BORN,
                             .number = number,
                             .name = name};
    return encoder_track(fixture->encoder, &info);
}

TEST(tasks_have_their_last_names_with_or_without_records)
{
    struct fixture *fixture = fixture_begin("run");
    fixture_process(fixture, 7, 0, "sh", "sh -c app");
    fixture_sample(fixture, fixture_thread(fixture, 7, 7, "sh"), 0, "main", 1);
    fixture_sample(fixture, fixture_thread(fixture, 7, 8, NULL), 10, "main", 1);
    fixture_flush(fixture);
    fixture_process(fixture, 7, 0, "my app", "'./my app' --size 4");
    fixture_thread(fixture, 7, 7, "my app");
    fixture_thread(fixture, 7, 8, "caf\xe9");
    fixture_thread(fixture, 7, 9, "idle");
    fixture_process(fixture, 20, 7, "true", NULL);
    fixture_thread(fixture, 20, 20, "true");
    fixture_finish(fixture);
    PERFETTO_CHECK(
        perfetto_export("run"),
        {THREADS, "7|my app|7|my app\n7|my app|8|caf\\xe9\n7|my app|9|idle\n"
                  "20|true|20|true"},
        {"select string_value from process join args using (arg_set_id)", "'./my app' --size 4"});
}

TEST(tasks_that_share_a_number_keep_their_own_records)
{
    struct fixture *fixture = fixture_begin("run");
    skopa_track_id old = bear(fixture, 0, 7, "old");
    skopa_track_id old_main = bear(fixture, old, 7, "old main");
    skopa_track_id first = bear(fixture, old, 8, "first");
    bear(fixture, old, 8, "unseen");
    skopa_track_id second = bear(fixture, old, 8, "second");
    bear(fixture, bear(fixture, 0, 7, "quiet"), 7, "quiet main");
    skopa_track_id young = bear(fixture, 0, 7, "young");
    skopa_track_id young_main = bear(fixture, young, 7, "young main");
    skopa_track_id third = bear(fixture, young, 8, "third");
    /* Streams reach the capture in any order. */
    fixture_sample(fixture, third, 700, "third", 1);
    fixture_sample(fixture, young_main, 600, "young main", 1);
    fixture_sample(fixture, young_main, 500, "young main", 1);
    fixture_sample(fixture, second, 310, "second", 1);
    fixture_sample(fixture, second, 300, "second", 1);
    fixture_sample(fixture, first, 100, "first", 1);
    fixture_sample(fixture, first, 200, "first", 1);
    fixture_sample(fixture, old_main, 400, "old main", 1);
    add_span(fixture, young_main, "young main", 450, 10);
    add_span(fixture, old_main, "old main", 150, 10);
    fixture_finish(fixture);
    PERFETTO_CHECK(perfetto_export("run"),
                   {THREADS, "7|old|7|old main\n7|old|8|first\n7|old|8|second\n7|old|8|unseen\n"
                             "7|quiet|7|quiet main\n7|young|7|young main\n7|young|8|third"},
                   {PERFETTO_WITH_STACKS "select count(*), sum(text = name) from perf_sample"
                                         " join stack_text using (callsite_id)"
                                         " join thread using (utid)",
                    "8|8"},
                   {"select count(*), sum(s.name = t.name) from slice s"
                    " join thread_track tt on tt.id = track_id join thread t using (utid)",
                    "2|2"});
}

#define PLACES                                                                                     \
    "with recursive place(id, text) as ("                                                          \
    " select id, coalesce(name, 'task') from track where parent_id is null union all"              \
    " select t.id, text || '/' || name from place join track t on t.parent_id = place.id)"         \
    " select text from slice join place on place.id = track_id where category = 'spans'"           \
    " order by ts"

TEST(devices_queues_and_groups_form_a_tree_with_distinct_names)
{
    struct fixture *fixture = fixture_begin("run");
    skopa_track_id gpu = fixture_track(fixture, SKOPA_TRACK_DEVICE, 0, 0, "MI300");
    skopa_track_id twin = fixture_track(fixture, SKOPA_TRACK_DEVICE, 0, 1, "MI300");
    skopa_track_id queue = fixture_track(fixture, SKOPA_TRACK_QUEUE, gpu, 4, "compute");
    skopa_track_id process = fixture_process(fixture, 7, 0, "app", NULL);
    skopa_track_id own = fixture_track(fixture, SKOPA_TRACK_DEVICE, process, 2, "");
    skopa_track_id tracks[] = {
        gpu,
        queue,
        fixture_track(fixture, SKOPA_TRACK_GROUP, queue, 0, "waves \xff"),
        fixture_track(fixture, SKOPA_TRACK_QUEUE, twin, 4, "compute"),
        fixture_track(fixture, SKOPA_TRACK_GROUP, 0, 0, "network"),
        fixture_track(fixture, SKOPA_TRACK_QUEUE, own, 3, NULL),
    };
    for (uint64_t i = 0; i < sizeof tracks / sizeof tracks[0]; i++)
        add_span(fixture, tracks[i], "work", i, 10);
    fixture_finish(fixture);
    PERFETTO_CHECK(perfetto_export("run"),
                   {PLACES, "MI300\n"
                            "MI300/compute\n"
                            "MI300/compute/waves \\xff\n"
                            "MI300 1/compute\n"
                            "Run/network\n"
                            "task/device 2/device 2 queue 3"},
                   {"select pid from slice join process_track t on t.id = track_id"
                    " join process using (upid)",
                    "7"});
}

TEST(a_tree_deeper_than_perfetto_allows_is_folded)
{
    struct fixture *fixture = fixture_begin("run");
    skopa_track_id track = 0;
    for (int i = 1; i <= 100000; i++)
        track = fixture_track(fixture, SKOPA_TRACK_GROUP, track, 0, test_format("%d", i));
    add_span(fixture, track, "work", 5, 10);
    fixture_finish(fixture);
    PERFETTO_CHECK(perfetto_export("run"), {PLACES, "Run/1/2/3/4/5/6/7/100000"});
}
