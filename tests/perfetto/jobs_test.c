/* A job's ranks on one time line. */
#include "perfetto.h"
#include "slice_fixture.h"

#include <skopa/plugin.h>
#include <skopa/threads.h>

#define TITLES "select name from track where name glob 'Run*' or name glob 'Ranks*' order by 1"
#define RANK_ROWS                                                                                  \
    "select t.name, s.name, depth, ts / 1000000, dur / 1000000 from slice s"                       \
    " join track t on t.id = track_id where t.name glob 'rank * on *' or s.name glob 'MISSING*'"   \
    " order by 1, ts"

/* On every host the program has pid 7, and runs on CPU 0. */
static struct fixture *begin_rank(uint32_t rank, uint32_t count, const char *host,
                                  skopa_track_id *thread)
{
    struct fixture *fixture = fixture_begin_rank("job", rank, count, 100 * MILLISECOND * rank);
    encoder_fact(fixture->encoder, "host", host);
    encoder_fact(fixture->encoder, "command", "./app");
    encoder_number_fact(fixture->encoder, "duration_ns", 500 * MILLISECOND);
    fixture_process(fixture, 7, 1, "app", "./app");
    *thread = fixture_thread(fixture, 7, 7, "app");
    return fixture;
}

TEST(ranks_with_equal_pids_cpus_devices_and_groups_stay_apart)
{
    static const skopa_field fields[] = {{"watts", NULL, SKOPA_TYPE_UNSIGNED, SKOPA_ROLE_VALUE, 0}};
    static const skopa_schema power = SKOPA_SCHEMA("power", SKOPA_SHAPE_COUNTER, fields);
    for (uint32_t rank = 0; rank < 2; rank++) {
        skopa_track_id thread;
        struct fixture *fixture = begin_rank(rank, 2, rank ? "b" : "a", &thread);
        encoder_number_fact(fixture->encoder, "clock_synchronised", 1);
        encoder_number_fact(fixture->encoder, "clock_error_ns", (rank + 1) * MILLISECOND);
        fixture_sample(fixture, thread, 300 * MILLISECOND, rank ? "main;pack" : "main;solve", 1000);
        fixture_record(
            fixture, skopa_schema_thread_states(), thread, 0,
            FIXTURE_VALUES(fixture_text(fixture, "running"), {400 * MILLISECOND}, {0}, {0}));
        fixture_record(fixture, &power, fixture_track(fixture, SKOPA_TRACK_DEVICE, 0, 0, "GPU 0"),
                       0, FIXTURE_VALUES({50 + rank}));
        fixture_group(fixture, "v1", 0, rank ? "misses" : "cycles");
        fixture_slice(fixture, (struct fixture_slice){0, 0, 0, .counts = {10 + rank}});
        if (rank == 1)
            fixture_loss(fixture, 0, "pcsample", 12, "ring full", "samples");
        fixture_finish(fixture);
    }
    struct outcome outcome = SUCCEED(SKOPA("export", "job", "-e", "perfetto"));
    CHECK_CONTAINS(outcome.err, "within 3.0 ms of each other");
    PERFETTO_CHECK(
        "job/trace.pftrace", {TITLES, "Ranks (clocks within 3.00 ms)\nRun (records lost)"},
        {PERFETTO_WITH_STACKS "select p.name, pid, tid, ts / 1000000, text from perf_sample"
                              " join stack_text using (callsite_id) join thread using (utid)"
                              " join process p using (upid) order by 1",
         "rank 0 on a: app|7|7|300|main;solve\nrank 1 on b: app|10000007|10000007|400|main;pack"},
        {"select ts / 1000000, dur / 1000000, extract_arg(arg_set_id, 'debug.cpu') from slice"
         " where name = 'running' order by 1",
         "0|400|0\n100|400|0"},
        {"select name, ts / 1000000, value from counter join counter_track t on t.id = track_id"
         " where value > 0 order by 1",
         "rank 0 GPU 0 power.watts|0|50\nrank 0 cycles|0|10\n"
         "rank 1 GPU 0 power.watts|100|51\nrank 1 misses|100|11"},
        {"select extract_arg(arg_set_id, 'debug.Rank') from slice where name = '12 lost'", "1"},
        {"select dur / 1000000 from slice where name glob 'The clocks of the 2 hosts*'", "600"});
}

