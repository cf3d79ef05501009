/* Threads in the Perfetto trace, as its trace processor reads them. */
#include "perfetto.h"
#include "states.h"

#define STATES_OF(tid)                                                                             \
    "select ts / 1000000, iif(dur < 0, '', (dur + 1) / 1000000), state from thread_state join "    \
    "thread using (utid) where tid = " #tid " and dur not between 0 and 1 order by ts"

TEST(states_fill_perfettos_own_tables)
{
    struct fixture *fixture = states_begin_pair("perf");
    states_add(fixture, fixture_thread(fixture, 7, 9, "mover"), 0, "1023:10 2:10 u10 2:10");
    states_add(fixture, fixture_thread(fixture, 7, 9000, "far"), 0, "5000:10");
    skopa_track_info reborn = {.size = sizeof reborn,
                               .kind = SKOPA_TRACK_THREAD,
                               .parent = fixture_process(fixture, 7, 0, NULL, NULL),
                               .flags = SKOPA_TRACK_BORN,
                               .number = 10,
                               .name = "elder"};
    states_add(fixture, encoder_track(fixture->encoder, &reborn), 0, "r5 3:10");
    reborn.name = "heir";
    states_add(fixture, encoder_track(fixture->encoder, &reborn), 50, "3:20");
    fixture_finish(fixture);
    PERFETTO_CHECK(
        perfetto_export("run"),
        {STATES_OF(7), "0|100|Running\n100|600|S\n700|20|R\n720|230|Running\n950||S"},
        {STATES_OF(8), "100|100|Running\n200|500|S\n700|50|Running\n750|10|R\n760|40|Running\n"
                       "800||X"},
        {STATES_OF(9), "0|10|Running\n10|10|Running\n20|10|P\n30|10|Running\n40||X"},
        {"select cpu, t.name, sum(dur) / 1000000 from sched join thread t using (utid) join "
         "process using (upid) where pid = 7 and cpu < 2 group by 1, 2",
         "0|app|100\n0|reader|190\n1|app|230"},
        {"select name, dur / 1000000, extract_arg(arg_set_id, 'debug.stack') from slice where "
         "category = 'waits' and name = 'I/O'",
         "I/O|500|read <- fetch <- clone"},
        {"select name from slice where category = 'thread_states'", "running"},
        {"select name, dur / 1000000 from sched join thread using (utid) where tid = 10 order by "
         "ts",
         "elder|10\nheir|20"},
        {"select count(*) from perf_sample", "0"},
        {"select t.name, max(value) from counter join process_counter_track t on t.id = track_id "
         "where t.name glob '*.re*' group by 1",
         "process_io.read_bytes|800\nprocess_memory.resident_bytes|4096"});
}

TEST(sampled_states_are_slices_that_say_so)
{
    fixture_finish(states_begin_pair("proc"));
    PERFETTO_CHECK(perfetto_export("run"), {"select count(*) from sched", "0"},
                   {"select s.name, sum(dur) / 1000000 from slice s join track t on t.id = "
                    "track_id where t.name = 'reader 8 (sampled state)' group by 1",
                    "runnable|10\nrunning|190\nwaiting|500"});
}

TEST(in_a_job_only_the_sampled_ranks_states_say_so)
{
    for (uint32_t rank = 0; rank < 2; rank++) {
        struct fixture *fixture = fixture_begin_rank("run", rank, 2, 0);
        encoder_fact(fixture->encoder, "threads.method", rank ? "proc" : "perf");
        states_add(fixture, fixture_thread(fixture, 7, 8, rank ? "second" : "first"), 0, "0:10");
        fixture_finish(fixture);
    }
    PERFETTO_CHECK(perfetto_export("run"),
                   {"select name from track where name glob '*state)' order by 1",
                    "first 8 (state)\nsecond 8 (sampled state)"});
}
