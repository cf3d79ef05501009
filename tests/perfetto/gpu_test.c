/* The schemas of <skopa/gpu.h>, which the exporter draws as it draws any other. */
#include "gpu_fixture.h"
#include "perfetto.h"

#define ROWS                                                                                       \
    "select p.name, t.name, s.name, ts, dur, depth from slice s join track t on t.id = track_id "  \
    "join track p on p.id = t.parent_id where category in ('kernels', 'memory_copies') order by "  \
    "ts"

TEST(gpu_work_lies_in_its_rows_with_an_arrow_from_its_call)
{
    struct fixture *fixture = fixture_begin("run");
    skopa_track_id gpu = fixture_gpu(fixture, 0);
    fixture_gpu(fixture, 1);
    fixture_region(fixture, "step", 10, 90);
    fixture_call(fixture, "hipGraphLaunch", SKOPA_CALL_KIND_GRAPH, 20, 10, 1);
    fixture_launch(fixture, "outer", 21, 1);
    fixture_launch(fixture, "inner", 22, 2);
    fixture_launch(fixture, "astride", 23, 3);
    fixture_call(fixture, "hipMemcpy", SKOPA_CALL_KIND_COPY, 40, 10, 4);
    fixture_launch(fixture, "host to device", 41, 4);
    FIXTURE_KERNEL(fixture, "inner", 150, 20, .call = 2);
    FIXTURE_KERNEL(fixture, "outer", 100, 200, .call = 1);
    FIXTURE_KERNEL(fixture, "astride", 200, 200, .call = 3);
    FIXTURE_COPY(fixture, .start = 42, 5, FIXTURE_HOST, 1, 4096, .call = 4);
    fixture_record(fixture, skopa_schema_gpu_memory(), gpu, 15,
                   FIXTURE_VALUES(fixture_text(fixture, "memory of 7"), {4096}, {7}, {0}));
    fixture_record(fixture, skopa_schema_gpu_telemetry(), gpu, 16,
                   FIXTURE_VALUES(fixture_text(fixture, "power"), {.real = 41.5},
                                  fixture_text(fixture, "W"), {0}));
    fixture_finish(fixture);
    PERFETTO_CHECK(
        perfetto_export("run"),
        {ROWS, "GPU 1|copies|host to device|42|5|0\nGPU 0|queue 0|outer|100|200|0\n"
               "GPU 0|queue 0|inner|150|20|0\nGPU 0|queue 0|astride|200|200|0"},
        {"select r.name, c.name, o.name, i.name, i.ts from flow join slice o on o.id = slice_out "
         "join slice i on i.id = slice_in join slice c on c.id = o.parent_id "
         "join slice r on r.id = c.parent_id order by o.ts",
         "step|hipGraphLaunch|outer|outer|100\nstep|hipGraphLaunch|inner|inner|150\n"
         "step|hipGraphLaunch|astride|astride|200\nstep|hipMemcpy|host to device|host to "
         "device|42"},
        {"select extract_arg(arg_set_id, 'debug.grid_x'), extract_arg(arg_set_id, "
         "'debug.stream_id')"
         " from slice where category = 'kernels' and name = 'outer'",
         "1024|"},
        {"select name, ts, value from counter join counter_track t on t.id = track_id order by ts",
         "GPU 0 memory of 7|15|4096\nGPU 0 power (W)|16|41.5"});
}

/* A coarse clock gives launches, calls and kernels the same times, and some of them no length. */
TEST(gpu_work_with_equal_times_keeps_its_lengths_and_arrows)
{
    struct fixture *fixture = fixture_begin("run");
    for (uint64_t call = 1; call <= 3000; call++) {
        uint64_t time = call / 6 * 10;
        const char *name = test_format("%u", (unsigned)(call % 3 * 10));
        fixture_call(fixture, "call", SKOPA_CALL_KIND_LAUNCH, time, call % 2 * 10, call);
        fixture_launch(fixture, name, time, call);
        FIXTURE_KERNEL(fixture, name, time, call % 3 * 10, .call = call);
    }
    fixture_finish(fixture);
    PERFETTO_CHECK(
        perfetto_export("run"),
        {"select count(*), sum(dur = cast(name as int)), max(depth) from slice "
         "where category = 'kernels'",
         "3000|3000|0"},
        {"select count(*), sum(dur) from slice where category = 'gpu_calls'", "3000|15000"},
        {"select count(*), sum(o.category = 'gpu_launches' and extract_arg(o.arg_set_id, "
         "'debug.corr_id') = extract_arg(i.arg_set_id, 'debug.corr_id')) from flow "
         "join slice o on o.id = slice_out join slice i on i.id = slice_in",
         "3000|3000"});
}