TEST(samples_of_another_kind_name_their_rank)
{
    static const skopa_field fields[] = {{"stack", NULL, SKOPA_TYPE_STACK, SKOPA_ROLE_STACK, 0}};
    static const skopa_schema misses = SKOPA_SCHEMA("misses", SKOPA_SHAPE_SAMPLE, fields);
    for (uint32_t rank = 0; rank < 2; rank++) {
        skopa_track_id thread;
        struct fixture *fixture = begin_rank(rank, 2, "a", &thread);
        fixture_record(fixture, &misses, thread, 0,
                       FIXTURE_VALUES({fixture_stack(fixture, "main", SKOPA_STACK_COMPLETE)}));
        fixture_finish(fixture);
    }
    PERFETTO_CHECK(perfetto_export("job"),
                   {"select p.name from perf_sample join thread using (utid)"
                    " join process p using (upid) order by 1",
                    "misses: rank 0 app 7\nmisses: rank 1 app 7"});
}

TEST(each_ranks_row_shows_its_phases_and_its_fate)
{
    static const char *const stacks[] = {"main;step;relax",
                                         "main;step;pack;copy",
                                         "main;libmpi.so.40!MPI_Allreduce;libmpi.so.40!poll",
                                         "main;libmpi.so.40!MPI_Allreduce",
                                         "main;libmpi.so.40!MPI_Barrier",
                                         "main;save"};
    skopa_track_id thread;
    struct fixture *fixture = begin_rank(0, 3, "a", &thread);
    skopa_track_id worker = fixture_thread(fixture, 7, 8, "worker");
    for (uint64_t i = 0; i < SKOPA_COUNT_OF(stacks); i++) {
        fixture_sample(fixture, thread, (i + 2) * 10 * MILLISECOND, stacks[i], 10 * MILLISECOND);
        fixture_sample(fixture, worker, (i + 2) * 11 * MILLISECOND, "help", 10 * MILLISECOND);
    }
    fixture_sample(fixture, thread, 490 * MILLISECOND, "main;save", 10 * MILLISECOND);
    fixture_finish(fixture);
    fixture = begin_rank(2, 3, "b", &thread);
    encoder_fact(fixture->encoder, "signal", "SIGKILL");
    fixture_finish(fixture);
    PERFETTO_CHECK(perfetto_export("job"), {TITLES, "Ranks (clocks MAY DIFFER)\nRun (INCOMPLETE)"},
                   {RANK_ROWS, "rank 0 on a|./app|0|0|500\n"
                               "rank 0 on a|step|1|10|20\n"
                               "rank 0 on a|MPI_Allreduce|1|30|20\n"
                               "rank 0 on a|MPI_Barrier|1|50|10\n"
                               "rank 0 on a|save|1|60|10\n"
                               "rank 0 on a|save|1|480|10\n"
                               "rank 1|MISSING: no folder|0|0|700\n"
                               "rank 2 on b|KILLED by SIGKILL|0|200|500"});
}

TEST(a_large_job_is_cut_to_its_lowest_ranks_and_says_so)
{
    for (uint32_t rank = 0; rank < 220; rank++) {
        skopa_track_id thread;
        struct fixture *fixture = begin_rank(rank, 220, "a", &thread);
        fixture_sample(fixture, thread, MILLISECOND, "main", 1000);
        fixture_finish(fixture);
    }
    const char *processes =
        "select count(distinct pid), count(distinct upid), max(process.name) from perf_sample"
        " join thread using (utid) join process using (upid)";
    CHECK_CONTAINS(SUCCEED(SKOPA("export", "job", "-e", "perfetto")).err,
                   "only the lowest 64 of 220 ranks");
    PERFETTO_CHECK("job/trace.pftrace", {TITLES, "Ranks (one clock)\nRun (some ranks)"},
                   {processes, "64|64|rank 063 on a: app"},
                   {"select count(*) from process where pid > 0", "64"});
    CHECK_TEXT(
        SUCCEED(SKOPA("export", "job", "-e", "perfetto", "--set", "exporters.perfetto.max_ranks=0"))
            .err,
        "");
    PERFETTO_CHECK("job/trace.pftrace", {processes, "220|220|rank 219 on a: app"});
}
